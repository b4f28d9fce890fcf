#pragma once

#include <cstdint>
#include <memory>

#include "search/read_tally.hpp"

namespace millrace::search {

/// Keeps the tally of one search. Copies add to the same tally, from any thread, and each knows which stage and round
/// it is in.
class ReadMeter {
 public:
  using Stage = std::uint64_t ReadTally::*;

  /// Starts a tally, in the stage of `search_rounds`.
  ReadMeter();

  /// A copy for the start of a stage.
  [[nodiscard]] ReadMeter in(Stage stage) const;
  /// A copy for work that has waited once more.
  [[nodiscard]] ReadMeter next_round() const;

  /// Also counts the rounds that this copy has waited.
  void add(ReadTally part) const;

  /// Adds the tally that another node has kept of this stage alone.
  void add_as_stage(ReadTally part) const;

  [[nodiscard]] ReadTally total() const;

 private:
  struct Shared;

  std::shared_ptr<Shared> shared_;
  Stage stage_ = &ReadTally::search_rounds;
  std::uint64_t round_ = 0;
};

}  // namespace millrace::search
