#include "search/task_driver.hpp"

#include <utility>
#include <vector>

#include "base/catching.hpp"
#include "base/heap.hpp"
#include "base/join.hpp"

namespace millrace::search {

using storage::CostedBytes;

namespace {

Result<std::vector<ByteRange>> advance_within_memory(splitindex::SplitTask& task, const std::stop_token& stop) {
  const heap::Watch watch(stop);
  Result<std::vector<ByteRange>> wanted = catching([&] { return task.advance(watch.stop()); });
  if (const std::optional<Error> complaint = watch.complaint()) {
    return fail(*complaint);
  }
  return wanted;
}

}  // namespace

void read_round(const storage::Object& object, std::span<const ByteRange> ranges, Executor& pool,
                const ReadMeter& reads, RoundDone done) {
  auto finish = [&pool, reads, done = std::move(done)](std::vector<Result<CostedBytes>> outcomes) {
    ReadTally tally;
    bool has_waited = false;
    auto pieces = all_values(std::move(outcomes)).transform([&](std::vector<CostedBytes>&& all) {
      std::vector<std::string> bytes;
      for (CostedBytes& read : all) {
        tally += {.reads = read.requests, .bytes = read.requested_bytes, .cache_hits = read.requests == 0 ? 1U : 0U};
        has_waited = has_waited || !read.is_from_cache;
        bytes.push_back(std::move(read.bytes));
      }
      return bytes;
    });
    const ReadMeter later = has_waited ? reads.next_round() : reads;
    later.add(tally);
    pool.post([done, later, pieces = std::move(pieces)]() mutable { done(std::move(pieces), later); });
  };
  const Join<CostedBytes> all(ranges.size(), std::move(finish));
  for (std::size_t place = 0; place < ranges.size(); ++place) {
    object.read_costed(ranges[place], all.place(place));
  }
}

void drive(std::shared_ptr<splitindex::SplitTask> task, const std::shared_ptr<const storage::Object>& object,
           Executor& pool, std::stop_token stop, const ReadMeter& reads, Callback<> done) {
  const Result<std::vector<ByteRange>> wanted = advance_within_memory(*task, stop);
  if (!wanted || wanted->empty()) {
    reads.add({.cache_hits = object ? task->pages_at_hand() : 0});
    done(wanted ? Result<>() : fail(wanted.error()));
    return;
  }
  auto go_on = [task = std::move(task), object, &pool, stop = std::move(stop), done = std::move(done),
                ranges = *wanted](Result<std::vector<std::string>> pieces, const ReadMeter& later) {
    if (!pieces) {
      done(fail(std::move(pieces.error())));
      return;
    }
    for (std::size_t place = 0; place < ranges.size(); ++place) {
      task->supply(ranges[place], std::move((*pieces)[place]));
    }
    drive(task, object, pool, stop, later, done);
  };
  read_round(*object, *wanted, pool, reads, std::move(go_on));
}

}  // namespace millrace::search
