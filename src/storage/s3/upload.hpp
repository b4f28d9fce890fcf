#pragma once

#include <cstdint>
#include <string>

#include "storage/file.hpp"
#include "storage/s3/bucket.hpp"

namespace millrace::storage::s3 {

/// Puts the first `size` bytes of a file. A large one goes in parts, a few at a time.
Result<> upload_file(const Bucket& bucket, const std::string& key, const File& file, std::uint64_t size);

/// Frees the parts of an upload. Succeeds if it is gone already.
Result<> abort_upload(const Bucket& bucket, const std::string& key, const std::string& upload_id);

}  // namespace millrace::storage::s3
