#include "storage/s3/bucket.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>

#include "storage/aws/awaited.hpp"
#include "storage/aws/reply.hpp"
#include "storage/aws/signature.hpp"
#include "storage/s3/xml.hpp"

namespace millrace::storage::s3 {
namespace {

constexpr std::size_t keys_per_delete = 1000;

bool is_host_label(std::string_view name) {
  return std::ranges::all_of(name, [](char c) { return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '-'; });
}

bool is_bucket_name(std::string_view name) {
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '.' || c == '_'; };
  return !name.empty() && absl::ascii_isalnum(name.front()) && std::ranges::all_of(name, allowed);
}

ErrorKind kind_of(const aws::Refusal& refusal) {
  switch (refusal.status) {
    case 404:
      return refusal.code == "NoSuchKey" ? ErrorKind::not_found : ErrorKind::io;
    case 412:
      return ErrorKind::conflict;
    case 416:
      return ErrorKind::damaged;
    default:
      return ErrorKind::io;
  }
}

}  // namespace

Result<Location> parse_location(std::string_view uri) {
  constexpr std::string_view scheme = "s3://";
  const std::string_view rest = uri.starts_with(scheme) ? uri.substr(scheme.size()) : std::string_view();
  const std::string_view bucket = rest.substr(0, rest.find('/'));
  if (!is_bucket_name(bucket)) {
    return fail(ErrorKind::invalid_argument,
                "expected s3://BUCKET/PATH, with a bucket name of letters, digits, '.', '-' and '_'");
  }
  return Location{std::string(bucket), std::string(rest.substr(std::min(bucket.size() + 1, rest.size())))};
}

Result<Bucket> Bucket::open(aws::Session& session, const std::string& name, const std::string& region) {
  if (!is_bucket_name(name) || !is_host_label(region)) {
    return fail(ErrorKind::invalid_argument, "'{}' in region '{}' is not a bucket", name, region);
  }
  aws::Settings settings = session.settings();
  if (!region.empty()) {
    settings.region = region;
  }
  aws::Url root = TRY(settings.endpoint("s3"));
  // AWS prefers the bucket in the host name, but its certificates do not cover a name with a dot.
  if (is_host_label(name) && !TRY(settings.custom_endpoint("s3"))) {
    root.host = fmt::format("{}.{}", name, root.host);
  } else {
    root.path += '/' + name;
  }
  return Bucket(session, name, settings.region, std::move(root));
}

Result<ObjectStatus> Bucket::status(const std::string& key) const {
  Result<aws::Answer> outcome = session_->call(prepare("HEAD", key));
  if (outcome && outcome->status == 404) {
    return fail(ErrorKind::not_found, "there is no object {}", uri(key));
  }
  const aws::Answer answer = TRY(check("read", key, std::move(outcome)));
  ObjectStatus status{.version = TRY(version_in(answer, key))};
  if (!absl::SimpleAtoi(answer.header("content-length"), &status.size)) {
    return fail(ErrorKind::io, "the object store gave no size for {}", uri(key));
  }
  return status;
}

Result<VersionedBytes> Bucket::get(const std::string& key) const {
  aws::Answer answer = TRY(check("read", key, session_->call(prepare("GET", key))));
  Version version = TRY(version_in(answer, key));
  return VersionedBytes{std::move(answer.body), std::move(version)};
}

Result<std::string> Bucket::read(const std::string& key, ByteRange range,
                                 const std::optional<Version>& expected) const {
  return aws::Awaited<std::string>([&](auto done) { read_async(key, range, expected, std::move(done)); }).get();
}

void Bucket::read_async(const std::string& key, ByteRange range, const std::optional<Version>& expected,
                        Callback<std::string> done) const {
  // HTTP has no empty range, so the byte before it stands in.
  const ByteRange asked = range.size > 0 ? range : ByteRange{std::max<std::uint64_t>(range.offset, 1) - 1, 1};
  aws::Call call = prepare("GET", key);
  call.headers["range"] = fmt::format("bytes={}-{}", asked.offset, asked.end() - 1);
  call.hedged_bytes = asked.size;
  if (expected) {
    call.headers["if-match"] = *expected;
  }
  const auto extract = [self = *this, key, range, asked](Result<aws::Answer> outcome) -> Result<std::string> {
    if (range.end() == 0 && outcome && (outcome->ok() || outcome->status == 416)) {
      return std::string();
    }
    aws::Answer answer = TRY(self.check("read", key, std::move(outcome)));
    if (answer.status != 206) {
      answer.body.erase(0, asked.offset);  // A server is free to send the whole object.
    }
    if (answer.body.size() < asked.size) {
      return fail(ErrorKind::damaged, "{} ends before byte {}", self.uri(key), range.end());
    }
    answer.body.resize(range.size);
    return std::move(answer.body);
  };
  session_->call_async(std::move(call), [extract, done = std::move(done)](Result<aws::Answer> outcome) {
    done(extract(std::move(outcome)));
  });
}

Result<> Bucket::put(const std::string& key, std::string_view bytes) const {
  aws::Call call = prepare("PUT", key);
  call.body = bytes;
  TRY(check_write(key, session_->call(std::move(call))));
  return {};
}

Result<Version> Bucket::put_if(const std::string& key, std::string_view bytes,
                               const std::optional<Version>& expected) const {
  Result<aws::Answer> outcome = session_->call(prepare_put_if(key, bytes, expected));
  if (outcome && outcome->repeated && !outcome->ok()) {
    // The put may have lost to its own first attempt.
    if (const Result<VersionedBytes> stored = get(key); stored && stored->bytes == bytes) {
      return stored->version;
    }
  }
  const Result<aws::Answer> answer = check_write(key, std::move(outcome));
  if (!answer) {
    const ErrorKind kind = answer.error().kind;
    return fail({kind == ErrorKind::not_found ? ErrorKind::conflict : kind, answer.error().message});
  }
  return version_in(*answer, key).transform_error([](const Error& error) {
    return Error{ErrorKind::unknown_outcome, error.message};
  });
}

Result<> Bucket::remove(const std::string& key) const {
  const Result<aws::Answer> answer = check("delete", key, session_->call(prepare("DELETE", key)));
  return answer || answer.error().kind == ErrorKind::not_found ? Result<>() : fail(answer.error());
}

Result<> Bucket::remove_all(std::span<const std::string> keys) const {
  for (std::size_t first = 0; first < keys.size(); first += keys_per_delete) {
    pugi::xml_document document;
    pugi::xml_node request = document.append_child("Delete");
    request.append_child("Quiet").text() = true;
    for (const std::string& key : keys.subspan(first, std::min(keys_per_delete, keys.size() - first))) {
      request.append_child("Object").append_child("Key").text() = key.c_str();
    }
    const std::string body = to_text(document);
    aws::Call call = prepare("POST", {}, {{"delete", ""}});
    call.body = body;
    call.headers["content-md5"] = aws::content_md5(body);
    const aws::Answer answer = TRY(check("delete from", {}, session_->call(std::move(call))));
    for (const pugi::xml_node error : TRY(parse_xml(document, answer.body, "DeleteResult")).children("Error")) {
      if (const std::string_view code = error.child_value("Code"); code != "NoSuchKey") {
        return fail(ErrorKind::io, "cannot delete {}: {}", uri(error.child_value("Key")), code);
      }
    }
  }
  return {};
}

aws::Call Bucket::prepare(std::string method, const std::string& key, aws::Parameters query) const {
  aws::Call call{.service = "s3", .region = region_, .method = std::move(method), .url = root_};
  if (!key.empty()) {
    call.url.path += '/' + key;
  }
  call.url.query = std::move(query);
  return call;
}

aws::Call Bucket::prepare_put_if(const std::string& key, std::string_view bytes,
                                 const std::optional<Version>& expected) const {
  aws::Call call = prepare("PUT", key);
  call.body = bytes;
  call.headers[expected ? "if-match" : "if-none-match"] = expected.value_or("*");
  return call;
}

Result<aws::Answer> Bucket::check(std::string_view verb, const std::string& key, Result<aws::Answer> answer) const {
  if (!answer) {
    return fail(answer.error().kind, "cannot {} {}: {}", verb, uri(key), answer.error().message);
  }
  if (answer->ok()) {
    return answer;
  }
  const aws::Refusal refusal(*answer);
  const std::string home = answer->header("x-amz-bucket-region");
  const std::string advice = home.empty() || home == region_ ? "" : fmt::format(" (set AWS_REGION to {})", home);
  return fail(kind_of(refusal), "cannot {} {}: {}{}", verb, uri(key), refusal.description, advice);
}

Result<aws::Answer> Bucket::check_write(const std::string& key, Result<aws::Answer> answer) const {
  const bool in_doubt = answer ? answer->repeated : answer.error().kind == ErrorKind::cancelled;
  Result<aws::Answer> checked = check("write", key, std::move(answer));
  if (!checked && in_doubt) {
    checked.error().kind = ErrorKind::unknown_outcome;
  }
  return checked;
}

std::string Bucket::uri(const std::string& key) const {
  return fmt::format("s3://{}/{}", name_, key);
}

Result<Version> Bucket::version_in(const aws::Answer& answer, const std::string& key) const {
  Version version = answer.header("etag");
  if (version.empty()) {
    return fail(ErrorKind::io, "the object store gave no ETag for {}", uri(key));
  }
  return version;
}

}  // namespace millrace::storage::s3
