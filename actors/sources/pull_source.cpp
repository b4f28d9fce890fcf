#include "actors/sources/pull_source.hpp"

#include <algorithm>
#include <deque>
#include <memory>
#include <utility>

#include "actors/runtime/spawn.hpp"
#include "actors/runtime/system.hpp"
#include "sources/chunk_parser.hpp"
#include "sources/feed.hpp"
#include "sources/reading.hpp"

namespace millrace::actors {
namespace {

using sources::Chunk;
using sources::DeadLetter;

constexpr Metric dead_letter_count{"millrace_source_dead_letters_total",
                                   "Records, files and messages that a source could not index."};
constexpr unsigned max_parsers = 8;

struct PullSourceConfig {
  SourceConfig source;
  PullServices pull;
};

class PullSourceState {
 public:
  PullSourceState(Self self, PullSourceConfig config)
      : self_(self),
        context_(std::move(config.source.context)),
        indexer_(std::move(config.source.indexer)),
        pull_(config.pull),
        sender_{context_.location.index, context_.source_id},
        feed_(make_feed()) {
    const auto source = sources::stored_config(*context_.metadata->find_source(context_.source_id));
    source ? start_readers(*source) : self_.quit(source.error());
  }
  PullSourceState(const PullSourceState&) = delete;
  PullSourceState& operator=(const PullSourceState&) = delete;
  ~PullSourceState() { readers_.request_stop(); }

  void handle(MetadataChanged changed) { feed_->learn(std::move(changed.metadata)); }

  void handle(const Drain& drain) {
    feed_->close();
    flush(drain.done);
  }

 private:
  /// Turns the calls of readers into messages, whose handlers run only while the state lives.
  class Mailbox final : public sources::Downstream {
   public:
    explicit Mailbox(PullSourceState& state) : actor_(state.self_.handle()), state_(&state) {}

    void submit(Chunk chunk, std::function<void()> taken) override {
      send(&PullSourceState::submit, std::make_shared<Chunk>(std::move(chunk)), std::move(taken));
    }
    void flush(Callback<> done) override { send(&PullSourceState::flush, std::move(done)); }
    void reject(DeadLetter letter, Callback<> done) override {
      send(&PullSourceState::store_dead_letters, std::vector{std::move(letter)}, std::move(done));
    }
    void commit(metastore::Operation operation, Callback<metastore::MetadataPointer> done) override {
      send(&PullSourceState::commit, std::move(operation), std::move(done));
    }

   private:
    void send(auto handler, auto... arguments) { resume(actor_, std::bind_front(handler, state_, arguments...)); }

    caf::actor actor_;
    PullSourceState* state_;
  };

  /// A place in the order in which things go to the indexer. It is filled when its thing is ready.
  using Turn = std::function<void()>;

  [[nodiscard]] const Services& services() const { return context_.services; }

  std::shared_ptr<sources::Feed> make_feed() {
    const std::size_t window = (std::min(core_count(), max_parsers) + 1) * sources::chunk_bytes;
    sources::FeedConfig config{sender_,
                               std::make_unique<Mailbox>(*this),
                               window,
                               readers_.get_token(),
                               services().log,
                               services().metrics,
                               board_of(self_.system()).meter_lag(sender_.index, sender_.source_id)};
    return std::make_shared<sources::Feed>(std::move(config),
                                           sources::Ledger(context_.source_id, context_.holder, context_.metadata));
  }

  void start_readers(const sources::SourceConfig& source) {
    format_ = source.input_format;
    const sources::ReadingJob job{
        source,         context_.location,   pull_.roots, services().clock, services().randomness,
        services().log, readers_.get_token()};
    for (std::uint64_t reader = 0; reader < source.readers; ++reader) {
      self_.offload(
          pull_.readers, [job, feed = feed_] { return job.run(*feed); }, self_.or_quit([this] {
            services().log.info("source read to its end", {{"index", sender_.index}, {"source", sender_.source_id}});
          }));
    }
  }

  void submit(const std::shared_ptr<Chunk>& chunk, const std::function<void()>& taken) {
    ingest::SourceBatch batch;
    if (auto delta = sources::delta_of(*chunk)) {
      batch.deltas.push_back(std::move(*delta));
    }
    self_.offload(
        services().pools.heavy,
        [chunk, format = format_, mapping = context_.metadata->settings.mapping] {
          return Result<sources::ParsedChunk>(parse_chunk(std::move(*chunk), format, mapping));
        },
        self_.or_quit([this, turn = &turns_.emplace_back(), batch, taken](sources::ParsedChunk parsed) mutable {
          batch.documents = std::move(parsed.documents);
          store_dead_letters(std::move(parsed.dead_letters), self_.or_quit([this, turn, batch, taken] {
            fill(*turn, [this, batch, taken] { self_.ask(indexer_, IndexBatch{batch}, self_.or_quit(taken)); });
          }));
        }));
  }

  void flush(const Callback<>& done) {
    fill(turns_.emplace_back(), [this, done] { self_.ask(indexer_, Flush{}, done); });
  }

  void commit(metastore::Operation operation, const Callback<metastore::MetadataPointer>& done) {
    self_.ask(context_.metastore, context_.commit(std::move(operation)), done);
  }

  void fill(Turn& turn, Turn send) {
    turn = std::move(send);
    for (; !turns_.empty() && turns_.front(); turns_.pop_front()) {
      turns_.front()();
    }
  }

  void store_dead_letters(std::vector<DeadLetter> letters, const Callback<>& done) {
    if (letters.empty()) {
      done({});
      return;
    }
    services().metrics.count(dead_letter_count, context_.labels(), static_cast<double>(letters.size()));
    services().pools.heavy.post([&index = pull_.dead_letters, letters = std::move(letters), sender = sender_,
                                 now = services().clock.now(),
                                 done = self_.callback(done)] { sources::store(index, letters, sender, now, done); });
  }

  Self self_;
  PipelineContext context_;
  Indexer indexer_;
  PullServices pull_;
  sources::Sender sender_;
  std::stop_source readers_;
  std::shared_ptr<sources::Feed> feed_;
  sources::InputFormat format_ = sources::InputFormat::json;
  std::deque<Turn> turns_;
};

}  // namespace

Source spawn_pull_source(const PullServices& pull, caf::actor_system& system, std::string path, SourceConfig config) {
  return spawn<Source, PullSourceState>(system, std::move(path), PullSourceConfig{std::move(config), pull});
}

}  // namespace millrace::actors
