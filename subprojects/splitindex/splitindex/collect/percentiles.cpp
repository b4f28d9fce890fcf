#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "splitindex/collect/metric_collector.hpp"

namespace millrace::splitindex {
namespace {

/// Counts values by their sign, their exponent and the first eight bits of their fraction. So whole numbers up to 512
/// stay exact, and no value moves by more than one part in 256.
class LogHistogram {
 public:
  void add(std::span<const double> values) {
    Page* pages = pages_.data();
    for (const double value : values) {
      const auto bits = std::bit_cast<std::uint64_t>(value);
      if (places_[bits >> 52] == 0) [[unlikely]] {
        page(bits >> 52);
        pages = pages_.data();
      }
      ++pages[places_[bits >> 52] - 1][bits >> 44 & 255];
    }
  }

  void merge(const LogHistogram& other) {
    for (std::size_t head = 0; head < places_.size(); ++head) {
      if (other.places_[head] != 0) {
        std::ranges::transform(page(head), other.pages_[other.places_[head] - 1], page(head).begin(), std::plus());
      }
    }
  }

  void write(std::string& out) const {
    for (std::size_t head = 0; head < places_.size(); ++head) {
      if (places_[head] != 0) {
        put_varint(out, head);
        std::ranges::for_each(pages_[places_[head] - 1], [&](std::uint64_t count) { put_varint(out, count); });
      }
    }
  }

  void read(ByteReader& reader) {
    while (!reader.at_end()) {
      std::ranges::generate(page(reader.varint() % places_.size()), [&] { return reader.varint(); });
    }
  }

  /// The value that has `rank` others before it.
  [[nodiscard]] double value_at(std::uint64_t rank) const {
    constexpr std::uint64_t sign = 2048;
    for (std::uint64_t order = 0; order < places_.size(); ++order) {
      const bool is_negative = order < sign;
      const std::uint64_t head = is_negative ? (2 * sign) - 1 - order : order - sign;
      for (std::uint64_t step = 0; step < 256 && places_[head] != 0; ++step) {
        const std::uint64_t fraction = is_negative ? 255 - step : step;
        const std::uint64_t count = pages_[places_[head] - 1][fraction];
        if (rank < count) {
          return std::bit_cast<double>(head << 52 | fraction << 44);
        }
        rank -= count;
      }
    }
    return 0;
  }

 private:
  using Page = std::array<std::uint64_t, 256>;

  Page& page(std::size_t head) {
    if (places_[head] == 0) [[unlikely]] {
      pages_.emplace_back();
      places_[head] = static_cast<std::uint16_t>(pages_.size());
    }
    return pages_[places_[head] - 1];
  }

  std::array<std::uint16_t, 4096> places_{};  ///< By sign and exponent: one more than the place of the page, or zero.
  std::vector<Page> pages_;
};

class Distribution {
 public:
  void add(std::span<const double> values) {
    count_ += values.size();
    if (count_ <= most_kept) {
      kept_.insert(kept_.end(), values.begin(), values.end());
      return;
    }
    histogram().add(values);
  }

  void add_value(const Value& value) {
    if (const std::optional<double> measure = measure_of(value)) {
      add({&*measure, 1});
    }
  }

  void merge(const Distribution& other) {
    if (other.histogram_) {
      count_ += other.count_;
      histogram().merge(*other.histogram_);
    } else {
      add(other.kept_);
    }
  }

  void write(std::string& out) const {
    put_varint(out, count_);
    std::ranges::for_each(kept_, [&](double value) { put_fixed(out, value); });
    if (histogram_) {
      histogram_->write(out);
    }
  }

  void read(ByteReader& reader) {
    count_ = reader.varint();
    if (count_ > most_kept) {
      histogram().read(reader);
    } else {
      std::generate_n(std::back_inserter(kept_), count_, [&] { return reader.fixed<double>(); });
    }
  }

  std::vector<double> percentiles(std::span<const double> percents) {
    std::vector<double> values;
    std::ranges::sort(kept_);
    for (const double percent : count_ == 0 ? percents.first(0) : percents) {
      const double place = percent / 100 * static_cast<double>(count_ - 1);
      const auto below = static_cast<std::uint64_t>(place);
      values.push_back(histogram_ ? histogram_->value_at(std::llround(place))
                                  : std::lerp(kept_[below], kept_[std::min(below + 1, count_ - 1)], place - below));
    }
    return values;
  }

 private:
  static constexpr std::uint64_t most_kept = 1024;

  LogHistogram& histogram() {
    if (!histogram_) [[unlikely]] {
      histogram_ = std::make_unique<LogHistogram>();
      histogram_->add(std::exchange(kept_, {}));
    }
    return *histogram_;
  }

  std::uint64_t count_ = 0;
  std::vector<double> kept_;
  std::unique_ptr<LogHistogram> histogram_;  ///< In place of the values, once they are too many.
};

class PercentilesCollector final : public MetricCollector<Distribution> {
 public:
  explicit PercentilesCollector(const CollectorSetup& setup) : MetricCollector(setup) {
    picker_.take_strings_as_numbers();
  }

 private:
  void add(const Picked& values) override {
    const std::span<const double> measures = picker_.measures(values);
    const Labels owners = values.items.owners;
    if (owners.each == nullptr) {
      states()[owners.all].add(measures);
      return;
    }
    for (std::size_t item = 0; item < measures.size(); ++item) {
      states()[owners.each[item]].add(measures.subspan(item, 1));
    }
  }
};

}  // namespace

CollectorPointer make_collector(const PercentilesAggregation& /*kind*/, const CollectorSetup& setup) {
  return std::make_unique<PercentilesCollector>(setup);
}

Percentiles reduce(const PercentilesAggregation& kind, const Reduction& reduction) {
  return {merge_states<Distribution>(reduction.parts).percentiles(kind.percents)};
}

Portage portage_of(const PercentilesAggregation& /*kind*/) {
  return metric_portage<Distribution>();
}

}  // namespace millrace::splitindex
