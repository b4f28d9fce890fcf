#include "splitindex/writer/split_assembler.hpp"

#include <algorithm>

namespace millrace::splitindex {

void SplitAssembler::add_column(ColumnName name, const std::function<TextStatistics()>& measure,
                                const std::function<void(ColumnWriter&)>& fill) {
  const std::unique_ptr<ColumnWriter> writer =
      name.type == ColumnType::string ? make_string_writer(name, measure(), pages_) : make_scalar_writer(name, pages_);
  fill(*writer);
  const ColumnHead head = writer->finish();
  if (head.blocks.empty()) {
    return;
  }
  footer_.add_column(name, encode_head(head));

  if (has_columns_ && name.path == last_path_) {  // Bounds are given only for a field that holds nothing but dates.
    std::erase_if(time_bounds_, [&](const TimeBounds& bounds) { return bounds.field == name.path; });
  } else if (name.type == ColumnType::date && std::ranges::count(options_.time_fields, name.path) > 0) {
    time_bounds_.push_back({std::string(name.path), Instant{head.least}, Instant{head.greatest}});
  }
  has_columns_ = true;
  last_path_ = name.path;
}

SplitSummary SplitAssembler::finish(const RowLayout& layout) {
  return {layout.row_count(), pages_.finish(footer_.finish(options_.annotation, layout)), std::move(time_bounds_)};
}

}  // namespace millrace::splitindex
