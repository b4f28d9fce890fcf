#pragma once

#include <memory>
#include <string_view>

#include "base/clock.hpp"
#include "base/randomness.hpp"
#include "storage/storage.hpp"

namespace millrace::storage {
namespace aws {
class Session;
}

/// Storage under `s3://BUCKET/PREFIX`. It first tries conditional writes on an object of its own, and refuses a store
/// that does not honour them. The session and the clock must outlive it.
Result<std::unique_ptr<Storage>> open_s3_storage(aws::Session& session, std::string_view uri, const Clock& clock,
                                                 Randomness& randomness);

}  // namespace millrace::storage
