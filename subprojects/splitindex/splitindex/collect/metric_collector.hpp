#pragma once

// What all aggregations that give one figure for each owner share.

#include <memory>
#include <vector>

#include "base/bytes.hpp"
#include "splitindex/collect/excerpt.hpp"

namespace millrace::splitindex {

template <class State>
struct MetricPartial final : Partial {
  std::vector<State> by_owner;
};

/// A state can `merge` another, and `add_value` for a document that has none.
template <class State>
class MetricCollector : public Collector {
 public:
  explicit MetricCollector(const CollectorSetup& setup)
      : columns_(setup.split.columns_of(setup.aggregation.field)), missing_(setup.aggregation.missing) {}

  void collect(const Selection& selection) final {
    states().resize(selection.owner_count);
    picker_.for_each(columns_, selection, [&](const Picked& values) { add(values); });
    if (missing_) {
      const Selection lacking = selector_.within(selection, picker_.rows_lacking(columns_, selection));
      for (std::uint32_t item = 0; item < lacking.size; ++item) {
        states()[lacking.owners[item]].add_value(*missing_);
      }
    }
  }

  std::shared_ptr<const Partial> finish() override { return std::move(partial_); }

 protected:
  virtual void add(const Picked& values) = 0;

  std::vector<State>& states() { return partial_->by_owner; }

  Columns columns_;
  ValuePicker picker_;

 private:
  const std::optional<Value>& missing_;
  Selector selector_;
  std::shared_ptr<MetricPartial<State>> partial_ = std::make_shared<MetricPartial<State>>();
};

/// Merges the states of the parts, in order.
template <class State>
State merge_states(Parts parts) {
  State merged;
  for (const Part& part : parts) {
    if (const auto& states = part.as<MetricPartial<State>>().by_owner; part.owner < states.size()) {
      merged.merge(states[part.owner]);
    }
  }
  return merged;
}

/// For this a state can also `write` itself to a string, and `read` that from a `ByteReader`.
template <class State>
Portage metric_portage() {
  const auto condense = [](const Condensation& condensation) {
    std::vector<State> merged(condensation.owner_count);
    for (const auto& [owner, part] : condensation.shares) {
      if (const auto& states = part.template as<MetricPartial<State>>().by_owner; part.owner < states.size()) {
        merged[owner].merge(states[part.owner]);
      }
    }
    Excerpt excerpt;
    for (const State& state : merged) {
      state.write(excerpt.states.emplace_back());
    }
    return excerpt;
  };
  const auto restore = [](Excerpt&& excerpt) -> std::shared_ptr<const Partial> {
    auto partial = std::make_shared<MetricPartial<State>>();
    for (const std::string& bytes : excerpt.states) {
      ByteReader reader(bytes);
      partial->by_owner.emplace_back().read(reader);
    }
    return partial;
  };
  return {condense, restore};
}

}  // namespace millrace::splitindex
