#include "search/task_driver.hpp"

#include <utility>
#include <vector>

#include "base/catching.hpp"
#include "base/join.hpp"

namespace millrace::search {

void drive(std::shared_ptr<splitindex::SplitTask> task, const std::shared_ptr<const storage::Object>& object,
           Executor& pool, std::stop_token stop, Callback<> done) {
  const Result<std::vector<ByteRange>> wanted = catching([&] { return task->advance(stop); });
  if (!wanted || wanted->empty()) {
    done(wanted ? Result<>() : fail(wanted.error()));
    return;
  }
  auto go_on = [task = std::move(task), object, &pool, stop = std::move(stop), done = std::move(done),
                ranges = *wanted](std::vector<Result<std::string>> reads) {
    for (std::size_t place = 0; place < ranges.size(); ++place) {
      if (!reads[place]) {
        done(fail(std::move(reads[place].error())));
        return;
      }
      task->supply(ranges[place], std::move(*reads[place]));
    }
    drive(task, object, pool, stop, done);
  };
  const Join<std::string> reads(wanted->size(), [&pool, go_on](std::vector<Result<std::string>> outcomes) {
    pool.post([go_on, outcomes = std::move(outcomes)]() mutable { go_on(std::move(outcomes)); });
  });
  for (std::size_t place = 0; place < wanted->size(); ++place) {
    object->read_async((*wanted)[place], reads.place(place));
  }
}

}  // namespace millrace::search
