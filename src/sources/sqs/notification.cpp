#include "sources/sqs/notification.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <optional>
#include <string>

#include "query/options.hpp"
#include "storage/aws/url.hpp"

namespace millrace::sources {
namespace {

using query::Json;
using query::Options;

Result<Options> member_object(Options& object, std::string_view key) {
  return Options::of(*TRY(object.require(key)));
}

Result<std::string> member_text(Options& object, std::string_view key) {
  return query::as_text(*TRY(object.require(key)));
}

Result<std::optional<NotifiedFile>> parse_record(const Json& json) {
  Options record = TRY(Options::of(json));
  if (const std::string version = TRY(record.text("eventVersion", "2.")); !version.starts_with("2.")) {
    return fail(ErrorKind::unsupported, "S3 events of version [{}] are not supported", version);
  }
  // MinIO puts `s3:` before the name, and tells of new tags and locks as of new objects.
  const std::string event = absl::StrReplaceAll(TRY(member_text(record, "eventName")), {{"s3:", ""}});
  if (!event.starts_with("ObjectCreated:") || event.ends_with("Tagging") || event.ends_with("Retention") ||
      event.ends_with("LegalHold")) {
    return std::nullopt;
  }

  Options s3 = TRY(member_object(record, "s3"));
  Options bucket = TRY(member_object(s3, "bucket"));
  Options object = TRY(member_object(s3, "object"));
  FileAddress named{TRY(member_text(bucket, "name")), storage::aws::decode_form_value(TRY(member_text(object, "key")))};
  if (named.is_local() || parse_file_address(named.uri()) != named) {
    return fail(ErrorKind::invalid_argument, "the event does not name a bucket and a key");
  }
  if (named.path.ends_with('/')) {
    return std::nullopt;
  }
  const std::string tag = absl::StrReplaceAll(TRY(object.text("eTag", "")), {{"\"", ""}});
  const Json* size = object.take("size");
  if (tag.empty() || size == nullptr) {
    return named;
  }
  return FileVersion{named, TRY(query::as_count(*size)), tag, TRY(object.text("versionId", ""))};
}

Result<std::vector<NotifiedFile>> parse_event(std::string_view text) {
  const Json json = TRY(query::parse_json(text, "the S3 event"));
  Options event = TRY(Options::of(json));
  std::vector<NotifiedFile> files;
  if (TRY(event.text("Event", "")) == "s3:TestEvent") {
    return files;
  }
  for (const Json& record : query::as_list(*TRY(event.require("Records")))) {
    if (std::optional<NotifiedFile> file = TRY(parse_record(record))) {
      files.push_back(std::move(*file));
    }
  }
  return files;
}

/// Fails if the body is not an SNS envelope.
Result<std::string> open_envelope(std::string_view body) {
  const Json json = TRY(query::parse_json(body, "the message"));
  Options envelope = TRY(Options::of(json));
  TRY(query::as_choice(*TRY(envelope.require("Type")), {"notification"}));
  return member_text(envelope, "Message");
}

}  // namespace

Result<std::vector<NotifiedFile>> parse_notification(std::string_view body, MessageType type) {
  std::string text = open_envelope(body).value_or(std::string(body));
  if (type == MessageType::s3_notification) {
    return parse_event(text);
  }
  absl::StripAsciiWhitespace(&text);
  return std::vector<NotifiedFile>{TRY(parse_file_address(text))};
}

}  // namespace millrace::sources
