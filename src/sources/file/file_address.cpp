#include "sources/file/file_address.hpp"

#include <re2/re2.h>

#include "storage/s3/bucket.hpp"

namespace millrace::sources {

std::string FileAddress::uri() const {
  return is_local() ? "file://" + path : fmt::format("s3://{}/{}", bucket, path);
}

Result<FileAddress> parse_file_address(std::string_view text) {
  static const RE2 local(R"((?:file://)?(/[^\x00]+))");
  if (std::string path; RE2::FullMatch({text.data(), text.size()}, local, &path)) {
    return FileAddress{{}, std::move(path)};
  }
  // A partition's name must be UTF-8, which is all that a pattern matches.
  static const RE2 key(R"([^\x00]+)");
  if (auto object = storage::s3::parse_location(text); object && RE2::FullMatch(object->key, key)) {
    return FileAddress{std::move(object->bucket), std::move(object->key)};
  }
  return fail(ErrorKind::invalid_argument, "a file must be named by an absolute path, file:///PATH or s3://BUCKET/KEY");
}

std::string FileVersion::partition() const {
  return fmt::format("{}#{}-{}", address.uri(), size, tag);
}

std::optional<FileVersion> FileVersion::of_partition(const std::string& partition) {
  static const RE2 form(R"((?s)(.+)#(\d+)-([^#]*))");
  std::string uri;
  FileVersion version;
  if (!RE2::FullMatch(partition, form, &uri, &version.size, &version.tag)) {
    return std::nullopt;
  }
  Result<FileAddress> address = parse_file_address(uri);
  if (!address) {
    return std::nullopt;
  }
  version.address = std::move(*address);
  return version;
}

}  // namespace millrace::sources
