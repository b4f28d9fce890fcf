#include "cli/output/table.hpp"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <utility>

#include "api/hits/source_tree.hpp"
#include "api/json_writer.hpp"
#include "cli/client/replies.hpp"
#include "cli/output/figures.hpp"
#include "cli/terminal_text.hpp"

namespace millrace::cli {
namespace {

using query::Json;

constexpr std::string_view gap = "  ";

/// One long value does not push the cells of all the other rows aside.
constexpr std::size_t widest_column = 60;
constexpr std::size_t narrowest_aside = 12;

}  // namespace

Table::Table(std::vector<Heading> headings) : headings_(std::move(headings)), widths_(headings_.size()) {
  std::vector<std::string> titles;
  std::ranges::transform(headings_, std::back_inserter(titles), &Heading::title);
  if (!titles.front().empty()) {
    add(std::move(titles));
  }
}

void Table::add(std::vector<std::string> cells, std::string_view aside) {
  for (std::size_t column = 0; column < cells.size(); ++column) {
    cells[column] = printable(cells[column]);
    widths_[column] = std::max(widths_[column], std::min(display_width(cells[column]), widest_column));
  }
  rows_.push_back({std::move(cells), printable(aside)});
}

Result<> Table::print(Output& output) {
  const std::size_t width = output.width();
  for (const Row& row : std::exchange(rows_, {})) {
    std::string line;
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      const std::string& cell = row.cells[column];
      const std::string padding(widths_[column] - std::min(widths_[column], display_width(cell)), ' ');
      const bool is_last = column + 1 == row.cells.size();
      line += headings_[column].is_number ? padding + cell : is_last ? cell : cell + padding;
      line += is_last && cell.empty() ? "" : gap;
    }
    const std::size_t room = width - (display_width(line) % width);
    line += shortened(row.aside, std::max(room, narrowest_aside));
    line.erase(line.find_last_not_of(' ') + 1);
    TRY(output.line(line));
  }
  return {};
}

Column text_column(std::string title, std::string_view key) {
  return {{std::move(title)}, [key](const Json& object) { return text_of(member(object, {key})); }};
}

Column count_column(std::string title, std::string_view key) {
  return {{std::move(title), true}, [key](const Json& object) { return spell_count(count_in(member(object, {key}))); }};
}

std::string text_of(const Json& json) {
  return json.is_array() || json.is_object() ? api::to_json(json) : json.text;
}

std::string time_of(const Json& seconds) {
  constexpr std::int64_t limit = 9'000'000'000;
  std::int64_t count = 0;
  const bool is_time = absl::SimpleAtoi(seconds.text, &count) && count > -limit && count < limit;
  return is_time ? spell_time(Time(std::chrono::seconds(count))) : seconds.text;
}

Result<Exit> print_list(Output& output, std::span<const Json> objects, const std::vector<Column>& columns) {
  if (!output.wants_table()) {
    for (const Json& object : objects) {
      TRY(output.json_line(api::to_json(object)));
    }
    return Exit::success;
  }
  std::vector<Table::Heading> headings;
  std::ranges::transform(columns, std::back_inserter(headings), &Column::heading);
  Table table(std::move(headings));
  for (const Json& object : objects) {
    std::vector<std::string> cells;
    std::ranges::transform(columns, std::back_inserter(cells), [&](const Column& one) { return one.text(object); });
    table.add(std::move(cells));
  }
  TRY(table.print(output));
  return Exit::success;
}

Result<Exit> print_details(Output& output, const Json& object) {
  if (!output.wants_table()) {
    return print_list(output, {&object, 1}, {});
  }
  Table table({{}, {}});
  for (const auto& [path, values] : api::flatten(object)) {
    std::string text;
    for (const Json* value : values) {
      text += text.empty() ? "" : ", ";
      text += path.ends_with("_timestamp") || path.starts_with("time_range.") ? time_of(*value)
              : path.starts_with("size_")                                     ? spell_bytes(count_in(*value))
                                                                              : value->text;
    }
    table.add({path, std::move(text)});
  }
  TRY(table.print(output));
  return Exit::success;
}

}  // namespace millrace::cli
