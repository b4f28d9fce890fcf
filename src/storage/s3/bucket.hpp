#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "storage/aws/session.hpp"
#include "storage/storage.hpp"

namespace millrace::storage::s3 {

/// The parts of `s3://bucket/key`. The key is taken as it stands, and may be empty.
struct Location {
  std::string bucket;
  std::string key;
};

Result<Location> parse_location(std::string_view uri);

struct ObjectStatus {
  std::uint64_t size = 0;
  Version version;  ///< The ETag, in its quotes.
};

/// The objects of one bucket, by their whole keys. Thread-safe, and cheap to copy. A missing object is `not_found`, and
/// one that is not at the expected version is a `conflict`.
class Bucket {
 public:
  /// Does no I/O. The session must outlive the bucket. An empty region is that of the session.
  static Result<Bucket> open(aws::Session& session, const std::string& name, const std::string& region = {});

  [[nodiscard]] aws::Session& session() const { return *session_; }

  [[nodiscard]] Result<ObjectStatus> status(const std::string& key) const;
  [[nodiscard]] Result<VersionedBytes> get(const std::string& key) const;

  /// A range past the end is `damaged`.
  [[nodiscard]] Result<std::string> read(const std::string& key, ByteRange range,
                                         const std::optional<Version>& expected = {}) const;
  void read_async(const std::string& key, ByteRange range, const std::optional<Version>& expected,
                  Callback<std::string> done) const;

  [[nodiscard]] Result<> put(const std::string& key, std::string_view bytes) const;
  /// As `Storage::put_if`.
  [[nodiscard]] Result<Version> put_if(const std::string& key, std::string_view bytes,
                                       const std::optional<Version>& expected) const;

  [[nodiscard]] Result<> remove(const std::string& key) const;
  [[nodiscard]] Result<> remove_all(std::span<const std::string> keys) const;

  /// A call to the object, or with no key to the bucket, for the caller to complete.
  [[nodiscard]] aws::Call prepare(std::string method, const std::string& key, aws::Parameters query = {}) const;
  [[nodiscard]] aws::Call prepare_put_if(const std::string& key, std::string_view bytes,
                                         const std::optional<Version>& expected) const;

  /// Passes a 2xx, and makes any other outcome an error such as "cannot read s3://logs/a: 403 AccessDenied".
  [[nodiscard]] Result<aws::Answer> check(std::string_view verb, const std::string& key,
                                          Result<aws::Answer> answer) const;
  /// Like `check`, but fails as `unknown_outcome` whenever the write may have landed.
  [[nodiscard]] Result<aws::Answer> check_write(const std::string& key, Result<aws::Answer> answer) const;

  [[nodiscard]] std::string uri(const std::string& key) const;

 private:
  Bucket(aws::Session& session, std::string name, std::string region, aws::Url root)
      : session_(&session), name_(std::move(name)), region_(std::move(region)), root_(std::move(root)) {}

  [[nodiscard]] Result<Version> version_in(const aws::Answer& answer, const std::string& key) const;

  aws::Session* session_;
  std::string name_;
  std::string region_;
  aws::Url root_;
};

}  // namespace millrace::storage::s3
