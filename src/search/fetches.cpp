#include "search/fetches.hpp"

#include "base/join.hpp"
#include "search/task_driver.hpp"

namespace millrace::search {

using splitindex::Document;

void Fetches::want(const IndexFindings& findings, std::size_t leaf, std::uint32_t row, Document& destination) {
  const auto remote = findings.remote.find(leaf);
  const std::shared_ptr<Part> part = remote == findings.remote.end() ? nullptr : remote->second.part;
  const OpenSplit& split = findings.splits[leaf];
  Fetch& fetch = part ? fetches_[{"", part.get()}] : fetches_[{split.split->name(), split.split.get()}];
  fetch.split = split;
  fetch.part = part;
  fetch.rows.push_back(row);
  fetch.destinations.push_back(&destination);
}

void Fetches::start(Executor& pool, const std::stop_token& stop, const ReadMeter& reads, Callback<> done) {
  const Join<> all(fetches_.size(), [done = std::move(done)](const auto& outcomes) { done(all_values(outcomes)); });
  for (std::size_t number = 0; auto& [source, fetch] : fetches_) {
    auto deliver = [destinations = std::move(fetch.destinations),
                    done = all.place(number++)](Result<std::vector<Document>> fetched) {
      done(fetched.transform([&](std::vector<Document>& documents) {
        for (std::size_t place = 0; place < destinations.size(); ++place) {
          *destinations[place] = std::move(documents.at(place));
        }
      }));
    };
    if (fetch.part) {
      // The search may go on to write its reply on the thread of the last fetch.
      fetch.part->fetch(std::move(fetch.rows), [&pool, reads, deliver](Result<PartDocuments> fetched) {
        pool.post([reads, deliver, fetched = std::move(fetched)]() mutable {
          deliver(fetched.transform([&](PartDocuments& part) {
            reads.add_as_stage(part.reads);
            return std::move(part.documents);
          }));
        });
      });
      continue;
    }
    pool.post([split = std::move(fetch.split), rows = std::move(fetch.rows), &pool, stop, reads, deliver]() mutable {
      const auto task = std::make_shared<splitindex::DocumentFetch>(split.split, std::move(rows));
      drive(task, split.object, pool, stop, reads, [task, deliver](const Result<>& outcome) {
        deliver(outcome.transform([&] { return task->take_documents(); }));
      });
    });
  }
}

}  // namespace millrace::search
