#include "cli/output/hit_printer.hpp"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>

#include "api/hits/source_tree.hpp"
#include "api/json_writer.hpp"

namespace millrace::cli {
namespace {

using api::FieldValues;
using query::Json;

std::string joined(const FieldValues& field) {
  return absl::StrJoin(field.second, ",", [](std::string* out, const Json* value) { out->append(value->text); });
}

std::string as_pairs(const std::vector<FieldValues>& fields) {
  return absl::StrJoin(fields, " ", [](std::string* out, const FieldValues& field) {
    const std::string text = joined(field);
    out->append(field.first + '=' + (text.empty() || text.contains(' ') ? api::to_json(text) : text));
  });
}

/// Takes the first of the paths that is there out of the fields.
std::optional<std::string> take(std::vector<FieldValues>& fields, const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (const auto found = std::ranges::find(fields, path, &FieldValues::first); found != fields.end()) {
      std::string text = joined(*found);
      fields.erase(found);
      return text;
    }
  }
  return std::nullopt;
}

}  // namespace

HitPrinter::HitPrinter(Output& output, std::string_view indexes, std::vector<std::string> fields,
                       std::vector<std::string> time_fields)
    : output_(output),
      shows_index_(indexes.find_first_of(",*") != std::string_view::npos),
      fields_(std::move(fields)),
      time_fields_(std::move(time_fields)) {}

Parameter HitPrinter::fields_parameter() {
  return {.name = "--fields", .value = "A,B", .help = "Print only these fields, or patterns", .repeats = true};
}

std::vector<std::string> HitPrinter::fields_of(const Arguments& arguments) {
  return absl::StrSplit(absl::StrJoin(arguments.all("--fields"), ","), ',', absl::SkipEmpty());
}

Result<> HitPrinter::add(std::string_view index, std::string_view source) {
  if (fields_.empty() && !output_.wants_table()) {
    return output_.json_line(source);
  }
  Result<Json> tree = api::parse_source(source);
  if (!tree) {
    return output_.json_line(source);  // It has a number that only the node's parser takes.
  }
  api::filter_source(*tree, {fields_, {}});
  if (!output_.wants_table()) {
    return output_.json_line(api::to_json(*tree));
  }
  waiting_.push_back({std::string(index), std::move(*tree)});
  return {};
}

Result<> HitPrinter::flush() {
  if (!waiting_.empty()) {
    if (!table_) {
      choose_columns();
    }
    for (const Hit& hit : std::exchange(waiting_, {})) {
      add_row(hit);
    }
    TRY(table_->print(output_));
  }
  return output_.flush();
}

/// A field that gets no column is shown after the last, as `name=value`.
void HitPrinter::choose_columns() {
  const auto is_unused = [&](const FieldColumn& column) {
    return std::ranges::none_of(waiting_, [&](const Hit& hit) {
      std::vector<FieldValues> fields = api::flatten(hit.source);
      return take(fields, column.paths).has_value();
    });
  };
  if (fields_.empty()) {
    columns_ = {{"TIME", time_fields_}, {"LEVEL", {"level", "severity_text", "severity", "log.level"}}};
    std::erase_if(columns_, is_unused);
    columns_.push_back({"MESSAGE", {"message", "msg", "body.message", "plain_text", "log"}});
  }
  for (const std::string& field : fields_) {
    columns_.push_back({field, {field}});
  }
  std::vector<Table::Heading> headings;
  if (shows_index_) {
    headings.push_back({"INDEX"});
  }
  for (const FieldColumn& column : columns_) {
    headings.push_back({column.title});
  }
  table_.emplace(std::move(headings));
}

void HitPrinter::add_row(const Hit& hit) {
  std::vector<FieldValues> fields = api::flatten(hit.source);
  std::vector<std::string> cells(shows_index_ ? 1 : 0, hit.index);
  for (const FieldColumn& column : columns_) {
    cells.push_back(take(fields, column.paths).value_or(""));
  }
  if (!fields_.empty() || cells.back().empty()) {
    cells.back() += (cells.back().empty() || fields.empty() ? "" : "  ") + as_pairs(std::exchange(fields, {}));
  }
  table_->add(std::move(cells), as_pairs(fields));
}

}  // namespace millrace::cli
