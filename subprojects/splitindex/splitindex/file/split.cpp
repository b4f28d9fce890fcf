#include "splitindex/file/split.hpp"

#include "splitindex/failure.hpp"
#include "splitindex/file/split_contents.hpp"

namespace millrace::splitindex {

Result<std::shared_ptr<const Split>> Split::open(std::string name, std::string footer,
                                                 std::shared_ptr<const SplitFile> file,
                                                 std::shared_ptr<PageCache> cache) {
  return catch_failure(name, [&] {
    return std::make_shared<const Split>(
        std::make_shared<const SplitContents>(name, std::move(footer), std::move(file), std::move(cache)));
  });
}

Result<std::shared_ptr<const Split>> Split::open(std::string name, std::shared_ptr<const std::string> bytes,
                                                 std::shared_ptr<PageCache> cache) {
  std::string footer = TRY(catch_failure(name, [&] {
    const std::size_t size = footer_size(*bytes);
    expect_intact(size <= bytes->size(), "its footer is larger than it is");
    return bytes->substr(bytes->size() - size);
  }));
  return open(std::move(name), std::move(footer), memory_file(std::move(bytes)), std::move(cache));
}

const std::string& Split::name() const {
  return contents_->name();
}

std::uint64_t Split::document_count() const {
  return contents_->layout().row_count();
}

const std::string& Split::annotation() const {
  return contents_->footer().annotation;
}

std::size_t Split::memory_bytes() const {
  return contents_->memory_bytes();
}

}  // namespace millrace::splitindex
