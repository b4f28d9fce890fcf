#include "storage/aws/url.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <memory>

#include "storage/aws/libcurl.hpp"

namespace millrace::storage::aws {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::string escape(std::string_view text, std::string_view kept = "-._~") {
  std::string escaped;
  for (const char byte : text) {
    if (absl::ascii_isalnum(byte) || kept.contains(byte)) {
      escaped += byte;
    } else {
      escaped += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return escaped;
}

std::string part_of(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  return curl().url_get(url, part, &text, flags) == CURLUE_OK ? CurlText(text, curl().free).get() : std::string();
}

}  // namespace

std::string Url::authority() const {
  return port.empty() ? host : fmt::format("{}:{}", host, port);
}

std::string Url::escaped_path() const {
  return path.empty() ? "/" : escape(path, "-._~/");
}

std::string Url::to_string() const {
  return fmt::format("{}://{}{}{}{}", scheme, authority(), escaped_path(), query.empty() ? "" : "?",
                     encode_parameters(query));
}

Result<Url> parse_url(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl().url(), curl().url_cleanup);
  const CURLUcode code = curl().url_set(parsed.get(), CURLUPART_URL, text.c_str(), CURLU_DISALLOW_USER);
  Url url{part_of(parsed.get(), CURLUPART_SCHEME), part_of(parsed.get(), CURLUPART_HOST),
          part_of(parsed.get(), CURLUPART_PORT, CURLU_NO_DEFAULT_PORT),
          part_of(parsed.get(), CURLUPART_PATH, CURLU_URLDECODE)};
  if (code != CURLUE_OK || (url.scheme != "http" && url.scheme != "https")) {
    return fail(ErrorKind::invalid_argument, "expected a URL of the form http[s]://HOST[:PORT][/PATH]");
  }
  if (url.path.ends_with('/')) {
    url.path.pop_back();
  }
  return url;
}

std::string encode_parameters(const Parameters& parameters) {
  std::string encoded;
  for (const auto& [name, value] : parameters) {
    encoded += fmt::format("{}{}={}", encoded.empty() ? "" : "&", escape(name), escape(value));
  }
  return encoded;
}

std::string decode_form_value(std::string text) {
  std::ranges::replace(text, '+', ' ');
  int size = 0;
  const CurlText decoded(curl().easy_unescape(nullptr, text.c_str(), static_cast<int>(text.size()), &size),
                         curl().free);
  return {decoded.get(), static_cast<std::size_t>(size)};
}

}  // namespace millrace::storage::aws
