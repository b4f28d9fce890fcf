#include "storage/block_cache.hpp"

#include <algorithm>
#include <utility>

#include "base/checksum.hpp"

namespace millrace::storage {

BlockCache::BlockCache(std::shared_ptr<ScratchFile> file, std::uint64_t capacity_bytes)
    : file_(std::move(file)), place_count_(capacity_bytes / block_bytes) {}

std::vector<ByteRange> BlockCache::pieces_of(ByteRange range) {
  std::vector<ByteRange> pieces;
  for (std::uint64_t offset = range.offset; offset < range.end(); offset = pieces.back().end()) {
    pieces.push_back({offset, std::min(block_bytes - (offset % block_bytes), range.end() - offset)});
  }
  return pieces;
}

void BlockCache::write(const std::string& key, std::uint64_t offset, std::string_view bytes) {
  for (const ByteRange piece : pieces_of({offset, bytes.size()})) {
    if (!has(key, piece)) {
      write_block(key, piece.offset / block_bytes, bytes.substr(piece.offset - offset, piece.size));
    }
  }
}

void BlockCache::forget(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  for (auto object = objects_.find(key); object != objects_.end(); object = objects_.find(key)) {
    drop(object->second.begin()->second);
  }
}

CacheUsage BlockCache::usage() const {
  const std::scoped_lock lock(mutex_);
  return {hits_, misses_, entries_.size() * block_bytes};
}

std::optional<BlockCache::Slot> BlockCache::find(const std::string& key, ByteRange piece) {
  const std::scoped_lock lock(mutex_);
  const auto entry = entry_of(key, piece.offset / block_bytes);
  if (entry == entries_.end() || entry->slot.size < (piece.offset % block_bytes) + piece.size) {
    return std::nullopt;
  }
  entries_.splice(entries_.begin(), entries_, entry);
  return entry->slot;
}

bool BlockCache::fill(const std::string& key, ByteRange range, char* into, bool may_wait) {
  return std::ranges::all_of(pieces_of(range), [&](ByteRange piece) {
    const std::optional<Slot> slot = find(key, piece);
    ++(slot ? hits_ : misses_);
    const ByteRange within{piece.offset % block_bytes, piece.size};
    const bool is_read = slot && read_slot(*slot, within, into + (piece.offset - range.offset), may_wait);
    if (slot && !is_read && may_wait) {
      const std::scoped_lock lock(mutex_);
      drop(entry_of(key, piece.offset / block_bytes));
    }
    return is_read;
  });
}

bool BlockCache::read_slot(const Slot& slot, ByteRange within, char* into, bool may_wait) const {
  const std::uint64_t first = within.offset / sector_bytes * sector_bytes;
  const std::uint64_t end = std::min((within.end() + sector_bytes - 1) / sector_bytes * sector_bytes, slot.size);
  const ByteRange sectors{(slot.place * block_bytes) + first, end - first};
  std::array<char, block_bytes> buffer;
  const File& file = file_->file();
  if (!(may_wait ? file.read(sectors, &buffer[first]).has_value() : file.read_cached(sectors, &buffer[first]))) {
    return false;
  }
  const std::string_view block(buffer.data(), end);
  for (std::uint64_t offset = first; offset < end; offset += sector_bytes) {
    if (static_cast<std::uint32_t>(checksum(block.substr(offset, sector_bytes))) !=
        slot.checksums[offset / sector_bytes]) {
      return false;
    }
  }
  block.copy(into, within.size, within.offset);
  return true;
}

void BlockCache::write_block(const std::string& key, std::uint64_t number, std::string_view bytes) {
  const std::optional<std::uint64_t> place = take_place();
  if (!place) {
    return;
  }
  Slot slot{*place, bytes.size()};
  for (std::uint64_t offset = 0; offset < bytes.size(); offset += sector_bytes) {
    slot.checksums[offset / sector_bytes] = static_cast<std::uint32_t>(checksum(bytes.substr(offset, sector_bytes)));
  }
  const Result<> written = file_->file().write(*place * block_bytes, bytes);

  const std::scoped_lock lock(mutex_);
  if (!written) {
    freed_places_.push_back(*place);
    return;
  }
  drop(entry_of(key, number));
  auto& [kept_key, blocks] = *objects_.try_emplace(key).first;
  entries_.push_front({&kept_key, number, slot});
  blocks[number] = entries_.begin();
}

std::optional<std::uint64_t> BlockCache::take_place() {
  const std::scoped_lock lock(mutex_);
  if (freed_places_.empty() && places_used_ < place_count_) {
    return places_used_++;
  }
  if (freed_places_.empty() && entries_.empty()) {
    return std::nullopt;
  }
  if (freed_places_.empty()) {
    drop(std::prev(entries_.end()));
  }
  const std::uint64_t place = freed_places_.back();
  freed_places_.pop_back();
  return place;
}

BlockCache::Entries::iterator BlockCache::entry_of(const std::string& key, std::uint64_t number) {
  const auto object = objects_.find(key);
  if (object == objects_.end()) {
    return entries_.end();
  }
  const auto block = object->second.find(number);
  return block == object->second.end() ? entries_.end() : block->second;
}

void BlockCache::drop(Entries::iterator entry) {
  if (entry == entries_.end()) {
    return;
  }
  const auto object = objects_.find(*entry->key);
  object->second.erase(entry->number);
  if (object->second.empty()) {
    objects_.erase(object);
  }
  freed_places_.push_back(entry->slot.place);
  entries_.erase(entry);
}

}  // namespace millrace::storage
