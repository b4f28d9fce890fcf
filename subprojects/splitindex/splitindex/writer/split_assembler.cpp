#include "splitindex/writer/split_assembler.hpp"

#include <algorithm>

namespace millrace::splitindex {
namespace {

std::unique_ptr<ColumnWriter> make_text_writer(ColumnName name, const TextStatistics& statistics, PageSink& sink) {
  ColumnHead head;
  head.name = name;
  head.layout = name == shape_column ? TextLayout::values : choose_layout(statistics);
  head.text_bytes = statistics.text_bytes;
  head.distinct = statistics.distinct;
  const auto make = head.is_prose() ? make_prose_writer : make_string_writer;
  return make(std::move(head), sink);
}

}  // namespace

void SplitAssembler::add_column(ColumnName name, const std::function<TextStatistics()>& measure,
                                const std::function<void(ColumnWriter&)>& fill) {
  const std::unique_ptr<ColumnWriter> writer =
      name.type == ColumnType::string ? make_text_writer(name, measure(), pages_) : make_scalar_writer(name, pages_);
  fill(*writer);
  const ColumnHead head = writer->finish();
  if (head.blocks.empty()) {
    return;
  }
  footer_.add_column(name, encode_head(head));

  if (has_columns_ && name.path == last_path_) {  // Bounds are given only for a field that holds nothing but dates.
    std::erase_if(time_bounds_, [&](const TimeBounds& bounds) { return bounds.field == name.path; });
  } else if (name.type == ColumnType::date && std::ranges::contains(options_.time_fields, name.path)) {
    time_bounds_.push_back({std::string(name.path), Instant{head.least}, Instant{head.greatest}});
  }
  has_columns_ = true;
  last_path_ = name.path;
}

SplitSummary SplitAssembler::finish(const RowLayout& layout) {
  return {layout.row_count(), pages_.finish(footer_.finish(options_.annotation, layout)), std::move(time_bounds_)};
}

}  // namespace millrace::splitindex
