#include "search/slices.hpp"

#include <atomic>
#include <utility>

#include "base/join.hpp"
#include "search/task_driver.hpp"

namespace millrace::search {

using splitindex::LeafResult;

void search_in_slices(const OpenSplit& split, const SpecPointer& spec, Executor& pool, std::uint32_t threads,
                      const std::stop_token& stop, const ReadMeter& reads, Callback<std::vector<LeafResult>> done) {
  const std::uint32_t count = splitindex::slice_count(*split.split, *spec, threads);
  const Join<LeafResult> slices(count, [done = std::move(done)](std::vector<Result<LeafResult>> outcomes) {
    done(all_values(std::move(outcomes)));
  });
  const auto search = [split, spec, &pool, stop, reads](splitindex::Slice slice, Callback<LeafResult> searched) {
    const auto task = std::make_shared<splitindex::LeafSearch>(split.split, spec, std::move(slice));
    drive(task, split.object, pool, stop, reads, [task, searched = std::move(searched)](Result<> outcome) {
      searched(std::move(outcome).transform([&] { return task->take_result(); }));
    });
  };
  if (count == 1) {
    search({}, slices.place(0));
    return;
  }

  // A slice goes to whichever thread is first free, so none waits for a helper that is slow to come.
  struct Sharing {
    bool has_begun = false;
    std::atomic<std::uint32_t> next = 1;
  };
  const auto sharing = std::make_shared<Sharing>();
  const auto take_the_rest = [search, slices, count, sharing] {
    for (std::uint32_t index = 0; (index = sharing->next++) < count;) {
      sharing->has_begun ? search({index, count}, slices.place(index)) : slices.place(index)(LeafResult{});
    }
  };
  const auto call_for_others = [&pool, take_the_rest, count, sharing] {
    sharing->has_begun = true;
    for (std::uint32_t helper = 1; helper < count; ++helper) {
      pool.post(take_the_rest);
    }
  };
  search({0, count, call_for_others}, [take_the_rest, first = slices.place(0)](Result<LeafResult> outcome) {
    take_the_rest();
    first(std::move(outcome));
  });
}

}  // namespace millrace::search
