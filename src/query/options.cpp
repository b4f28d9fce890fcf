#include "query/options.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/whole_number.hpp"
#include "splitindex/document/value.hpp"

namespace millrace::query {
namespace {

std::unexpected<Error> mistyped(const Json& value, std::string_view wanted) {
  if (value.is_scalar()) {
    return fail(ErrorKind::invalid_argument, "[{}] must be {}, not [{}]", value.key, wanted, value.text);
  }
  return fail(ErrorKind::invalid_argument, "[{}] must be {}", value.key, wanted);
}

}  // namespace

Result<std::string> as_text(const Json& value) {
  if (!value.is_scalar()) {
    return mistyped(value, "a string, a number or a boolean");
  }
  return value.text;
}

Result<bool> as_flag(const Json& value) {
  // A URL parameter with no value, as in `?pretty`, is on.
  if (!value.is_scalar() || (value.text != "true" && value.text != "false" && !value.text.empty())) {
    return mistyped(value, "true or false");
  }
  return value.text != "false";
}

Result<std::uint64_t> as_count(const Json& value) {
  const auto count = whole_number<std::uint64_t>(value.text);
  if (!count) {
    return mistyped(value, "a whole number, zero or more");
  }
  return *count;
}

Result<double> as_number(const Json& value) {
  const std::optional<splitindex::Number> number = splitindex::parse_number(value.text);
  if (!number || !std::isfinite(static_cast<double>(*number))) {
    return mistyped(value, "a number");
  }
  return static_cast<double>(*number);
}

Result<float> as_boost(const Json& value) {
  constexpr double max_boost = 1e9;
  const double boost = as_number(value).value_or(-1);
  if (boost < 0 || boost > max_boost) {
    return mistyped(value, "a number from 0 to 1e9");
  }
  return static_cast<float>(boost);
}

Result<std::uint32_t> as_slop(const Json& value) {
  constexpr std::uint64_t max_slop = 1'000;
  const Result<std::uint64_t> slop = as_count(value);
  if (!slop || *slop > max_slop) {
    return mistyped(value, fmt::format("a whole number from 0 to {}", max_slop));
  }
  return static_cast<std::uint32_t>(*slop);
}

Result<std::vector<std::string>> as_names(const Json& value) {
  if (!value.is_array()) {
    return std::vector<std::string>(absl::StrSplit(TRY(as_text(value)), ',', absl::SkipEmpty()));
  }
  std::vector<std::string> names;
  names.reserve(value.children.size());
  for (const Json& name : value.children) {
    names.push_back(TRY(as_text(name)));
  }
  return names;
}

Result<std::string_view> as_choice(const Json& value, Names choices) {
  const auto* found = std::ranges::find(choices, absl::AsciiStrToLower(value.text));
  if (found == choices.end()) {
    return mistyped(value, fmt::format("one of [{}]", fmt::join(choices, ", ")));
  }
  return *found;
}

std::span<const Json> as_list(const Json& value) {
  return value.is_array() ? std::span(value.children) : std::span(&value, 1);
}

Result<const Json*> only_member(const Json& object) {
  if (!object.is_object() || object.children.empty()) {
    return mistyped(object, "an object with one key");
  }
  if (object.children.size() > 1) {
    return fail(ErrorKind::invalid_argument, "[{}] must have one key, but has [{}] and [{}]", object.key,
                object.children[0].key, object.children[1].key);
  }
  return &object.children.front();
}

Result<Options> Options::of(const Json& object) {
  if (!object.is_object()) {
    return mistyped(object, "an object");
  }
  Options options(object.key);
  options.members_.reserve(object.children.size());
  for (const Json& member : object.children) {
    if (member.kind != Json::Kind::null) {
      options.members_.push_back({member.key, &member});
    }
  }
  return options;
}

Result<Options> Options::of(const Json& object_or_value, std::string_view main_key) {
  if (object_or_value.is_object()) {
    return of(object_or_value);
  }
  Options options(object_or_value.key);
  options.members_.push_back({main_key, &object_or_value});
  return options;
}

void Options::fall_back_on(const Options& other) {
  const std::size_t own = members_.size();
  for (const Member& member : other.members_) {
    if (!member.taken && !std::ranges::contains(std::span(members_).first(own), member.key, &Member::key)) {
      members_.push_back(member);
    }
  }
}

const Json* Options::take(std::string_view key) {
  const auto found = std::ranges::find(members_, key, &Member::key);
  if (found == members_.end()) {
    return nullptr;
  }
  found->taken = true;
  return found->value;
}

const Json* Options::take_any(Names keys) {
  for (const std::string_view key : keys) {
    if (const Json* value = take(key)) {
      return value;
    }
  }
  return nullptr;
}

Result<const Json*> Options::require(std::string_view key) {
  if (const Json* value = take(key)) {
    return value;
  }
  return fail(ErrorKind::invalid_argument, "[{}] needs [{}]", name_, key);
}

Result<std::string> Options::text(std::string_view key, std::string_view otherwise) {
  const Json* value = take(key);
  return value != nullptr ? as_text(*value) : std::string(otherwise);
}

Result<bool> Options::flag(std::string_view key, bool otherwise) {
  const Json* value = take(key);
  return value != nullptr ? as_flag(*value) : otherwise;
}

Result<std::uint64_t> Options::count(std::string_view key, std::uint64_t otherwise) {
  const Json* value = take(key);
  return value != nullptr ? as_count(*value) : otherwise;
}

Result<double> Options::number(std::string_view key, double otherwise) {
  const Json* value = take(key);
  return value != nullptr ? as_number(*value) : otherwise;
}

Result<std::vector<std::string>> Options::names(std::string_view key) {
  std::vector<std::string> all;
  for (Member& member : members_) {
    if (member.key == key) {
      member.taken = true;
      std::ranges::move(TRY(as_names(*member.value)), std::back_inserter(all));
    }
  }
  return all;
}

Result<std::string_view> Options::choice(std::string_view key, Names choices) {
  const Json* value = take(key);
  return value != nullptr ? as_choice(*value, choices) : *choices.begin();
}

void Options::ignore(Names keys) {
  for (Member& member : members_) {
    member.taken |= std::ranges::contains(keys, member.key);
  }
}

void Options::ignore_if_off(Names keys) {
  for (Member& member : members_) {
    const bool off = member.value->is_scalar() ? member.value->text == "false" : member.value->children.empty();
    member.taken |= off && std::ranges::contains(keys, member.key);
  }
}

void Options::drop_taken() {
  std::erase_if(members_, [](const Member& member) { return member.taken; });
}

Result<> Options::finish() const {
  const auto left = std::ranges::find(members_, false, &Member::taken);
  if (left == members_.end()) {
    return {};
  }
  if (std::ranges::find(members_, left->key, &Member::key) != left) {
    return fail(ErrorKind::invalid_argument, "[{}] is given twice in [{}]", left->key, name_);
  }
  return fail(ErrorKind::unsupported, "[{}] is not supported in [{}]", left->key, name_);
}

}  // namespace millrace::query
