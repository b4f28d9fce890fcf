#include "api/intake.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

#include "api/administration.hpp"
#include "api/repeated_ids.hpp"
#include "base/heap.hpp"
#include "base/join.hpp"
#include "ingest/partitioning.hpp"
#include "mapping/parsing.hpp"

namespace millrace::api {
namespace {

static_assert(http::Body::padding >= splitindex::json_padding);

constexpr Metric received_bytes{"millrace_received_bytes_total", "Size of the bodies of documents, once decoded."};
constexpr Metric rejected_documents{"millrace_rejected_documents_total", "Documents that a reply gave as failed."};

/// Smaller batches cost the indexer more than parsing them side by side saves.
constexpr std::size_t least_part_bytes = 1 << 20;

/// A body up to this size is parsed by the thread that read it, and hardly holds up its other connections.
constexpr std::size_t brief_body_bytes = 64 << 10;

/// Some documents of one index, which one thread parses into one batch.
struct Part {
  std::uint32_t index = 0;
  std::vector<std::uint32_t> documents{};
  std::size_t bytes = 0;
  Part* next = nullptr;  ///< Of the same index.

  /// A part is stored by whichever comes second: its own parsing, or the storing of the part before it.
  std::atomic<int> awaited = 1;
  std::optional<splitindex::DocumentBatch> batch{};
  Callback<> done{};
};

/// Whatever became of an attempt to create an index, no document went into it.
Error as_refusal_of_documents(Error failure) {
  failure.kind = failure.kind == ErrorKind::unknown_outcome ? ErrorKind::unavailable : failure.kind;
  return failure;
}

class IntakeRun : public std::enable_shared_from_this<IntakeRun> {
 public:
  IntakeRun(Call& call, Executor& executor, IntakeSteps steps, ingest::Reservation reservation)
      : call_(call.shared_from_this()),
        executor_(executor),
        steps_(std::move(steps)),
        reservation_(std::move(reservation)) {}

  Result<> start() {
    body_ = TRY(call_->request.take_plain_body(max_intake_bytes));
    call_->services.metrics.count(received_bytes, {}, static_cast<double>(body_.text().size()));
    std::expected<Intake, Refusal> intake = steps_.read(body_.text());
    if (!intake) {
      call_->refuse(intake.error());
      return {};
    }
    intake_ = std::move(*intake);
    std::vector<Result<NamedIndex>> found;
    found.reserve(intake_.indexes.size());
    for (const std::string& name : intake_.indexes) {
      found.push_back(find_destination(*call_, name));
    }
    return create_missing(std::move(found));
  }

 private:
  template <class Step>
  void resume(Step step) {
    executor_.post([self = shared_from_this(), step = std::move(step)] { self->call_->attempt(step); });
  }

  /// A document cannot be parsed until its index has its mapping, which a template may give.
  Result<> create_missing(std::vector<Result<NamedIndex>> found) {
    std::set<std::uint32_t> missing;
    for (const Intake::Document& document : intake_.documents) {
      if (!document.failure && !found[document.index] && found[document.index].error().kind == ErrorKind::not_found) {
        missing.insert(document.index);
      }
    }
    if (missing.empty()) {
      return guard_ids(found);
    }
    const Join<metastore::MetadataPointer> created(
        missing.size(), [self = shared_from_this(), found, missing](auto made) mutable {
          for (auto outcome = made.begin(); const std::uint32_t index : missing) {
            found[index] = outcome++->transform(
                [&](const auto& metadata) { return NamedIndex{self->intake_.indexes[index], metadata}; });
          }
          self->resume([run = self.get(), found] { return run->guard_ids(found); });
        });
    for (std::size_t place = 0; const std::uint32_t index : missing) {
      create_index(call_->services, intake_.indexes[index], {query::Json::Kind::object},
                   metastore::CreateIndex::IfExists::keep, created.place(place++));
    }
    return {};
  }

  Result<> guard_ids(const std::vector<Result<NamedIndex>>& found) {
    std::vector<std::shared_ptr<const Error>> faults;
    for (std::size_t index = 0; const Result<NamedIndex>& destination : found) {
      destinations_.push_back(destination.value_or(NamedIndex{intake_.indexes[index], nullptr}));
      intake_.indexes[index++] = destinations_.back().name;
      faults.push_back(destination ? nullptr
                                   : std::make_shared<const Error>(as_refusal_of_documents(destination.error())));
    }
    bool has_ids = false;
    for (Intake::Document& document : intake_.documents) {
      document.failure = document.failure ? document.failure : faults[document.index];
      has_ids = has_ids || !document.id.empty();
    }
    if (!has_ids) {
      return parse_and_store();
    }
    ids_ = std::make_shared<IdGuard>(intake_, destinations_);
    ids_->claim(call_->services,
                [self = shared_from_this()] { self->resume([run = self.get()] { return run->parse_and_store(); }); });
    return {};
  }

  Result<> parse_and_store() {
    divide();
    parts_to_store_ = parts_.size();
    // Only the jobs and the callbacks that they hand on keep the run alive, so that a dropped job cannot leak it.
    const Join<> stored(parts_.size(), [this](const auto& /*outcomes*/) { await_visibility(); });
    for (std::size_t place = 0; place < parts_.size(); ++place) {
      parts_[place].done = stored.place(place);
    }
    for (std::size_t place = 1; place < parts_.size(); ++place) {
      executor_.post([self = shared_from_this(), place] { self->parse(self->parts_[place]); });
    }
    if (!parts_.empty()) {
      parse(parts_.front());
    }
    return {};
  }

  /// The copies of an id go in one part, where the first that parses is taken.
  void divide() {
    const std::size_t part_bytes = std::max(least_part_bytes, body_.text().size() / call_->services.parsing_threads);
    std::vector<Part*> last_parts(intake_.indexes.size());
    std::vector<Part*> part_of(ids_ ? intake_.documents.size() : 0);
    for (std::uint32_t place = 0; place < intake_.documents.size(); ++place) {
      const Intake::Document& document = intake_.documents[place];
      if (document.failure) {
        continue;
      }
      if (Part* earlier = ids_ ? part_of[ids_->first_copy_of(place)] : nullptr) {
        earlier->documents.push_back(place);
        continue;
      }
      Part*& last = last_parts[document.index];
      if (last == nullptr || last->bytes >= part_bytes) {
        Part& part = parts_.emplace_back(document.index);
        if (Part* before = std::exchange(last, &part)) {
          before->next = &part;
          ++part.awaited;
        }
      }
      last->documents.push_back(place);
      last->bytes += document.json.size();
      if (ids_) {
        part_of[place] = last;
      }
    }
  }

  void parse(Part& part) {
    const Result<> parsed = catching([&]() -> Result<> {
      const metastore::IndexSettings& settings = destinations_[part.index].metadata->settings;
      splitindex::BatchBuilder builder = mapping::make_batch_builder(settings.mapping);
      std::vector<std::uint32_t> taken;
      const heap::Watch watch({});
      for (const std::uint32_t place : part.documents) {
        if (add(builder, place)) {
          taken.push_back(place);
        }
        if (const std::optional<Error> complaint = watch.complaint()) {
          return fail(ErrorKind::unavailable, "{}", complaint->message);  // A shipper drops what gets a 4xx.
        }
      }
      part.documents = std::move(taken);
      if (builder.document_count() > 0) {
        part.batch = std::move(builder).finish();
        sort_by_partition(part, *part.batch, settings);
      }
      return {};
    });
    if (!parsed) {
      settle(part, fail(parsed.error()));
    }
    for (Part* ready = &part; ready != nullptr && --ready->awaited == 0; ready = ready->next) {
      store(*ready);
    }
  }

  bool add(splitindex::BatchBuilder& builder, std::uint32_t place) {
    Intake::Document& document = intake_.documents[place];
    if (ids_ && !ids_->is_free(place)) {
      return false;
    }
    Result<> added = builder.add(document.json, document.id);
    if (!added) {
      document.failure = std::make_shared<const Error>(std::move(added.error()));
    } else if (ids_) {
      ids_->taken(place);
    }
    return added.has_value();
  }

  static void sort_by_partition(Part& part, splitindex::DocumentBatch& batch,
                                const metastore::IndexSettings& settings) {
    if (std::vector<std::uint32_t> order = ingest::sort_by_partition(batch, settings); !order.empty()) {
      std::ranges::transform(order, order.begin(), [&](std::uint32_t row) { return part.documents[row]; });
      part.documents = std::move(order);
    }
  }

  void store(Part& part) {
    const bool is_last = --parts_to_store_ == 0;
    if (is_last && !steps_.quotes_documents) {
      body_ = {};
    }
    if (part.batch) {
      auto done = [self = shared_from_this(), &part](const Result<splitindex::DocumentId>& first) {
        self->settle(part, first);
        part.done({});
      };
      call_->services.ingest.append(intake_.indexes[part.index], *std::exchange(part.batch, std::nullopt), done);
    } else {
      part.done({});
    }
    if (is_last) {
      reservation_.reset();
    }
  }

  /// Gives their verdict to the documents of a part that have none.
  void settle(const Part& part, Result<splitindex::DocumentId> next) {
    const auto failure = next ? nullptr : std::make_shared<const Error>(next.error());
    for (const std::uint32_t place : part.documents) {
      Intake::Document& document = intake_.documents[place];
      if (!document.failure && next) {
        document.stored_as = {next->origin, next->sequence++};
      } else if (!document.failure) {
        document.failure = failure;
      }
    }
  }

  void await_visibility() {
    if (ids_) {
      ids_->release();
    }
    std::vector<bool> written(intake_.indexes.size());
    if (steps_.wait_until != Visibility::durable) {
      for (const Intake::Document& document : intake_.documents) {
        written[document.index] = written[document.index] || !document.failure;
      }
    }
    // The documents are safe even if a wait fails, and a client that heard otherwise would send them twice.
    const Join<> visible(std::ranges::count(written, true), [self = shared_from_this()](const auto& /*outcomes*/) {
      self->resume([run = self.get()] { return run->reply(); });
    });
    const bool flush = steps_.wait_until == Visibility::published;
    const auto wait = flush ? &ingest::IngestService::flush : &ingest::IngestService::refresh;
    for (std::size_t index = 0, place = 0; index < written.size(); ++index) {
      if (written[index]) {
        (call_->services.ingest.*wait)(intake_.indexes[index], visible.place(place++));
      }
    }
  }

  Result<> reply() {
    const auto is_deferred = [](const Intake::Document& document) {
      return document.failure && document.failure->kind == ErrorKind::unavailable;
    };
    if (!intake_.documents.empty() && std::ranges::all_of(intake_.documents, is_deferred)) {
      return fail(*intake_.documents.front().failure);
    }
    const auto rejected =
        std::ranges::count_if(intake_.documents, [](const auto& one) { return one.failure != nullptr; });
    call_->services.metrics.count(rejected_documents, {}, static_cast<double>(rejected));
    steps_.reply(*call_, intake_);
    return {};
  }

  std::shared_ptr<Call> call_;
  Executor& executor_;
  IntakeSteps steps_;
  ingest::Reservation reservation_;
  http::Body body_;
  Intake intake_;
  std::vector<NamedIndex> destinations_;  ///< One for each of the intake's indexes.
  std::shared_ptr<IdGuard> ids_;          ///< Null if no document has an id of its own.
  std::deque<Part> parts_;
  std::atomic<std::size_t> parts_to_store_ = 0;
};

}  // namespace

Result<> Intake::add(Document document) {
  if (documents.size() == max_intake_documents) {
    return fail(ErrorKind::too_large, "the request has more than the limit of {} documents", max_intake_documents);
  }
  documents.push_back(std::move(document));
  return {};
}

void take_in(Call& call, IntakeSteps steps) {
  constexpr std::size_t usual_ratio = 8;
  const bool encoded = !call.request.header("content-encoding").empty();
  const std::size_t bytes = std::min(max_intake_bytes, call.request.body.text().size() * (encoded ? usual_ratio : 1));
  const bool is_brief = !encoded && !steps.may_expand && bytes <= brief_body_bytes;
  Executor& executor = is_brief ? call.services.brief : call.services.parsing;
  auto start = [&call, &executor, steps = std::move(steps)](ingest::Reservation reservation) -> Result<> {
    executor.post([&call, run = std::make_shared<IntakeRun>(call, executor, steps, std::move(reservation))] {
      call.attempt([&] { return run->start(); });
    });
    return {};
  };
  call.services.ingest.reserve(bytes, call.then<ingest::Reservation>(std::move(start)));
}

}  // namespace millrace::api
