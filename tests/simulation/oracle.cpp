#include "simulation/oracle.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "support/numbered_documents.hpp"

namespace millrace::testing {
namespace {

void require(bool holds, std::uint64_t number, const char* otherwise) {
  if (!holds) {
    FAIL(fmt::format("document {} {}", number, otherwise));
  }
}

}  // namespace

splitindex::DocumentBatch Numbers::batch(bool are_expired) const {
  std::vector<std::string> documents;
  for (std::uint64_t number = first; number < first + count; ++number) {
    documents.push_back(fmt::format(R"({{"n":{},"tenant":{}{}}})", number, number % 2,
                                    are_expired ? R"(,"@timestamp":"2001-01-01T00:00:00Z")" : ""));
  }
  return batch_of(documents);
}

Numbers Oracle::issue(std::uint64_t count) {
  const Numbers issued{documents_.size(), count};
  documents_.resize(issued.first + count, {issued.first});
  return issued;
}

void Oracle::record_verdict(Numbers sent, std::optional<ErrorKind> failure) {
  for (Document& document : documents_of(sent)) {
    document.is_acknowledged = !failure;
    document.is_refused = failure && failure != ErrorKind::unknown_outcome;
  }
}

void Oracle::excuse(Numbers numbers) {
  for (Document& document : documents_of(numbers)) {
    document.is_excused = true;
  }
}

void Oracle::record_deletion(std::uint64_t number, std::uint64_t revision) {
  documents_.at(number).deleted_by = revision;
}

void Oracle::forget_deletions() {
  for (Document& document : documents_) {
    document.deleted_by.reset();
  }
}

std::vector<std::uint64_t> Oracle::acknowledged() const {
  return select(&Document::is_acknowledged);
}

std::vector<std::uint64_t> Oracle::seen() const {
  return select(&Document::is_seen);
}

std::vector<std::uint64_t> Oracle::published() const {
  return select([](const Document& document) { return document.published_by.has_value(); });
}

std::vector<std::uint64_t> Oracle::select(const std::function<bool(const Document&)>& is_wanted) const {
  std::vector<std::uint64_t> numbers;
  for (std::uint64_t number = 0; number < documents_.size(); ++number) {
    if (is_wanted(documents_[number])) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

void Oracle::check(const Answer& answer, std::span<const std::uint64_t> due) {
  std::vector<bool> is_found(documents_.size());
  const auto is_reached = [&](std::optional<std::uint64_t> revision) {
    return revision && *revision <= answer.revision;
  };
  for (const std::uint64_t number : answer.numbers) {
    require(number < documents_.size(), number, "was never sent");
    require(!is_found[number], number, "is there twice");
    is_found[number] = true;
    Document& document = documents_[number];
    require(!document.is_refused, number, "was refused, and is there");
    require(!is_reached(document.deleted_by), number, "was deleted, and is there");
    document.is_seen = true;
    if (!answer.has_unpublished && !is_reached(document.published_by)) {
      document.published_by = answer.revision;
    }
  }
  for (const std::uint64_t number : select([&](const Document& one) { return is_reached(one.published_by); })) {
    require(is_found[number] || documents_[number].is_excused, number, "was published, and is missing");
  }
  for (const std::uint64_t number : due) {
    require(is_found[number] || documents_[number].is_excused, number, "is due, and is missing");
  }
}

void Oracle::audit(const Answer& answer) {
  check(answer, select([](const Document& document) { return document.is_acknowledged || document.is_seen; }));
  for (std::uint64_t number = 0; number < documents_.size(); ++number) {
    const Document& document = documents_[number];
    const Document& first = documents_[document.first_of_batch];
    require(document.is_seen == first.is_seen || document.is_excused, number, "has parted from its batch");
    require(!document.is_seen || !document.is_refused, number, "was found, and then refused");
  }
}

}  // namespace millrace::testing
