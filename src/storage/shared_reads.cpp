#include "storage/shared_reads.hpp"

#include <algorithm>
#include <optional>

#include "base/join.hpp"

namespace millrace::storage {
namespace {

constexpr std::uint64_t block_bytes = BlockCache::block_bytes;

/// When this much waits for the disk, further blocks are not kept.
constexpr std::uint64_t most_unwritten_bytes = 64 << 20;

CostedBytes concatenate(std::vector<CostedBytes> parts) {
  CostedBytes whole{.bytes = {}, .is_from_cache = true};
  for (CostedBytes& part : parts) {
    whole.bytes = whole.bytes.empty() ? std::move(part.bytes) : std::move(whole.bytes) + part.bytes;
    whole.requests += part.requests;
    whole.requested_bytes += part.requested_bytes;
    whole.is_from_cache = whole.is_from_cache && part.is_from_cache;
  }
  return whole;
}

}  // namespace

/// One request to the store, and the reads that wait for it.
class SharedReads::Request {
 public:
  explicit Request(std::uint64_t offset) : range{offset, 0} {}

  /// Gives `done` a part, at once if the bytes have come. The read that sends the request bears its cost.
  void await(ByteRange part, bool bears_cost, Callback<CostedBytes> done) {
    if (const std::scoped_lock lock(mutex_); !outcome_) {
      const CostedBytes cost{{}, bears_cost ? 1U : 0U, bears_cost ? range.size : 0};
      waiting_.emplace_back([this, part, cost, done = std::move(done)] { done(cut(part, cost)); });
      return;
    }
    done(cut(part, {.bytes = {}, .is_from_cache = true}));
  }

  void finish(Result<std::string> outcome) {
    std::unique_lock lock(mutex_);
    outcome_ = std::move(outcome);
    const std::vector<std::function<void()>> waiting = std::exchange(waiting_, {});
    lock.unlock();
    for (const auto& serve : waiting) {
      serve();
    }
  }

  /// Once it has finished well.
  [[nodiscard]] const std::string& bytes() const { return outcome_->value(); }

  ByteRange range;  ///< Fixed before any other read can find it.

 private:
  [[nodiscard]] Result<CostedBytes> cut(ByteRange part, CostedBytes cost) const {
    return outcome_->transform([&](const std::string& all) {
      cost.bytes = all.substr(part.offset - range.offset, part.size);
      return std::move(cost);
    });
  }

  std::mutex mutex_;
  std::optional<Result<std::string>> outcome_;
  std::vector<std::function<void()>> waiting_;
};

void SharedReads::read(const std::string& key, const std::shared_ptr<const Object>& object, std::uint64_t known_size,
                       ByteRange range, Callback<CostedBytes> done) {
  const std::vector<Part> parts = plan(key, std::max(known_size, range.end()), range);
  const Join<CostedBytes> all(parts.size(), [done = std::move(done)](std::vector<Result<CostedBytes>> outcomes) {
    done(all_values(std::move(outcomes)).transform(concatenate));
  });
  for (std::size_t place = 0; const Part& part : parts) {
    if (!part.request) {
      read_from_cache(key, object, part.range, all.place(place++));
      continue;
    }
    part.request->await(part.range, part.is_own, all.place(place++));
    if (part.is_own) {
      send(key, *object, part.request);
    }
  }
}

std::vector<SharedReads::Part> SharedReads::plan(const std::string& key, std::uint64_t known_size, ByteRange range) {
  std::vector<Part> parts;
  const std::scoped_lock lock(mutex_);
  for (const ByteRange piece : BlockCache::pieces_of(range)) {
    const std::uint64_t number = piece.offset / block_bytes;
    Part part{piece, nullptr};
    if (const auto other = requests_.find({key, number});
        other != requests_.end() && other->second->range.end() >= piece.end()) {
      part.request = other->second;
    } else if (!blocks_.has(key, piece)) {
      const bool goes_on = !parts.empty() && parts.back().is_own;
      part = {piece, goes_on ? parts.back().request : std::make_shared<Request>(number * block_bytes), true};
      ByteRange& asked = part.request->range;
      asked.size = std::min((number + 1) * block_bytes, known_size) - asked.offset;
      requests_[{key, number}] = part.request;
    }
    if (!parts.empty() && parts.back().request == part.request) {
      parts.back().range.size += piece.size;
    } else {
      parts.push_back(std::move(part));
    }
  }
  return parts;
}

void SharedReads::read_from_cache(const std::string& key, std::shared_ptr<const Object> object, ByteRange range,
                                  Callback<CostedBytes> done) {
  io_.post([this, key, object = std::move(object), range, done = std::move(done)] {
    std::string bytes(range.size, '\0');
    if (blocks_.read(key, range, bytes.data())) {
      done(CostedBytes{.bytes = std::move(bytes), .is_from_cache = true});
    } else {
      object->read_costed(range, done);
    }
  });
}

void SharedReads::send(const std::string& key, const Object& object, const std::shared_ptr<Request>& request) {
  object.read_async(request->range, [this, key, request](Result<std::string> outcome) {
    if (!outcome || unwritten_bytes_ > most_unwritten_bytes) {
      retire(key, request);
      request->finish(std::move(outcome));
      return;
    }
    unwritten_bytes_ += request->range.size;
    request->finish(std::move(outcome));
    io_.post([this, key, request] {
      blocks_.write(key, request->range.offset, request->bytes());
      retire(key, request);
      unwritten_bytes_ -= request->range.size;
    });
  });
}

void SharedReads::retire(const std::string& key, const std::shared_ptr<Request>& request) {
  const std::scoped_lock lock(mutex_);
  auto entry = requests_.lower_bound({key, request->range.offset / block_bytes});
  const auto end = requests_.upper_bound({key, (request->range.end() - 1) / block_bytes});
  while (entry != end) {
    entry = entry->second == request ? requests_.erase(entry) : std::next(entry);
  }
}

}  // namespace millrace::storage
