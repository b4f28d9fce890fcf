#pragma once

#include <functional>
#include <vector>

#include "splitindex/codec/footer.hpp"
#include "splitindex/writer/column_writer.hpp"
#include "splitindex/writer/page_sink.hpp"
#include "splitindex/writer/split_writer.hpp"
#include "splitindex/writer/text_layout.hpp"

namespace millrace::splitindex {

/// Puts a split together from its columns, whether their values come from batches or from other splits.
class SplitAssembler {
 public:
  SplitAssembler(const WriteOptions& options, const ByteSink& sink) : options_(options), pages_(sink, options.stop) {}

  /// Columns come in the order of their names. `measure` is called only for strings; `fill` gives the values.
  void add_column(ColumnName name, const std::function<TextStatistics()>& measure,
                  const std::function<void(ColumnWriter&)>& fill);

  SplitSummary finish(const RowLayout& layout);

 private:
  const WriteOptions& options_;
  PageSink pages_;
  FooterBuilder footer_;
  std::string last_path_;
  bool has_columns_ = false;
  std::vector<TimeBounds> time_bounds_;
};

}  // namespace millrace::splitindex
