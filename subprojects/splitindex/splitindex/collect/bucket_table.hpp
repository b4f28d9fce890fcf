#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/collect/selection.hpp"
#include "splitindex/document/interner.hpp"
#include "splitindex/file/dictionary_reader.hpp"

namespace millrace::splitindex {

/// How many buckets one aggregation may collect in one slice of a split, beside those of a dictionary.
inline constexpr std::uint32_t max_collected_buckets = 1 << 23;

/// Numbers the keys of buckets: the entries of a dictionary by their ordinals, then other values as they come.
class BucketKeys {
 public:
  /// Before any value is numbered.
  void start_with(Dictionary dictionary) { dictionary_ = std::move(dictionary); }

  std::uint32_t number_of(const ValueView& value);

  [[nodiscard]] std::uint32_t size() const { return dictionary_.size() + others_.texts().size(); }
  /// These two deal in what `bytes_of` gives.
  [[nodiscard]] std::string_view at(std::uint32_t key) const;
  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view bytes) const;

 private:
  Dictionary dictionary_;
  Interner others_;
  std::string buffer_;
};

/// Gives each pair of an owner and a key a bucket, and counts its rows.
class BucketTable {
 public:
  /// With one owner, a key is its own bucket.
  explicit BucketTable(bool has_one_owner) : has_one_owner_(has_one_owner) {}

  /// Counts the items. If their buckets are wanted, it gives them, valid until the next call.
  Labels add(const Selection& items, Labels keys, std::uint32_t key_count, bool wants_buckets);

  /// If it has one owner, in place of all items.
  void set_counts(std::span<const std::uint32_t> by_key) { counts_.assign(by_key.begin(), by_key.end()); }

  /// Unless it has one owner. Buckets are numbered as they come.
  std::uint32_t add_to_bucket(std::uint32_t owner, std::uint32_t key, std::uint32_t count);

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(counts_.size()); }

  /// Ends the adding, and allows what follows.
  void seal();

  [[nodiscard]] std::uint32_t count_of(std::uint32_t bucket) const { return counts_[bucket]; }
  [[nodiscard]] std::optional<std::uint32_t> find(std::uint32_t owner, std::uint32_t key) const;

  /// Calls `visit` with the key and the count of each bucket of an owner that has at least so many rows, and one.
  template <class Visit>
  void for_each(std::uint32_t owner, std::uint64_t least_count, Visit visit) const {
    least_count = std::max<std::uint64_t>(least_count, 1);
    const std::span<const std::uint32_t> by_key = std::span(counts_).first(has_one_owner_ ? counts_.size() : 0);
    for (std::uint32_t key = 0; key < by_key.size(); ++key) {
      if (by_key[key] >= least_count) {
        visit(key, by_key[key]);
      }
    }
    for (const Entry& entry : entries_of(owner)) {
      if (counts_[entry.bucket] >= least_count) {
        visit(entry.key, counts_[entry.bucket]);
      }
    }
  }

  /// At least the number of an owner's buckets.
  [[nodiscard]] std::size_t size_of(std::uint32_t owner) const {
    return has_one_owner_ ? counts_.size() : entries_of(owner).size();
  }

  /// The sum of the counts of an owner's buckets.
  [[nodiscard]] std::uint64_t total_of(std::uint32_t owner) const;

 private:
  struct Entry {
    std::uint32_t owner = 0;
    std::uint32_t key = 0;
    std::uint32_t bucket = 0;

    auto operator<=>(const Entry&) const = default;
  };

  /// What only the adding needs.
  struct Workspace {
    absl::flat_hash_map<std::uint64_t, std::uint32_t> buckets;
    Scratch<std::uint32_t> filled;
    Scratch<std::uint32_t> cells;
    Scratch<std::uint32_t> item_buckets;
    std::vector<std::uint32_t> grid;
  };

  /// A row for each owner and a column for each key.
  struct Grid {
    std::uint32_t least_owner = 0;
    std::uint32_t least_key = 0;
    std::uint32_t width = 0;
    std::uint32_t cell_count = 0;
  };

  Labels add_by_cell(std::span<const std::uint32_t> cells, Grid shape, bool wants_buckets);
  std::span<const std::uint32_t> spread(Labels labels, std::uint32_t size);
  [[nodiscard]] std::span<const Entry> entries_of(std::uint32_t owner) const;

  bool has_one_owner_;
  std::vector<std::uint32_t> counts_;  ///< By bucket.
  std::vector<Entry> entries_;         ///< Unless it has one owner. Sorted once it is sealed.
  Workspace work_;
};

}  // namespace millrace::splitindex
