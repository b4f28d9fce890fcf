#include "api/intake.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>

#include "base/join.hpp"
#include "ingest/partitioning.hpp"
#include "metastore/layout.hpp"
#include "splitindex/document/batch_builder.hpp"

namespace millrace::api {
namespace {

static_assert(http::Body::padding >= splitindex::json_padding);

/// Smaller batches cost the indexer more than parsing them side by side saves.
constexpr std::size_t least_part_bytes = 1 << 20;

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

class IntakeRun : public std::enable_shared_from_this<IntakeRun> {
 public:
  IntakeRun(Call& call, IntakeSteps steps, ingest::Reservation reservation)
      : call_(call.shared_from_this()), steps_(std::move(steps)), reservation_(std::move(reservation)) {}

  Result<> start() {
    body_ = TRY(call_->request.take_plain_body(max_intake_bytes));
    tl::expected<Intake, Refusal> intake = steps_.read(body_.text());
    if (!intake) {
      call_->refuse(intake.error());
      return {};
    }
    intake_ = std::move(*intake);
    divide();
    parts_to_store_ = parts_.size();
    // Only the jobs and the callbacks that they hand on keep the run alive, so that a dropped job cannot leak it.
    const Join<> stored(parts_.size(), [this](const auto& /*outcomes*/) { await_visibility(); });
    for (std::size_t place = 0; place < parts_.size(); ++place) {
      parts_[place].done = stored.place(place);
    }
    for (std::size_t place = 1; place < parts_.size(); ++place) {
      call_->services.parsing.post([self = shared_from_this(), place] { self->parse(self->parts_[place]); });
    }
    if (!parts_.empty()) {
      parse(parts_.front());
    }
    return {};
  }

 private:
  void divide() {
    const std::size_t part_bytes = std::max(least_part_bytes, body_.text().size() / call_->services.parsing_threads);
    std::vector<std::shared_ptr<const Error>> faults;
    for (const std::string& index : intake_.indexes) {
      const Result<> checked = metastore::check_index_name(index);
      faults.push_back(checked ? nullptr : std::make_shared<const Error>(checked.error()));
    }
    std::vector<Part*> last_parts(intake_.indexes.size());
    for (std::uint32_t place = 0; place < intake_.documents.size(); ++place) {
      Intake::Document& document = intake_.documents[place];
      if (document.failure || faults[document.index]) {
        document.failure = document.failure ? document.failure : faults[document.index];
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
    }
  }

  void parse(Part& part) {
    const Result<> parsed = catching([&]() -> Result<> {
      splitindex::BatchBuilder builder;
      for (const std::uint32_t place : part.documents) {
        Intake::Document& document = intake_.documents[place];
        if (Result<> added = builder.add(document.json, document.id); !added) {
          document.failure = std::make_shared<const Error>(std::move(added.error()));
        }
      }
      if (builder.document_count() > 0) {
        part.batch = std::move(builder).finish();
        sort_by_partition(part, *part.batch);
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

  void sort_by_partition(Part& part, splitindex::DocumentBatch& batch) {
    const auto index = call_->services.catalog.metadata(intake_.indexes[part.index]);
    auto order = index ? ingest::sort_by_partition(batch, (*index)->settings) : std::vector<std::uint32_t>();
    if (!order.empty()) {
      std::erase_if(part.documents, [&](std::uint32_t place) { return intake_.documents[place].failure != nullptr; });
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
    std::vector<bool> written(intake_.indexes.size());
    if (steps_.wait_until != Visibility::durable) {
      for (const Intake::Document& document : intake_.documents) {
        written[document.index] = written[document.index] || !document.failure;
      }
    }
    // The documents are safe even if a wait fails, and a client that heard otherwise would send them twice.
    const Join<> visible(std::ranges::count(written, true), [self = shared_from_this()](const auto& /*outcomes*/) {
      self->call_->services.parsing.post([self] { self->call_->attempt([&] { return self->reply(); }); });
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
    steps_.reply(*call_, intake_);
    return {};
  }

  std::shared_ptr<Call> call_;
  IntakeSteps steps_;
  ingest::Reservation reservation_;
  http::Body body_;
  Intake intake_;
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
  auto start = [&call, steps = std::move(steps)](ingest::Reservation reservation) -> Result<> {
    call.services.parsing.post([&call, run = std::make_shared<IntakeRun>(call, steps, std::move(reservation))] {
      call.attempt([&] { return run->start(); });
    });
    return {};
  };
  call.services.ingest.reserve(bytes, call.then<ingest::Reservation>(std::move(start)));
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

bool is_blank(std::string_view line) {
  return !line.starts_with('{') && line.find_first_not_of(" \t\r\n") == std::string_view::npos;
}

}  // namespace millrace::api
