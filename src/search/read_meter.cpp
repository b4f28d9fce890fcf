#include "search/read_meter.hpp"

#include <mutex>
#include <utility>

namespace millrace::search {

struct ReadMeter::Shared {
  std::mutex mutex;
  ReadTally tally;
};

ReadMeter::ReadMeter() : shared_(std::make_shared<Shared>()) {}

ReadMeter ReadMeter::in(Stage stage) const {
  ReadMeter copy = *this;
  copy.stage_ = stage;
  copy.round_ = 0;
  return copy;
}

ReadMeter ReadMeter::next_round() const {
  ReadMeter copy = *this;
  ++copy.round_;
  return copy;
}

void ReadMeter::add(ReadTally part) const {
  part.*stage_ = std::max(part.*stage_, round_);
  const std::scoped_lock lock(shared_->mutex);
  shared_->tally += part;
}

void ReadMeter::add_as_stage(ReadTally part) const {
  const std::uint64_t rounds = std::exchange(part.search_rounds, 0);
  part.*stage_ = rounds;
  add(part);
}

ReadTally ReadMeter::total() const {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->tally;
}

}  // namespace millrace::search
