#include "splitindex/search/split_task.hpp"

#include <utility>

#include "splitindex/failure.hpp"
#include "splitindex/file/page_loader.hpp"

namespace millrace::splitindex {

SplitTask::SplitTask(std::shared_ptr<const Split> split) : pages_(std::make_unique<PageLoader>(std::move(split))) {}

SplitTask::~SplitTask() = default;

Result<std::vector<ByteRange>> SplitTask::advance(const std::stop_token& stop) {
  return catch_failure(pages_->contents().name(), [&] {
    stop_if_asked(stop);
    pages_->carry_on([&] { attempt(*pages_, stop); });
    return pages_->take_wanted();
  });
}

void SplitTask::supply(ByteRange range, std::string bytes) {
  pages_->supply(range, std::move(bytes));
}

std::uint64_t SplitTask::pages_at_hand() const {
  return pages_->pages_at_hand();
}

}  // namespace millrace::splitindex
