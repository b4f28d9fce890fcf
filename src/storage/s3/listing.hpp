#pragma once

#include <string>
#include <vector>

#include "storage/s3/bucket.hpp"

namespace millrace::storage::s3 {

/// Every object whose key starts with the prefix, in order of key.
Result<std::vector<ListedObject>> list_objects(const Bucket& bucket, const std::string& prefix);

/// What the keys have between the prefix and the next slash, in order.
Result<std::vector<std::string>> list_folders(const Bucket& bucket, const std::string& prefix);

struct UnfinishedUpload {
  std::string key;
  std::string id;
  Time began;
};

Result<std::vector<UnfinishedUpload>> list_uploads(const Bucket& bucket, const std::string& prefix);

}  // namespace millrace::storage::s3
