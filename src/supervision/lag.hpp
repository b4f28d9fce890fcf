#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "base/clock.hpp"

namespace millrace::supervision {

/// How far a source is behind on this node.
struct Lag {
  std::uint64_t unpublished_documents = 0;
  Time first_arrival = Time::max();      ///< Of those documents.
  std::optional<std::uint64_t> offsets;  ///< What its readers know to be waiting, if they can tell.
};

/// One stage's part of its source's lag. Thread-safe.
class LagMeter {
 public:
  /// Batches are numbered in ascending order.
  void receive(std::uint64_t batch, std::uint64_t documents, Time arrival);
  void publish_through(std::uint64_t batch);

  void set_offsets(const std::string& partition, std::uint64_t offsets);

  void add_to(Lag& lag) const;

 private:
  struct Batch {
    std::uint64_t number = 0;
    std::uint64_t documents = 0;
    Time arrival;
  };

  mutable std::mutex mutex_;
  std::deque<Batch> unpublished_;
  std::map<std::string, std::uint64_t> offsets_;
};

}  // namespace millrace::supervision
