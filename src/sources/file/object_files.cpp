#include "sources/file/object_files.hpp"

#include <algorithm>

#include "storage/s3/bucket.hpp"

namespace millrace::sources {
namespace {

using storage::aws::Answer;
using storage::s3::Bucket;

bool is_gone(const Result<Answer>& answer) {
  return answer && (answer->status == 404 || answer->status == 412);
}

Result<> read_range(const Bucket& bucket, const FileVersion& version, ByteRange range, char* into) {
  const std::string& key = version.address.path;
  storage::aws::Call call = bucket.prepare("GET", key);
  call.headers["range"] = fmt::format("bytes={}-{}", range.offset, range.end() - 1);
  call.headers["if-match"] = fmt::format("\"{}\"", version.tag);
  Result<Answer> outcome = bucket.session().call(call);
  // Asking for a version takes a permission of its own, so it is only the last resort.
  if (is_gone(outcome) && !version.version_id.empty()) {
    call.url.query["versionId"] = version.version_id;
    outcome = bucket.session().call(call);
  }
  if (is_gone(outcome)) {
    return outcome->status == 412 ? file_has_changed(version.address)
                                  : fail(ErrorKind::not_found, "there is no object {}", bucket.uri(key));
  }
  const Answer answer = TRY(bucket.check("read", key, std::move(outcome)));
  const std::uint64_t start = answer.status == 206 ? 0 : range.offset;
  if (answer.body.size() < start + range.size) {
    return fail(ErrorKind::invalid_argument, "{} is shorter than {} bytes", bucket.uri(key), version.size);
  }
  answer.body.copy(into, range.size, start);
  return {};
}

}  // namespace

Result<FileVersion> ObjectFiles::look_up(const FileAddress& address) {
  storage::s3::ObjectStatus status = TRY(TRY(Bucket::open(session_, address.bucket)).status(address.path));
  std::erase(status.version, '"');
  return FileVersion{address, status.size, std::move(status.version)};
}

Result<ReadRange> ObjectFiles::open(const FileVersion& version) {
  const Bucket bucket = TRY(Bucket::open(session_, version.address.bucket));
  return std::bind_front(read_range, bucket, version);
}

}  // namespace millrace::sources
