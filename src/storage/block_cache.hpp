#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/bytes.hpp"
#include "base/cache_usage.hpp"
#include "storage/scratch_file.hpp"

namespace millrace::storage {

/// Blocks of objects that never change, in one local file. The least recently used go first. Thread-safe.
///
/// Every read is checked against checksums in memory. So a failing disk costs only misses, and a block may be
/// overwritten while someone reads it.
class BlockCache {
 public:
  static constexpr std::uint64_t block_bytes = 64 << 10;

  /// The file grows as blocks come, up to the capacity.
  BlockCache(std::shared_ptr<ScratchFile> file, std::uint64_t capacity_bytes);

  /// Cuts a range where blocks begin.
  static std::vector<ByteRange> pieces_of(ByteRange range);

  [[nodiscard]] std::uint64_t capacity_bytes() const { return place_count_ * block_bytes; }

  /// For one of `pieces_of` a range.
  [[nodiscard]] bool has(const std::string& key, ByteRange piece) { return find(key, piece).has_value(); }

  /// Fills `into` with the range and gives true, or gives false if any of it is missing.
  bool read(const std::string& key, ByteRange range, char* into) { return fill(key, range, into, true); }

  /// The same, but also gives false if it would have to wait for the disk.
  bool try_read(const std::string& key, ByteRange range, char* into) { return fill(key, range, into, false); }

  /// The offset must be the start of a block. The last block may be short.
  void write(const std::string& key, std::uint64_t offset, std::string_view bytes);

  void forget(const std::string& key);

  /// It counts the blocks that reads looked for.
  [[nodiscard]] CacheUsage usage() const;

 private:
  static constexpr std::uint64_t sector_bytes = 4 << 10;

  /// A block in the file.
  struct Slot {
    std::uint64_t place = 0;
    std::uint64_t size = 0;
    std::array<std::uint32_t, block_bytes / sector_bytes> checksums{};
  };

  struct Entry {
    const std::string* key = nullptr;  ///< That of `objects_`.
    std::uint64_t number = 0;
    Slot slot;
  };
  using Entries = std::list<Entry>;

  std::optional<Slot> find(const std::string& key, ByteRange piece);
  bool fill(const std::string& key, ByteRange range, char* into, bool may_wait);
  bool read_slot(const Slot& slot, ByteRange within, char* into, bool may_wait) const;
  void write_block(const std::string& key, std::uint64_t number, std::string_view bytes);
  std::optional<std::uint64_t> take_place();

  // These need the lock.
  Entries::iterator entry_of(const std::string& key, std::uint64_t number);
  void drop(Entries::iterator entry);

  const std::shared_ptr<ScratchFile> file_;
  const std::uint64_t place_count_;

  std::atomic<std::uint64_t> hits_ = 0;
  std::atomic<std::uint64_t> misses_ = 0;

  mutable std::mutex mutex_;
  Entries entries_;  ///< The most recently used first.
  std::unordered_map<std::string, std::unordered_map<std::uint64_t, Entries::iterator>> objects_;
  std::vector<std::uint64_t> freed_places_;
  std::uint64_t places_used_ = 0;
};

}  // namespace millrace::storage
