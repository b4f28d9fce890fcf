#include "metastore/checkpoint.hpp"

#include <algorithm>

namespace millrace::metastore {

void append_deltas(std::vector<CheckpointDelta>& deltas, std::span<const CheckpointDelta> more) {
  for (const CheckpointDelta& delta : more) {
    const auto last = std::ranges::find(deltas.rbegin(), deltas.rend(), delta.partition, &CheckpointDelta::partition);
    if (last != deltas.rend() && last->to == delta.from) {
      last->to = delta.to;
    } else {
      deltas.push_back(delta);
    }
  }
}

}  // namespace millrace::metastore
