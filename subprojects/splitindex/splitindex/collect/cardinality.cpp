#include <absl/container/flat_hash_set.h>

#include <cmath>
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

  /// Adds those of some distinct hashes that are marked with a one, and spares the exact set if it is sure to overflow.
  void add_distinct(std::span<const std::uint64_t> hashes, std::span<const std::uint8_t> marks) {
    if (std::cmp_greater(std::ranges::count(marks, 1), most_kept)) {
      start_sketch();
    }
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
      hashes_ = load_entry_hashes(*by_ordinal_);
    }
  }

  void collect_counts(std::span<const std::uint32_t> counts) override {
    states().resize(1);
    seen_.resize(counts.size());
    std::ranges::transform(counts, seen_.begin(), [](std::uint32_t count) { return count > 0 ? 1 : 0; });
  }

  std::shared_ptr<const Partial> finish() override {
    if (!seen_.empty()) {
      states().front().add_distinct(*hashes_, seen_);
    }
    return MetricCollector::finish();
  }

 private:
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
    for (std::size_t item = 0; item < ordinals.size(); ++item) {
      states()[owners[item]].add((*hashes_)[ordinals[item]]);
    }
  }

  bool has_one_owner_;
  ColumnReader* by_ordinal_ = nullptr;
  std::shared_ptr<const EntryHashes> hashes_;  ///< Of that column.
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
