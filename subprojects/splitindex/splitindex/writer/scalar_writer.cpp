#include <string>
#include <utility>

#include "splitindex/codec/block.hpp"
#include "splitindex/codec/scalar_encoder.hpp"
#include "splitindex/writer/column_writer.hpp"

namespace millrace::splitindex {
namespace {

class ScalarWriter final : public ColumnWriter {
 public:
  ScalarWriter(ColumnName name, PageSink& sink) : sink_(sink) { head_.name = name; }

  void add(const BlockValues& values) override {
    std::string page;
    BlockEntry& entry = start_block(head_, values, page);
    put_scalars(page, head_.name.type, values.texts, entry);
    entry.page = sink_.add(page);
  }

  [[nodiscard]] bool can_copy(const ColumnReader& /*source*/) const override { return true; }

  void copy(std::uint32_t block, ColumnReader& source, const BlockEntry& entry) override {
    BlockEntry& copied = head_.blocks.emplace_back(entry);
    copied.block = block;
    copied.page = sink_.add(source.loader().read(entry.page));
  }

  ColumnHead finish() override {
    for (const BlockEntry& entry : head_.blocks) {
      head_.least = std::min(head_.least, entry.least);
      head_.greatest = std::max(head_.greatest, entry.greatest);
    }
    return std::move(head_);
  }

 private:
  PageSink& sink_;
  ColumnHead head_;
};

}  // namespace

std::unique_ptr<ColumnWriter> make_scalar_writer(ColumnName name, PageSink& sink) {
  return std::make_unique<ScalarWriter>(name, sink);
}

}  // namespace millrace::splitindex
