#include "api/elastic/cat_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/overloaded.hpp"
#include "query/glob.hpp"

namespace millrace::api::elastic {
namespace {

using Lines = std::vector<std::vector<std::string>>;

constexpr std::array<std::string_view, 6> units{"b", "kb", "mb", "gb", "tb", "pb"};

/// With no unit given, it takes the largest that fits, and names it.
std::string spell_bytes(std::uint64_t bytes, std::string_view unit) {
  if (!unit.empty()) {
    return std::to_string(bytes >> (10 * (std::ranges::find(units, unit) - units.begin())));
  }
  std::size_t power = 0;
  while (power + 1 < units.size() && bytes >> (10 * (power + 1)) > 0) {
    ++power;
  }
  const double tenths = std::floor(std::ldexp(10 * static_cast<double>(bytes), -10 * static_cast<int>(power)));
  return fmt::format("{}{}", tenths / 10, units.at(power));
}

Result<std::vector<std::size_t>> columns_fitting(const CatTable& table, std::string_view pattern) {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < table.columns.size(); ++place) {
    if (query::fits_glob(pattern, table.columns[place])) {
      places.push_back(place);
    }
  }
  if (places.empty()) {
    return fail(ErrorKind::unsupported, "the column [{}] is not supported", pattern);
  }
  return places;
}

Result<> sort_rows(CatTable& table, const std::vector<std::string>& keys) {
  for (auto key = keys.rbegin(); key != keys.rend(); ++key) {
    const std::size_t column = TRY(columns_fitting(table, key->substr(0, key->find(':')))).front();
    const bool descending = key->ends_with(":desc");
    std::ranges::stable_sort(table.rows, [&](const auto& one, const auto& other) {
      return descending ? other[column] < one[column] : one[column] < other[column];
    });
  }
  return {};
}

/// The first line has the names of the columns.
std::string as_json(const Lines& lines) {
  return json_array([&](JsonWriter& json) {
    for (const std::vector<std::string>& line : std::span(lines).subspan(1)) {
      json.object([&] {
        for (std::size_t column = 0; column < line.size(); ++column) {
          json.member(lines.front()[column], line[column]);
        }
      });
    }
  });
}

std::string as_text(std::span<const std::vector<std::string>> lines) {
  std::vector<std::size_t> widths(lines.empty() ? 0 : lines.front().size());
  for (const std::vector<std::string>& line : lines) {
    std::ranges::transform(line, widths, widths.begin(),
                           [](auto& cell, auto width) { return std::max(cell.size(), width); });
  }
  std::string text;
  for (const std::vector<std::string>& line : lines) {
    for (std::size_t column = 0; column + 1 < line.size(); ++column) {
      text += fmt::format("{:{}} ", line[column], widths[column]);
    }
    text += line.back() + '\n';
  }
  return text;
}

}  // namespace

Result<> reply_with_table(Call& call, CatTable table) {
  query::Options& url = call.url();
  const std::string_view format = TRY(url.choice("format", {"", "json", "txt", "text"}));
  const std::string_view unit = TRY(url.choice("bytes", {"", "b", "kb", "mb", "gb", "tb", "pb"}));
  const bool has_heading = TRY(url.flag("v", false));
  const std::vector<std::string> patterns = TRY(url.names("h"));
  TRY(sort_rows(table, TRY(url.names("s"))));
  TRY(url.finish());

  const Overloaded spell{[](const std::string& text) { return text; },
                         [](std::uint64_t count) { return std::to_string(count); },
                         [&](CatTable::Bytes bytes) { return spell_bytes(bytes.count, unit); }};
  Lines lines(table.rows.size() + 1);
  for (const std::string& pattern : patterns.empty() ? std::vector<std::string>{"*"} : patterns) {
    for (const std::size_t column : TRY(columns_fitting(table, pattern))) {
      lines.front().push_back(table.columns[column]);
      for (std::size_t row = 0; row < table.rows.size(); ++row) {
        lines[row + 1].push_back(std::visit(spell, table.rows[row][column]));
      }
    }
  }
  const std::string_view accept = call.request.header("accept");
  if (format == "json" || (format.empty() && !accept.starts_with("text/") && accept.contains("json"))) {
    call.reply(as_json(lines));
  } else {
    call.reply_as("text/plain; charset=UTF-8", as_text(std::span(lines).subspan(has_heading ? 0 : 1)));
  }
  return {};
}

}  // namespace millrace::api::elastic
