#include "search/fetches.hpp"

#include <algorithm>
#include <ranges>

#include "base/join.hpp"
#include "search/task_driver.hpp"

namespace millrace::search {

using splitindex::Document;

void Fetches::want(const IndexFindings& findings, std::size_t leaf, std::uint32_t row, Document& destination) {
  const auto remote = findings.remote.find(leaf);
  const std::shared_ptr<Part> part = remote == findings.remote.end() ? nullptr : remote->second.part;
  const OpenSplit& split = findings.splits[leaf];
  Fetch& fetch = part ? fetches_[{"", part.get()}] : fetches_[{split.split->name(), split.split.get()}];
  if (fetch.wanted.empty()) {
    fetch = {split, part, {}};
  }
  fetch.wanted.push_back({row, &destination});
}

auto Fetches::take_shares() -> std::vector<Fetch> {
  // A share takes milliseconds. Its rows are neighbours, so that few pages are read for more than one.
  constexpr std::size_t least_share = 2'500;
  std::vector<Fetch> shares;
  for (auto& [source, fetch] : fetches_) {
    std::ranges::sort(fetch.wanted, {}, &Wanted::row);
    const std::size_t count = fetch.part ? 1 : std::max(fetch.wanted.size() / least_share, 1UZ);
    for (const auto share : fetch.wanted | std::views::chunk((fetch.wanted.size() + count - 1) / count)) {
      shares.push_back({fetch.split, fetch.part, {share.begin(), share.end()}});
    }
  }
  return shares;
}

void Fetches::start(Executor& pool, const std::stop_token& stop, const ReadMeter& reads, Callback<> done) {
  std::vector<Fetch> shares = take_shares();
  const Join<> all(shares.size(), [done = std::move(done)](const auto& outcomes) { done(all_values(outcomes)); });
  for (std::size_t number = 0; Fetch& fetch : shares) {
    auto rows = fetch.wanted | std::views::transform(&Wanted::row) | std::ranges::to<std::vector>();
    auto deliver = [wanted = std::move(fetch.wanted),
                    done = all.place(number++)](Result<std::vector<Document>> fetched) {
      done(fetched.transform([&](std::vector<Document>& documents) {
        for (std::size_t place = 0; place < wanted.size(); ++place) {
          *wanted[place].destination = std::move(documents.at(place));
        }
      }));
    };
    if (fetch.part) {
      // The search may go on to write its reply on the thread of the last fetch.
      fetch.part->fetch(std::move(rows), [&pool, reads, deliver](Result<PartDocuments> fetched) {
        pool.post([reads, deliver, fetched = std::move(fetched)]() mutable {
          deliver(fetched.transform([&](PartDocuments& part) {
            reads.add_as_stage(part.reads);
            return std::move(part.documents);
          }));
        });
      });
      continue;
    }
    pool.post([split = std::move(fetch.split), rows = std::move(rows), &pool, stop, reads, deliver]() mutable {
      const auto task = std::make_shared<splitindex::DocumentFetch>(split.split, std::move(rows));
      drive(task, split.object, pool, stop, reads, [task, deliver](const Result<>& outcome) {
        deliver(outcome.transform([&] { return task->take_documents(); }));
      });
    });
  }
}

}  // namespace millrace::search
