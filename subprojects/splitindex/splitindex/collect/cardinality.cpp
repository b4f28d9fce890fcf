#include <absl/container/flat_hash_set.h>

#include <cmath>
#include <optional>
#include <ranges>
#include <utility>

#include "base/checksum.hpp"
#include "splitindex/codec/hyperloglog.hpp"
#include "splitindex/collect/metric_collector.hpp"
#include "splitindex/collect/value_bytes.hpp"
#include "splitindex/file/entry_hashes.hpp"

namespace millrace::splitindex {
namespace {

class DistinctHashes {
 public:
  void add(std::uint64_t hash) {
    if (sketch_) {
      sketch_->add(hash);
    } else if (kept_.insert(hash).second && kept_.size() > most_kept) {
      start_sketch();
    }
  }

  /// Spares the exact set where so many distinct hashes are sure to overflow it.
  void expect_distinct(std::size_t count) {
    if (count > most_kept) {
      start_sketch();
    }
  }

  void add_marked(std::span<const std::uint64_t> hashes, std::span<const std::uint8_t> marks) {
    for (const auto [hash, mark] : std::views::zip(hashes, marks)) {
      if (mark != 0) {
        add(hash);
      }
    }
  }

  void add_value(const Value& value) {
    std::string buffer;
    add(checksum(bytes_of(view_of(value), buffer)));
  }

  void merge(const DistinctHashes& other) {
    if (other.sketch_) {
      start_sketch();
      sketch_->merge(*other.sketch_);
    }
    for (const std::uint64_t hash : other.kept_) {
      add(hash);
    }
  }

  void write(std::string& out) const {
    put_sized(out, sketch_ ? std::string(sketch_->registers.begin(), sketch_->registers.end()) : "");
    for (const std::uint64_t hash : kept_) {
      put_fixed(out, hash);
    }
  }

  void read(ByteReader& reader) {
    if (const std::string_view registers = reader.sized(); !registers.empty()) {
      start_sketch();
      std::ranges::copy(registers.substr(0, sketch_->registers.size()), sketch_->registers.begin());
    }
    while (!reader.at_end()) {
      add(reader.fixed<std::uint64_t>());
    }
  }

  [[nodiscard]] std::uint64_t count() const { return sketch_ ? std::llround(sketch_->estimate()) : kept_.size(); }

 private:
  static constexpr std::size_t most_kept = 3000;

  void start_sketch() {
    if (!sketch_) {
      sketch_ = std::make_unique<HyperLogLog<14>>();
      for (const std::uint64_t hash : std::exchange(kept_, {})) {
        sketch_->add(hash);
      }
    }
  }

  absl::flat_hash_set<std::uint64_t> kept_;
  std::unique_ptr<HyperLogLog<14>> sketch_;  ///< In place of the hashes, once they are too many.
};

class CardinalityCollector final : public MetricCollector<DistinctHashes> {
 public:
  explicit CardinalityCollector(const CollectorSetup& setup)
      : MetricCollector(setup), has_one_owner_(setup.has_one_owner) {
    if (const auto found = std::ranges::find_if(columns_, &ColumnReader::has_whole_strings); found != columns_.end()) {
      by_ordinal_ = *found;
      hashes_.emplace(*by_ordinal_);
      by_ordinal_->dictionary().wish_if_small();
    }
  }

  void collect_counts(std::span<const std::uint32_t> counts) override {
    states().resize(1);
    seen_.resize(counts.size());
    std::ranges::transform(counts, seen_.begin(), [](std::uint32_t count) { return count > 0 ? 1 : 0; });
  }

  std::shared_ptr<const Partial> finish() override {
    if (!seen_.empty() && !by_ordinal_->loader().carry_on([this] { add_seen(states().front()); })) {
      wish_seen();
    }
    return MetricCollector::finish();
  }

 private:
  /// The first ordinal from this one on that was seen, or else the dictionary's size.
  [[nodiscard]] std::uint32_t next_seen(std::size_t ordinal) const {
    return std::find(seen_.begin() + ordinal, seen_.end(), 1) - seen_.begin();
  }

  void add_seen(DistinctHashes& distinct) {
    distinct.expect_distinct(std::ranges::count(seen_, 1));
    for (std::uint32_t first = next_seen(0); first < seen_.size();) {
      const std::span<const std::uint64_t> hashes = hashes_->from(first);
      distinct.add_marked(hashes, std::span(seen_).subspan(first));
      first = next_seen(first + hashes.size());
    }
  }

  void wish_seen() {
    for (std::uint32_t ordinal = next_seen(0); ordinal < seen_.size(); ordinal = next_seen(ordinal + 1)) {
      by_ordinal_->dictionary().wish(ordinal);
    }
  }

  void add(const Picked& values) override {
    const Labels owners = values.items.owners;
    if (&values.column != by_ordinal_) {
      for (std::uint32_t item = 0; item < values.size(); ++item) {
        states()[owners[item]].add(
            checksum(bytes_of(values.column.value(values.entry, values.index_at(item)), buffer_)));
      }
      return;
    }
    const std::span<const std::uint32_t> ordinals = picker_.codes(values);
    if (has_one_owner_) {
      seen_.resize(by_ordinal_->dictionary().size());
      std::uint8_t* seen = seen_.data();
      for (const std::uint32_t ordinal : ordinals) {
        seen[ordinal] = 1;
      }
      return;
    }
    const bool had_pages = by_ordinal_->loader().carry_on([&] {
      for (std::size_t item = 0; item < ordinals.size(); ++item) {
        states()[owners[item]].add(hashes_->from(ordinals[item]).front());
      }
    });
    if (!had_pages) {
      const auto [least, greatest] = std::ranges::minmax(ordinals);
      by_ordinal_->dictionary().wish({least, greatest + 1});
    }
  }

  bool has_one_owner_;
  ColumnReader* by_ordinal_ = nullptr;
  std::optional<EntryHashes> hashes_;  ///< Of that column.
  std::vector<std::uint8_t> seen_;
  std::string buffer_;
};

}  // namespace

CollectorPointer make_collector(const CardinalityAggregation& /*kind*/, const CollectorSetup& setup) {
  return std::make_unique<CardinalityCollector>(setup);
}

Count reduce(const CardinalityAggregation& /*kind*/, const Reduction& reduction) {
  return {merge_states<DistinctHashes>(reduction.parts).count()};
}

Portage portage_of(const CardinalityAggregation& /*kind*/) {
  return metric_portage<DistinctHashes>();
}

}  // namespace millrace::splitindex
