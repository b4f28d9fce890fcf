#include "splitindex/file/split_file.hpp"

#include <utility>

namespace millrace::splitindex {
namespace {

class MemoryFile final : public SplitFile {
 public:
  explicit MemoryFile(std::shared_ptr<const std::string> bytes) : bytes_(std::move(bytes)) {}

  Result<bool> try_read(ByteRange range, char* into) const override {
    if (range.offset > bytes_->size() || range.size > bytes_->size() - range.offset) {
      return fail(ErrorKind::damaged, "a page lies past its end");
    }
    bytes_->copy(into, range.size, range.offset);
    return true;
  }

 private:
  std::shared_ptr<const std::string> bytes_;
};

}  // namespace

std::shared_ptr<const SplitFile> memory_file(std::shared_ptr<const std::string> bytes) {
  return std::make_shared<MemoryFile>(std::move(bytes));
}

}  // namespace millrace::splitindex
