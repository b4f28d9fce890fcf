#include "cluster/pin_calls.hpp"

#include "base/join.hpp"

namespace millrace::cluster {
namespace {

using KeptRuns = std::map<std::string, std::vector<metastore::FreshRun>>;

/// `flushed` has an outcome for each index.
PinRuns::Reply pin_here(const std::string& node_id, const metastore::Catalog& catalog, const PinRuns& request,
                        const std::vector<Result<>>& flushed, Kept& kept) {
  PinRuns::Reply reply;
  const auto runs = std::make_shared<KeptRuns>();
  for (auto outcome = flushed.begin(); const auto& [index, revision] : request.revisions) {
    const Result<metastore::SnapshotPointer> found =
        (outcome++)->and_then([&, &index = index] { return catalog.snapshot(index); });
    if (!found || (*found)->is_taking_over) {
      continue;
    }
    const metastore::IndexSnapshot& snapshot = **found;
    PinnedIndex& pinned = reply[index];
    pinned.newer = snapshot.revision > revision ? snapshot.metadata : nullptr;
    pinned.vouched = tokens_of(node_id, *snapshot.metadata);
    if (!request.publishes && !snapshot.runs.empty()) {
      runs->emplace(index, snapshot.runs);
      for (const metastore::FreshRun& run : snapshot.runs) {
        pinned.runs.push_back({run.time_bounds, run.deltas, run.split->document_count(), run.size});
      }
    }
  }
  kept.set(runs->empty() ? nullptr : runs);
  return reply;
}

}  // namespace

Tokens tokens_of(const std::string& node_id, const metastore::IndexMetadata& metadata) {
  Tokens tokens;
  for (const auto& [id, shard] : metadata.shards_of(metastore::push_source_id)) {
    if (shard.holder.node_id == node_id) {
      tokens.emplace(id, shard.holder.token);
    }
  }
  return tokens;
}

void serve_pins(Calls& calls, std::string node_id, LocalWrites& writes, const metastore::Catalog& catalog) {
  calls.serve<PinRuns>([node_id = std::move(node_id), &writes, &catalog](const Sender& sender, const PinRuns& request,
                                                                         const auto& done) {
    // A node that has begun to drain refreshes no more.
    if (!writes.ready()) {
      done(PinRuns::Reply());
      return;
    }
    const Join<> all(request.revisions.size(),
                     [&node_id, &catalog, request, kept = sender.kept, done](const auto& flushed) {
                       done(pin_here(node_id, catalog, request, flushed, *kept));
                     });
    for (std::size_t place = 0; const auto& [index, revision] : request.revisions) {
      const Callback<> flushed = all.place(place++);
      request.publishes ? writes.flush(index, flushed) : flushed({});
    }
  });
}

std::vector<metastore::FreshRun> pinned_runs(const Sender& sender, std::uint64_t session, const std::string& index) {
  const std::shared_ptr<Kept> kept = sender.link->kept_for(session);
  const std::shared_ptr<const KeptRuns> runs = kept ? kept->get<KeptRuns>() : nullptr;
  return runs && runs->contains(index) ? runs->at(index) : std::vector<metastore::FreshRun>();
}

}  // namespace millrace::cluster
