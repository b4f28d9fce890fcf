#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "base/clock.hpp"
#include "base/completion.hpp"
#include "base/result.hpp"

namespace millrace::storage {

class ScratchFile;

/// What a read gave, and what it took from the store: nothing, where a cache or another read had the bytes.
struct CostedBytes {
  std::string bytes;
  std::uint64_t requests = 0;
  std::uint64_t requested_bytes = 0;
  bool is_from_cache = false;  ///< If so, it waited for no request, not even another read's.
};

/// An object that never changes, opened for range reads. Thread-safe. A range past its end is `damaged`.
class Object {
 public:
  virtual ~Object() = default;

  /// Fills `into` with the range and gives true, or gives false if that would mean waiting.
  virtual Result<bool> try_read(ByteRange range, char* into) const = 0;

  /// Fills `into` with the range, however long that takes.
  virtual Result<> read(ByteRange range, char* into) const = 0;

  [[nodiscard]] Result<std::string> read_bytes(ByteRange range) const;

  /// Returns at once. `done` runs later, on a thread that it must not keep for long.
  virtual void read_async(ByteRange range, Callback<std::string> done) const = 0;

  /// The same, with its cost, which is one request unless the object knows better.
  virtual void read_costed(ByteRange range, Callback<CostedBytes> done) const;

  /// Whether it is on a local disk, where a read waits little.
  [[nodiscard]] virtual bool is_near() const { return false; }
};

/// Tells one state of an object from another, as an ETag does.
using Version = std::string;

struct VersionedBytes {
  std::string bytes;
  Version version;
};

struct ListedObject {
  std::string key;
  std::uint64_t size = 0;
};

/// A store of objects under keys such as `logs/index.json`. Thread-safe. Every call but `open` may block.
///
/// A put is atomic, and durable once it succeeds. If it fails as `unknown_outcome` it may have taken effect, or may yet
/// do so; after any other failure it has not. A missing object is `not_found`.
class Storage {
 public:
  virtual ~Storage() = default;

  /// Does no I/O, so a missing object shows only when it is read. The object must not outlive the storage.
  virtual std::shared_ptr<const Object> open(const std::string& key) = 0;

  virtual Result<VersionedBytes> get(const std::string& key) = 0;

  virtual Result<> put(const std::string& key, std::string_view bytes) = 0;

  /// Puts a finished file, which must not be written to again.
  virtual Result<> put_file(const std::string& key, const ScratchFile& file) = 0;

  /// Puts only if the object has the expected version or, with none expected, is absent; otherwise fails as
  /// `conflict`. The condition holds between processes.
  virtual Result<Version> put_if(const std::string& key, std::string_view bytes,
                                 const std::optional<Version>& expected) = 0;

  /// The objects whose keys start with the prefix, at any depth, in order of key.
  virtual Result<std::vector<ListedObject>> list(const std::string& prefix) = 0;

  /// The first parts of the keys that have a slash, in order. It may name folders that hold nothing.
  virtual Result<std::vector<std::string>> list_folders() = 0;

  /// Succeeds if the object is absent. A crash may bring the object back.
  virtual Result<> remove(const std::string& key) = 0;

  /// Like `remove` for each key, in as few requests as the store allows. A failure may leave any of them.
  virtual Result<> remove_all(const std::vector<std::string>& keys);

  /// Frees what is left of puts that a crash cut short, if they began at least this long ago.
  virtual Result<> discard_unfinished_puts(Duration age) = 0;
};

/// Refuses a key that could leave the storage's root: each part must be a name that does not start with a dot.
Result<> check_key(std::string_view key);

}  // namespace millrace::storage
