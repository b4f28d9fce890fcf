#include "api/repeated_ids.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <set>

#include "base/join.hpp"
#include "splitindex/document/column_type.hpp"

namespace millrace::api {
namespace {

using Fate = ingest::IdClaim::Fate;

std::shared_ptr<const Error> conflict(const std::string& id) {
  return std::make_shared<const Error>(
      Error{ErrorKind::conflict, fmt::format("[{}]: version conflict, document already exists", id)});
}

/// The same index, without the splits whose documents all arrived before the window.
metastore::SnapshotPointer recent_part(metastore::IndexSnapshot snapshot, const metastore::IndexMetadata& metadata,
                                       Time now) {
  std::set<std::string_view> old;
  for (const metastore::SplitMetadata& split : metadata.splits) {
    if (now - split.provenance.last_arrival > ingest::id_window) {
      old.insert(split.id);
    }
  }
  std::vector<metastore::PublishedSplit> splits;
  std::ranges::copy_if(*snapshot.splits, std::back_inserter(splits), [&](auto& one) { return !old.contains(one.id); });
  snapshot.splits = std::make_shared<const std::vector<metastore::PublishedSplit>>(std::move(splits));
  return std::make_shared<const metastore::IndexSnapshot>(std::move(snapshot));
}

/// Gives a bucket for each of the ids that a recent document has.
void find_ids(const Services& services, const NamedIndex& index, std::vector<std::string> ids,
              const Callback<search::SearchResult>& done) {
  const std::string column(splitindex::own_id_column.path);
  const auto spec = std::make_shared<splitindex::SearchSpec>();
  spec->max_buckets = ids.size();
  spec->aggregations.push_back({column, splitindex::TermsAggregation{.size = ids.size()}, {}});
  spec->query = {splitindex::TextIn{column, std::move(ids)}};
  const auto search = [&services, index, spec, done](const Result<search::SearchResult>& pinned) {
    if (!pinned) {
      done(fail(pinned.error()));
      return;
    }
    const auto recent = recent_part(*pinned->targets.front().snapshot, *index.metadata, services.clock.now());
    services.search.search({{{index.name, true, recent}}, spec}, done);
  };
  services.ingest.refresh(index.name, [&services, name = index.name, search](const Result<>& refreshed) {
    if (!refreshed) {
      search(fail(refreshed.error()));
      return;
    }
    services.search.search({{{name}}, search::search_for_nothing()}, search);
  });
}

}  // namespace

IdGuard::IdGuard(Intake& intake, const std::vector<NamedIndex>& destinations)
    : intake_(intake), destinations_(destinations), id_of_document_(intake.documents.size(), no_id) {
  absl::flat_hash_map<ingest::IdHash, std::uint32_t> places;
  for (std::uint32_t place = 0; place < intake.documents.size(); ++place) {
    if (const Intake::Document& document = intake.documents[place]; !document.id.empty() && !document.failure) {
      const ingest::IdHash hash = ingest::hash_id(destinations[document.index].metadata->incarnation, document.id);
      const auto [known, is_new] = places.try_emplace(hash, ids_.size());
      if (is_new) {
        ids_.push_back({place});
        hashes_.push_back(hash);
      }
      id_of_document_[place] = known->second;
    }
  }
}

void IdGuard::claim(const Services& services, std::function<void()> next) {
  auto granted = [self = shared_from_this(), &services,
                  next = std::move(next)](std::shared_ptr<ingest::IdClaim> claim) {
    self->claim_ = std::move(claim);
    const Join<> looked(self->destinations_.size(), [self, next](const std::vector<Result<>>& outcomes) {
      for (std::uint32_t place = 0; place < self->id_of_document_.size(); ++place) {
        Intake::Document& document = self->intake_.documents[place];
        if (const Result<>& outcome = outcomes[document.index]; !outcome && self->id_of_document_[place] != no_id) {
          document.failure = std::make_shared<const Error>(
              Error{ErrorKind::unavailable, "cannot tell whether the id is new: " + outcome.error().message});
        }
      }
      self->refuse_stored();
      next();
    });
    for (std::uint32_t index = 0, count = self->destinations_.size(); index < count; ++index) {
      self->look_in_index(services, index, looked.place(index));
    }
  };
  services.recent_ids.claim(std::move(hashes_), std::move(granted));
}

void IdGuard::look_in_index(const Services& services, std::uint32_t index, Callback<> done) {
  const NamedIndex& destination = destinations_[index];
  std::map<std::string, std::uint32_t> places;
  if (destination.metadata && destination.metadata->created_at <= claim_->forgotten_up_to) {
    for (std::uint32_t place = 0; place < ids_.size(); ++place) {
      if (const Intake::Document& document = intake_.documents[ids_[place].first_copy]; document.index == index) {
        places.emplace(document.id, place);
      }
    }
  }
  if (places.empty()) {
    done({});
    return;
  }
  std::vector<std::string> ids;
  std::ranges::transform(places, std::back_inserter(ids), [](const auto& entry) { return entry.first; });
  find_ids(services, destination, std::move(ids),
           [this, places = std::move(places), done = std::move(done)](const Result<search::SearchResult>& result) {
             done(result.transform([&](const search::SearchResult& found) {
               for (const auto& bucket : std::get<splitindex::Buckets>(found.aggregations.front().value).buckets) {
                 claim_->fates[places.at(std::get<std::string>(bucket.key))] = Fate::stored;
               }
             }));
           });
}

void IdGuard::refuse_stored() {
  for (std::uint32_t place = 0; place < id_of_document_.size(); ++place) {
    if (id_of_document_[place] != no_id && claim_->fates[id_of_document_[place]] == Fate::stored) {
      intake_.documents[place].failure = conflict(intake_.documents[place].id);
    }
  }
}

std::uint32_t IdGuard::first_copy_of(std::uint32_t document) const {
  return id_of_document_[document] == no_id ? document : ids_[id_of_document_[document]].first_copy;
}

bool IdGuard::is_free(std::uint32_t document) const {
  return id_of_document_[document] == no_id || !ids_[id_of_document_[document]].taken_copy;
}

void IdGuard::taken(std::uint32_t document) {
  if (id_of_document_[document] != no_id) {
    ids_[id_of_document_[document]].taken_copy = document;
  }
}

void IdGuard::release() {
  for (std::uint32_t place = 0; place < id_of_document_.size(); ++place) {
    const std::uint32_t id = id_of_document_[place];
    const std::optional<std::uint32_t> taken_copy = id == no_id ? std::nullopt : ids_[id].taken_copy;
    if (!taken_copy || *taken_copy > place) {
      continue;
    }
    const std::shared_ptr<const Error> failure = intake_.documents[*taken_copy].failure;
    if (*taken_copy < place) {
      intake_.documents[place].failure = failure ? failure : conflict(intake_.documents[place].id);
    } else if (!failure || failure->kind == ErrorKind::unknown_outcome) {
      claim_->fates[id] = failure ? Fate::unknown : Fate::stored;
    }
  }
  claim_.reset();
}

}  // namespace millrace::api
