#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "base/result.hpp"
#include "splitindex/document/batch.hpp"

namespace millrace::testing {

/// Documents whose field `n` counts up from `first`.
struct Numbers {
  std::uint64_t first = 0;
  std::uint64_t count = 0;

  /// `are_expired` dates them years back.
  [[nodiscard]] splitindex::DocumentBatch batch(bool are_expired = false) const;
};

/// What a search found.
struct Answer {
  std::vector<std::uint64_t> numbers;  ///< Ascending.
  std::uint64_t revision = 0;          ///< Of the `index.json` that it went by.
  bool has_unpublished = false;
};

/// Knows what each client has been told, and fails the test on an answer that contradicts it.
class Oracle {
 public:
  /// Numbers some documents that are about to be sent.
  Numbers issue(std::uint64_t count);
  void record_verdict(Numbers sent, std::optional<ErrorKind> failure);

  /// From now on, retention or a delete may take them away.
  void excuse(Numbers numbers);
  void record_deletion(std::uint64_t number, std::uint64_t revision);
  /// The record of a delete may have been lost with `index.json`.
  void forget_deletions();

  [[nodiscard]] std::vector<std::uint64_t> acknowledged() const;
  [[nodiscard]] std::vector<std::uint64_t> seen() const;
  [[nodiscard]] std::vector<std::uint64_t> published() const;

  /// No document is doubled, refused or deleted, and none is missing that is `due` or was published by that revision.
  void check(const Answer& answer, std::span<const std::uint64_t> due);

  /// For when nothing is under way. All that was ever acknowledged or found is due, and each batch is whole or absent.
  void audit(const Answer& answer);

 private:
  struct Document {
    std::uint64_t first_of_batch = 0;
    bool is_acknowledged = false;
    bool is_refused = false;
    bool is_seen = false;
    bool is_excused = false;
    std::optional<std::uint64_t> published_by = {};
    std::optional<std::uint64_t> deleted_by = {};
  };

  std::span<Document> documents_of(Numbers numbers) {
    return std::span(documents_).subspan(numbers.first, numbers.count);
  }
  [[nodiscard]] std::vector<std::uint64_t> select(const std::function<bool(const Document&)>& is_wanted) const;

  std::vector<Document> documents_;
};

}  // namespace millrace::testing
