#include "splitindex/match/boolean_matchers.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace millrace::splitindex {
namespace {

class Combination : public Matcher {
 public:
  Combination(Matchers parts, PageLoader& loader) : parts_(std::move(parts)), loader_(loader) {
    std::ranges::stable_partition(parts_, [](const MatcherPointer& part) { return !part->reads_rows(); });
  }

  [[nodiscard]] bool reads_rows() const final { return !parts_.empty() && parts_.back()->reads_rows(); }

  /// Once a page is missing, rows are kept, so that whatever comes next asks for its pages too.
  [[nodiscard]] bool has_missed() const { return loader_.has_missed(); }

 protected:
  /// The rows that a part matches, or none if it lacks a page.
  RowSet matches_of(Matcher& part, std::uint32_t block, RowSet rows) {
    return loader_.carry_on([&] { part.filter(block, rows); }) ? rows : RowSet{};
  }

  Matchers parts_;
  PageLoader& loader_;
};

class AllOf final : public Combination {
 public:
  using Combination::Combination;

  [[nodiscard]] Verdict judge(std::uint32_t block) const override {
    Verdict verdict = Verdict::all;
    for (auto part = parts_.begin(); part != parts_.end() && verdict != Verdict::none; ++part) {
      verdict = std::min(verdict, (*part)->judge(block));
    }
    return verdict;
  }

  void narrow(std::uint32_t block, RowSet& rows) override { narrow_without(nullptr, block, rows); }

  [[nodiscard]] bool is_countable() const override { return counted_part() != nullptr; }

  /// That of one part, less the matches of that part which the others take out.
  std::uint64_t count() override {
    Matcher& counted = *counted_part();
    std::uint64_t total = 0;
    loader_.carry_on([&] { total = counted.count(); });
    for (std::uint32_t block = 0; block < layout().block_count(); ++block) {
      if (others_may_narrow(counted, block)) {
        RowSet rows = RowSet::first(layout().rows_in(block));
        loader_.carry_on([&] { counted.filter(block, rows); });
        total -= rows.count();
        narrow_without(&counted, block, rows);
        total += rows.count();
      }
    }
    return total;
  }

 private:
  [[nodiscard]] const RowLayout& layout() const { return loader_.contents().layout(); }

  void narrow_without(const Matcher* left_out, std::uint32_t block, RowSet& rows) {
    for (auto part = parts_.begin(); part != parts_.end() && !rows.empty(); ++part) {
      if (part->get() != left_out) {
        loader_.carry_on([&] { (*part)->filter(block, rows); });
      }
    }
  }

  [[nodiscard]] bool others_may_narrow(const Matcher& counted, std::uint32_t block) const {
    const auto may_narrow = [&](const auto& part) {
      return part.get() != &counted && part->judge(block) != Verdict::all;
    };
    return std::ranges::any_of(parts_, may_narrow) && counted.judge(block) != Verdict::none;
  }

  /// A countable part that the others leave alone in most blocks, as a time range does that takes in most of a split.
  [[nodiscard]] Matcher* counted_part() const {
    const auto found = std::ranges::find_if(parts_, &Matcher::is_countable);
    if (found == parts_.end() || reads_rows()) {
      return nullptr;
    }
    std::uint32_t to_subtract = 0;
    std::uint32_t to_scan = 0;
    for (std::uint32_t block = 0; block < layout().block_count(); ++block) {
      to_subtract += others_may_narrow(**found, block) ? 1 : 0;
      to_scan += judge(block) == Verdict::some ? 1 : 0;
    }
    return 2 * to_subtract <= to_scan ? found->get() : nullptr;
  }
};

class NoneOf final : public Combination {
 public:
  using Combination::Combination;

  [[nodiscard]] Verdict judge(std::uint32_t block) const override {
    Verdict verdict = Verdict::all;
    for (auto part = parts_.begin(); part != parts_.end() && verdict != Verdict::none; ++part) {
      verdict = std::min(verdict, opposite((*part)->judge(block)));
    }
    return verdict;
  }

  void narrow(std::uint32_t block, RowSet& rows) override {
    for (auto part = parts_.begin(); part != parts_.end() && !rows.empty(); ++part) {
      if ((*part)->judge(block) != Verdict::none) {
        rows.remove(matches_of(**part, block, rows));
      }
    }
  }
};

class AnyOf final : public Matcher {
 public:
  AnyOf(Matchers parts, PageLoader& loader) : none_(std::move(parts), loader) {}

  [[nodiscard]] Verdict judge(std::uint32_t block) const override { return opposite(none_.judge(block)); }
  [[nodiscard]] bool reads_rows() const override { return none_.reads_rows(); }

  void narrow(std::uint32_t block, RowSet& rows) override {
    RowSet unmatched = rows;
    none_.narrow(block, unmatched);
    if (!none_.has_missed()) {
      rows.remove(unmatched);
    }
  }

 private:
  NoneOf none_;
};

class AtLeast final : public Combination {
 public:
  AtLeast(std::uint32_t minimum, Matchers parts, PageLoader& loader)
      : Combination(std::move(parts), loader), minimum_(minimum) {}

  [[nodiscard]] Verdict judge(std::uint32_t block) const override {
    std::uint32_t surely = 0;
    std::uint32_t possibly = 0;
    for (const MatcherPointer& part : parts_) {
      const Verdict verdict = part->judge(block);
      surely += verdict == Verdict::all ? 1 : 0;
      possibly += verdict != Verdict::none ? 1 : 0;
    }
    if (possibly < minimum_) {
      return Verdict::none;
    }
    return surely >= minimum_ ? Verdict::all : Verdict::some;
  }

  void narrow(std::uint32_t block, RowSet& rows) override {
    counts_.assign(max_block_rows, 0);
    RowSet enough;
    for (const MatcherPointer& part : parts_) {
      matches_of(*part, block, rows).for_each([&](std::uint32_t row) {
        if (++counts_[row] == minimum_) {
          enough.add(row);
        }
      });
    }
    if (!has_missed()) {
      rows = enough;
    }
  }

 private:
  std::uint32_t minimum_;
  std::vector<std::uint32_t> counts_;
};

}  // namespace

MatcherPointer all_of(Matchers parts, PageLoader& loader) {
  if (std::ranges::any_of(parts, std::logical_not())) {
    return nullptr;
  }
  return parts.size() == 1 ? std::move(parts.front()) : std::make_unique<AllOf>(std::move(parts), loader);
}

MatcherPointer at_least(std::uint32_t minimum, Matchers parts, PageLoader& loader) {
  std::erase(parts, nullptr);
  if (minimum == 0 || minimum == parts.size()) {
    parts.resize(minimum);
    return all_of(std::move(parts), loader);
  }
  if (minimum > parts.size()) {
    return nullptr;
  }
  if (minimum == 1) {
    return std::make_unique<AnyOf>(std::move(parts), loader);
  }
  return std::make_unique<AtLeast>(minimum, std::move(parts), loader);
}

MatcherPointer none_of(Matchers parts, PageLoader& loader) {
  std::erase(parts, nullptr);
  return std::make_unique<NoneOf>(std::move(parts), loader);
}

}  // namespace millrace::splitindex
