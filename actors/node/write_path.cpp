#include "actors/node/write_path.hpp"

#include "actors/runtime/in_place.hpp"
#include "actors/runtime/messaging.hpp"

namespace millrace::actors {
namespace {

using metastore::MetadataPointer;

constexpr Metric delayed_writes{"millrace_delayed_writes_total", "Requests that had to wait for ingest memory."};

template <class T>
Completion<T> or_unavailable(Callback<T> done, std::string_view index) {
  return {std::move(done), {ErrorKind::unavailable, fmt::format("index [{}] is restarting or shutting down", index)}};
}

}  // namespace

WritePath::WritePath(caf::actor_system& system, const Services& services, SpawnSource spawn_source, Callback<> loaded)
    : services_(services),
      budget_(std::make_shared<ingest::ByteBudget>(services.config.ingest_memory)),
      root_(spawn_root_supervisor(
          system,
          {services, std::move(spawn_source), {std::move(loaded), {ErrorKind::cancelled, "the node has stopped"}}})) {}

void WritePath::reserve(std::size_t bytes, Callback<ingest::Reservation> done) {
  run_in_place([&] {
    if (const auto ticket = budget_->reserve(bytes, std::move(done))) {
      services_.metrics.count(delayed_writes, {});
      tell(root_, AfterPatience{[budget = budget_, ticket = *ticket] { budget->give_up(ticket); }});
    }
  });
}

void WritePath::append(const std::string& index, splitindex::DocumentBatch batch,
                       Callback<splitindex::DocumentId> done) {
  if (batch.document_count() == 0) {
    done(fail(ErrorKind::invalid_argument, "a batch must have a document"));
    return;
  }
  Result<std::string> compressed = ingest::compress_batch(batch);
  if (!compressed) {
    done(fail(compressed.error()));
    return;
  }
  ingest::Reservation reservation = budget_->charge(batch.encoded().size());
  tell(root_, Route{index, Append{std::move(batch), std::move(*compressed), std::move(reservation),
                                  or_unavailable(std::move(done), index)}});
}

void WritePath::refresh(const std::string& index, Callback<> done) {
  tell(root_, Route{index, Sync{Sync::Until::searchable, or_unavailable(std::move(done), index)}});
}

void WritePath::flush(const std::string& index, Callback<> done) {
  tell(root_, Route{index, Sync{Sync::Until::published, or_unavailable(std::move(done), index)}});
}

void WritePath::commit(const std::string& index, metastore::Operation operation, Callback<MetadataPointer> done) {
  tell(root_, Route{index, Administer{std::move(operation), or_unavailable(std::move(done), index)}});
}

void WritePath::commit_for_peer(const std::string& index, std::vector<metastore::Change> changes,
                                Callback<cluster::Committed> done) {
  tell(root_, Route{index, CommitForPeer{std::move(changes), or_unavailable(std::move(done), index)}});
}

void WritePath::adopt(const std::string& index, MetadataPointer metadata, Callback<> done) {
  tell(root_, Route{index, Adopt{std::move(metadata), or_unavailable(std::move(done), index)}});
}

void WritePath::drain(Callback<> done) {
  draining_ = true;
  tell(root_, Drain{{std::move(done), {ErrorKind::cancelled, "the node has stopped"}}});
}

void WritePath::on_failure(std::function<void(const Error&)> report) const {
  when_failed(caf::actor_cast<caf::actor>(root_), std::move(report));
}

void WritePath::stop() {
  actors::stop(caf::actor_cast<caf::actor>(root_));
}

}  // namespace millrace::actors
