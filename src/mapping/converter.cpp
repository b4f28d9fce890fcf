#include "mapping/converter.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "query/address.hpp"
#include "splitindex/document/date_text.hpp"
#include "splitindex/document/number_text.hpp"

namespace millrace::mapping {
namespace {

using splitindex::ColumnType;
using splitindex::Number;
using splitindex::Scalar;

bool is_string(Scalar value) {
  return value.type == ColumnType::string || value.type == ColumnType::date;
}

template <class Integer>
bool holds(Number number) {
  return number >= std::numeric_limits<Integer>::min() && number <= std::numeric_limits<Integer>::max();
}

bool in_range(Type type, Number number) {
  switch (type) {
    case Type::i8:
      return holds<std::int8_t>(number);
    case Type::i16:
      return holds<std::int16_t>(number);
    case Type::i32:
      return holds<std::int32_t>(number);
    case Type::i64:
      return holds<std::int64_t>(number);
    default:
      return holds<std::uint64_t>(number);
  }
}

/// A string may spell a number with a plus, leading zeros or spaces, which JSON does not allow.
std::string as_json_number(std::string_view text) {
  static const RE2 padded(R"(\s*(?:\+|(-))?0*(\d\S*)\s*)");
  std::string sign;
  std::string digits;
  return RE2::FullMatch({text.data(), text.size()}, padded, &sign, &digits) ? sign + digits : std::string();
}

bool is_encoded(Type type, std::string_view text) {
  std::string bytes;
  return type == Type::hex ? text.size() % 2 == 0 && std::ranges::all_of(text, absl::ascii_isxdigit)
                           : absl::Base64Unescape({text.data(), text.size()}, &bytes);
}

std::string describe(const Field& field) {
  if (field.is_date() && !field.date_formats.empty()) {
    return fmt::format("a date in the format [{}]", fmt::join(field.date_formats, "||"));
  }
  return fmt::format("of type [{}]", field.type == Type::hex ? "hex" : elastic_name(field.type));
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 80;
  return text.size() <= longest ? std::string(text) : fmt::format("{:.{}}...", text, longest);
}

}  // namespace

Result<Converter> Converter::of(const Mapping& mapping, const Field& field) {
  Converter converter(field);
  if (field.is_date()) {
    converter.dates_ = TRY(DateReader::of(field.date_formats));
  }
  if (field.tokenizer.empty()) {
    return converter;
  }
  const Tokenizer* tokenizer = mapping.find_tokenizer(field.tokenizer);
  if (tokenizer == nullptr) {
    return fail(ErrorKind::unsupported, "the tokenizer, analyzer or normalizer [{}] is not supported", field.tokenizer);
  }
  if (field.type == Type::keyword) {
    converter.normalizer_ = TRY(Analyzer::of(*tokenizer));
  }
  return converter;
}

Result<std::optional<Scalar>> Converter::convert(Scalar sent) {
  if (!field_->searchable || is_above(field_->ignore_above, sent.text)) {
    return std::nullopt;
  }
  const std::optional<Scalar> meaning = read(sent);
  // Elasticsearch takes an empty string for a number that is missing.
  if (meaning || field_->ignore_malformed || (field_->truncates && field_->coerce && sent.text.empty())) {
    return meaning;
  }
  return fail(ErrorKind::invalid_argument, "[{}] is not {}", excerpt(sent.text), describe(*field_));
}

std::optional<Scalar> Converter::read(Scalar sent) {
  switch (field_->type) {
    case Type::any:
      return sent;
    case Type::text:
    case Type::keyword:
      return normalizer_ ? respelled(ColumnType::string, normalizer_->normalized(sent.text))
                         : Scalar{ColumnType::string, sent.text};
    case Type::boolean:
      return sent.text == "true" || sent.text == "false" || sent.text.empty()
                 ? std::optional(Scalar{ColumnType::boolean, sent.text.empty() ? "false" : sent.text})
                 : std::nullopt;
    case Type::date_millis:
    case Type::date_nanos:
      return read_date(sent);
    case Type::ip: {
      const std::optional<query::Address> address = query::parse_address(sent.text);
      if (!address) {
        return std::nullopt;
      }
      return !sent.text.contains(':') ? sent : respelled(sent.type, query::spell_address(*address));
    }
    case Type::base64:
    case Type::hex:
      if (!is_string(sent) || !is_encoded(field_->type, sent.text)) {
        return std::nullopt;
      }
      return respelled(ColumnType::string,
                       field_->type == Type::hex ? to_lowercase(sent.text) : std::string(sent.text));
    case Type::object:
    case Type::alias:
      return std::nullopt;
    default:
      return read_number(sent);
  }
}

std::optional<Scalar> Converter::read_number(Scalar sent) {
  Scalar value = sent;
  if (!is_numeric(sent.type)) {
    value = splitindex::classify_number(sent.text) ? sent : respelled(sent.type, as_json_number(sent.text));
    const std::optional<ColumnType> type = splitindex::classify_number(value.text);
    if (!type || !field_->coerce) {
      return std::nullopt;
    }
    value.type = *type;
  }
  if (field_->type == Type::f64) {
    return value;
  }
  const Number number = splitindex::number_of_key(value.type, splitindex::number_key(value.type, value.text));
  const Number whole = std::trunc(number) + 0;  // The sum has no negative zero.
  if (!in_range(field_->type, whole) || (whole != number && !(field_->truncates && field_->coerce))) {
    return std::nullopt;
  }
  return whole == number ? value : respelled(ColumnType::number, fmt::format("{:.0f}", whole));
}

std::optional<Scalar> Converter::read_date(Scalar sent) {
  static const splitindex::SpelledDate earliest = *splitindex::read_date("1678-01-01T00:00:00.000Z");
  static const splitindex::SpelledDate latest = *splitindex::read_date("2261-12-31T00:00:00.000000000Z");
  const bool is_plain = sent.type == ColumnType::date;
  const bool in_millis = field_->type == Type::date_millis;
  const std::optional<splitindex::Instant> plain = is_plain ? splitindex::parse_instant(sent.text) : std::nullopt;
  absl::Time time;
  if (plain && dates_.takes_plain_dates()) {
    time = query::to_time(*plain);
  } else if (const std::optional<query::DateSpan> span = dates_.read(sent.text)) {
    time = std::clamp(span->first, query::to_time(earliest.instant), query::to_time(latest.instant));
  } else {
    return std::nullopt;
  }
  const splitindex::Instant instant = query::to_instant(in_millis ? absl::FromUnixMillis(ToUnixMillis(time)) : time);
  if (plain == instant) {
    return sent;
  }
  spelling_.clear();
  splitindex::append_date({instant, in_millis ? earliest.style : latest.style}, spelling_);
  return Scalar{ColumnType::date, spelling_};
}

Scalar Converter::respelled(ColumnType type, std::string text) {
  spelling_ = std::move(text);
  return {type, spelling_};
}

}  // namespace millrace::mapping
