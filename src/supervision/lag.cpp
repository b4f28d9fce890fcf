#include "supervision/lag.hpp"

#include <algorithm>

namespace millrace::supervision {

void LagMeter::receive(std::uint64_t batch, std::uint64_t documents, Time arrival) {
  if (documents > 0) {
    const std::scoped_lock lock(mutex_);
    unpublished_.push_back({batch, documents, arrival});
  }
}

void LagMeter::publish_through(std::uint64_t batch) {
  const std::scoped_lock lock(mutex_);
  while (!unpublished_.empty() && unpublished_.front().number <= batch) {
    unpublished_.pop_front();
  }
}

void LagMeter::set_offsets(const std::string& partition, std::uint64_t offsets) {
  const std::scoped_lock lock(mutex_);
  offsets_[partition] = offsets;
}

void LagMeter::add_to(Lag& lag) const {
  const std::scoped_lock lock(mutex_);
  for (const Batch& batch : unpublished_) {
    lag.unpublished_documents += batch.documents;
    lag.first_arrival = std::min(lag.first_arrival, batch.arrival);
  }
  for (const auto& [partition, offsets] : offsets_) {
    lag.offsets = lag.offsets.value_or(0) + offsets;
  }
}

}  // namespace millrace::supervision
