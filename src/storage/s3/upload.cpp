#include "storage/s3/upload.hpp"

#include <algorithm>
#include <deque>

#include "storage/aws/awaited.hpp"
#include "storage/s3/xml.hpp"

namespace millrace::storage::s3 {
namespace {

constexpr std::uint64_t usual_part_size = std::uint64_t{8} << 20;
constexpr std::uint64_t max_parts = 10'000;
constexpr std::size_t parts_in_flight = 4;
constexpr Duration assembly_patience = std::chrono::minutes(2);

Result<std::string> read_range(const File& file, ByteRange range) {
  std::string bytes(range.size, '\0');
  TRY(file.read(range, bytes.data()));
  return bytes;
}

/// A part on its way.
struct Part {
  Part(aws::Session& session, aws::Call call, std::string contents)
      : bytes(std::move(contents)), answer([&](auto done) {
          call.body = bytes;
          session.call_async(std::move(call), std::move(done));
        }) {}

  std::string bytes;
  aws::Awaited<aws::Answer> answer;
};

struct Upload {
  const Bucket& bucket;
  const std::string& key;
  std::string id{};

  /// No object appears before the last step, so until then no outcome is unknown.
  [[nodiscard]] Result<aws::Answer> check_step(Result<aws::Answer> answer) const {
    if (!answer && answer.error().kind == ErrorKind::unknown_outcome) {
      answer.error().kind = ErrorKind::unavailable;
    }
    return bucket.check("upload", key, std::move(answer));
  }

  Result<> begin() {
    const aws::Answer answer = TRY(check_step(bucket.session().call(bucket.prepare("POST", key, {{"uploads", ""}}))));
    pugi::xml_document document;
    id = TRY(parse_xml(document, answer.body, "InitiateMultipartUploadResult")).child_value("UploadId");
    return {};
  }

  /// Gives the ETags in the order of the parts, whichever arrives first.
  [[nodiscard]] Result<std::vector<std::string>> send_parts(const File& file, std::uint64_t size) const {
    const std::uint64_t part_size = std::max(usual_part_size, size / max_parts + 1);
    std::vector<std::string> tags;
    std::deque<Part> flying;
    for (std::uint64_t offset = 0; offset < size || !flying.empty();) {
      if (offset < size && flying.size() < parts_in_flight) {
        const aws::Parameters query{{"partNumber", std::to_string(offset / part_size + 1)}, {"uploadId", id}};
        std::string bytes = TRY(read_range(file, {offset, std::min(part_size, size - offset)}));
        flying.emplace_back(bucket.session(), bucket.prepare("PUT", key, query), std::move(bytes));
        offset += part_size;
      } else {
        tags.push_back(TRY(check_step(flying.front().answer.get())).header("etag"));
        flying.pop_front();
      }
    }
    return tags;
  }

  [[nodiscard]] Result<> complete(const std::vector<std::string>& tags) const {
    pugi::xml_document document;
    pugi::xml_node parts = document.append_child("CompleteMultipartUpload");
    for (std::size_t number = 1; const std::string& tag : tags) {
      pugi::xml_node part = parts.append_child("Part");
      part.append_child("PartNumber").text() = number++;
      part.append_child("ETag").text() = tag.c_str();
    }
    const std::string body = to_text(document);
    aws::Call call = bucket.prepare("POST", key, {{"uploadId", id}});
    call.body = body;
    call.patience = assembly_patience;
    call.may_fail_after_200 = true;
    const aws::Answer answer = TRY(bucket.check_write(key, bucket.session().call(std::move(call))));
    if (const auto result = parse_xml(document, answer.body, "CompleteMultipartUploadResult"); !result) {
      return fail(ErrorKind::unknown_outcome, "cannot write {}: {}", bucket.uri(key), result.error().message);
    }
    return {};
  }
};

}  // namespace

Result<> upload_file(const Bucket& bucket, const std::string& key, const File& file, std::uint64_t size) {
  if (size <= usual_part_size) {
    return bucket.put(key, TRY(read_range(file, {0, size})));
  }
  Upload upload{bucket, key};
  TRY(upload.begin());
  Result<> outcome = upload.send_parts(file, size).and_then([&](const auto& tags) { return upload.complete(tags); });
  if (!outcome) {
    std::ignore = abort_upload(bucket, key, upload.id);  // What this leaves, garbage collection finds.
  }
  return outcome;
}

Result<> abort_upload(const Bucket& bucket, const std::string& key, const std::string& upload_id) {
  Result<aws::Answer> answer = bucket.session().call(bucket.prepare("DELETE", key, {{"uploadId", upload_id}}));
  if (!answer || answer->status != 404) {
    TRY(bucket.check("abort an upload of", key, std::move(answer)));
  }
  return {};
}

}  // namespace millrace::storage::s3
