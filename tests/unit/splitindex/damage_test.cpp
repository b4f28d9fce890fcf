#include <doctest/doctest.h>

#include <array>

#include "support/model/expectation.hpp"
#include "support/model/random_documents.hpp"
#include "support/model/random_searches.hpp"
#include "support/stored_splits.hpp"

namespace millrace::testing {
namespace {

/// A sound split, and searches to put to damaged copies of it.
class Trial {
 public:
  Trial(Dice& dice, std::size_t document_count)
      : dice_(dice),
        documents_(model::random_documents(dice, document_count)),
        sound_(store_documents(dice, documents_, 1).front()),
        specs_(1) {
    specs_.front().hit_count = 50;
    while (specs_.size() < 4) {
      specs_.push_back(model::random_search(dice, documents_));
    }
    for (const splitindex::SearchSpec& spec : specs_) {
      expectations_.emplace_back(spec, documents_);
    }
  }

  [[nodiscard]] std::size_t size() const { return sound_.bytes->size(); }
  [[nodiscard]] std::size_t errors() const { return errors_; }

  [[nodiscard]] StoredSplit flipped_at(std::size_t offset) const {
    std::string bytes = *sound_.bytes;
    bytes[offset] = static_cast<char>(bytes[offset] ^ (dice_.one_in(2) ? 0xFF : 1 << dice_.below(8)));
    return {std::make_shared<std::string>(std::move(bytes)), sound_.summary};
  }

  [[nodiscard]] StoredSplit cut_at(std::size_t offset) const {
    return {std::make_shared<std::string>(*sound_.bytes, 0, offset), sound_.summary};
  }

  void require_error_or_right_answers(const StoredSplit& split) {
    for (std::size_t turn = 0; turn < specs_.size(); ++turn) {
      const auto answer = search(std::array{StoredIndex{split}}, specs_[turn], {.remote = dice_.one_in(2)});
      if (!counts_as_damage(answer)) {
        expectations_[turn].require_met_by(answer);
      }
    }
  }

  /// A merge must not put a fresh checksum on wrong bytes.
  void require_error_or_sound_merge(const StoredSplit& split) {
    const auto merged = merge(std::array{split});
    if (counts_as_damage(merged)) {
      return;
    }
    REQUIRE_MESSAGE(merged.has_value(), merged.error().message);
    require_error_or_right_answers(*merged);
  }

 private:
  template <class T>
  bool counts_as_damage(const Result<T>& result) {
    const bool damaged = !result && result.error().kind == ErrorKind::damaged;
    errors_ += damaged ? 1 : 0;
    return damaged;
  }

  Dice& dice_;
  std::vector<model::Document> documents_;
  StoredSplit sound_;
  std::vector<splitindex::SearchSpec> specs_;
  std::vector<model::Expectation> expectations_;
  std::size_t errors_ = 0;
};

TEST_CASE("any flipped byte of a split gives an error or the right answer") {
  for_each_seed(3, [](Dice& dice) {
    Trial trial(dice, 30);
    for (std::size_t offset = 0; offset < trial.size(); ++offset) {
      CAPTURE(offset);
      trial.require_error_or_right_answers(trial.flipped_at(offset));
    }
    CHECK(trial.errors() > 0);
  });
}

TEST_CASE("a split cut short anywhere gives an error or the right answer") {
  for_each_seed(3, [](Dice& dice) {
    Trial trial(dice, 30);
    for (std::size_t offset = 0; offset < trial.size(); ++offset) {
      CAPTURE(offset);
      trial.require_error_or_right_answers(trial.cut_at(offset));
    }
    CHECK(trial.errors() >= trial.size());
  });
}

TEST_CASE("damage to a split of many blocks never reaches an answer, even through a merge") {
  for_each_seed(2, [](Dice& dice) {
    Trial trial(dice, 10'000);
    for (int turn = 0; turn < 30; ++turn) {
      const std::size_t offset = dice.below(trial.size());
      CAPTURE(offset);
      const StoredSplit damaged = trial.flipped_at(offset);
      trial.require_error_or_right_answers(damaged);
      trial.require_error_or_sound_merge(damaged);
    }
    CHECK(trial.errors() > 0);
  });
}

}  // namespace
}  // namespace millrace::testing
