#include "splitindex/rank/scorer.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "splitindex/match/compile.hpp"
#include "splitindex/rank/sort_field.hpp"

namespace millrace::splitindex {
namespace {

class ConstantScorer final : public Scorer {
 public:
  explicit ConstantScorer(float value) : value_(value) {}

  void score(std::uint32_t /*block*/, const RowSet& rows, float* by_row) override {
    rows.for_each([&](std::uint32_t row) { by_row[row] = value_; });
  }

  [[nodiscard]] float ceiling(std::uint32_t /*block*/) const override { return value_; }

 private:
  float value_;
};

class BooleanScorer final : public Scorer {
 public:
  BooleanScorer(const Boolean& query, float boost, SplitReader& split)
      : tie_breaker_(query.tie_breaker), boost_(boost) {
    for (const Query& clause : query.must) {
      clauses_.push_back({make_scorer(clause, split), nullptr});
    }
    for (const Query& clause : query.should) {
      if (MatcherPointer matcher = compile(clause, split)) {
        clauses_.push_back({make_scorer(clause, split), std::move(matcher)});
      }
    }
  }

  void score(std::uint32_t block, const RowSet& rows, float* by_row) override {
    Tally* tallies = tallies_.with_room(max_block_rows);
    rows.for_each([&](std::uint32_t row) { tallies[row] = {}; });
    for (const auto& [scorer, matcher] : clauses_) {
      RowSet matches = rows;
      if (matcher) {
        matcher->filter(block, matches);
      }
      scorer->score(block, matches, by_row);
      matches.for_each([&](std::uint32_t row) { tallies[row].add(by_row[row]); });
    }
    rows.for_each([&](std::uint32_t row) { by_row[row] = score_of(tallies[row]); });
  }

  [[nodiscard]] float ceiling(std::uint32_t block) const override {
    Tally tally;
    for (const auto& [scorer, matcher] : clauses_) {
      if (!matcher || matcher->judge(block) != Verdict::none) {
        tally.add(scorer->ceiling(block));
      }
    }
    return score_of(tally);
  }

 private:
  struct Clause {
    std::unique_ptr<Scorer> scorer;
    MatcherPointer matcher;  ///< Null if it must match.
  };

  struct Tally {
    void add(float score) {
      sum += score;
      best = std::max(best, score);
    }

    float sum = 0;
    float best = 0;
  };

  /// It never falls as either part of the tally rises, so that `ceiling` holds even in the last bit.
  [[nodiscard]] float score_of(Tally tally) const {
    return boost_ * ((tally.best * (1 - tie_breaker_)) + (tally.sum * tie_breaker_));
  }

  std::vector<Clause> clauses_;
  float tie_breaker_;
  float boost_;
  Scratch<Tally> tallies_;
};

class ScoreField final : public SortField {
 public:
  ScoreField(const SortKey& key, std::unique_ptr<Scorer> scorer)
      : descending_(key.descending), scorer_(std::move(scorer)) {}

  [[nodiscard]] bool is_exact() const override { return true; }

  [[nodiscard]] RankRange ranks_in(std::uint32_t block) const override {
    const auto [best, worst] = std::minmax({rank_of(0), rank_of(scorer_->ceiling(block))});
    return {best, worst};
  }

  RankPlace place_of(const std::optional<Value>& value) override {
    const Number* score = value ? std::get_if<Number>(&*value) : nullptr;
    return score != nullptr ? RankPlace{rank_of(static_cast<float>(*score))} : RankPlace{greatest_key};
  }

  void rank(const Selection& selection, Rank* ranks) override {
    const float* scores = scores_of(selection.block, rows_of(selection));
    for (std::uint32_t item = 0; item < selection.size; ++item) {
      ranks[item] = rank_of(scores[selection.row_at(item)]);
    }
  }

  std::optional<Value> value_of(std::uint32_t block, Row row) override {
    if (block != scored_block_ || !scored_rows_.has(row)) {
      RowSet alone;
      alone.add(row);
      scores_of(block, alone);
    }
    return Number(scores_.with_room(max_block_rows)[row]);
  }

  void wish(std::uint32_t /*block*/) override {}

 private:
  [[nodiscard]] Rank rank_of(float score) const { return descending_ ? ~key_of_double(score) : key_of_double(score); }

  const float* scores_of(std::uint32_t block, const RowSet& rows) {
    float* scores = scores_.with_room(max_block_rows);
    scored_rows_ = {};
    scorer_->score(block, rows, scores);
    scored_block_ = block;
    scored_rows_ = rows;
    return scores;
  }

  bool descending_;
  std::unique_ptr<Scorer> scorer_;
  Scratch<float> scores_;
  std::uint32_t scored_block_ = 0;
  RowSet scored_rows_;
};

}  // namespace

std::unique_ptr<Scorer> make_scorer(const Query& query, SplitReader& split) {
  if (const auto* boolean = std::get_if<Boolean>(&query.node)) {
    return std::make_unique<BooleanScorer>(*boolean, query.boost, split);
  }
  if (const auto* phrase = std::get_if<Phrase>(&query.node); phrase != nullptr && !phrase->words.empty()) {
    return make_phrase_scorer(*phrase, query.boost, split);
  }
  return std::make_unique<ConstantScorer>(query.boost);
}

std::unique_ptr<SortField> make_score_field(const SortKey& key, const Query& query, SplitReader& split) {
  return std::make_unique<ScoreField>(key, make_scorer(query, split));
}

}  // namespace millrace::splitindex
