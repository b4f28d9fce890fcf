#include "storage/aws/signature.hpp"

#include <absl/strings/escaping.h>
#include <absl/time/time.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

namespace millrace::storage::aws {
namespace {

template <class Char>
auto* as_unsigned(Char* bytes) {
  return reinterpret_cast<std::conditional_t<std::is_const_v<Char>, const unsigned char, unsigned char>*>(bytes);
}

std::string digest(const EVP_MD* algorithm, std::string_view bytes) {
  std::string sum(EVP_MD_get_size(algorithm), '\0');
  EVP_Digest(bytes.data(), bytes.size(), as_unsigned(sum.data()), nullptr, algorithm, nullptr);
  return sum;
}

std::string hmac(std::string_view key, std::string_view text) {
  std::string code(EVP_MD_get_size(EVP_sha256()), '\0');
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), as_unsigned(text.data()), text.size(),
       as_unsigned(code.data()), nullptr);
  return code;
}

}  // namespace

Headers Signer::sign(std::string_view method, const Url& url, Headers headers, std::string_view body_hash) const {
  const std::string moment = absl::FormatTime("%Y%m%dT%H%M%SZ", absl::FromChrono(now), absl::UTCTimeZone());
  const std::string day = moment.substr(0, moment.find('T'));
  headers["host"] = url.authority();
  headers["x-amz-date"] = moment;
  if (service == "s3") {
    headers["x-amz-content-sha256"] = body_hash;
  }
  if (!credentials.session_token.empty()) {
    headers["x-amz-security-token"] = credentials.session_token;
  }

  std::string names;
  std::string lines;
  for (const auto& [name, value] : headers) {
    names += fmt::format("{}{}", names.empty() ? "" : ";", name);
    lines += fmt::format("{}:{}\n", name, value);
  }
  const std::string request = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", method, url.escaped_path(),
                                          encode_parameters(url.query), lines, names, body_hash);
  const std::string scope = fmt::format("{}/{}/{}/aws4_request", day, region, service);
  const std::string key =
      hmac(hmac(hmac(hmac(fmt::format("AWS4{}", credentials.secret_key), day), region), service), "aws4_request");
  const std::string signature =
      hmac(key, fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", moment, scope, hash_body(request)));
  headers["authorization"] = fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}",
                                         credentials.access_key, scope, names, absl::BytesToHexString(signature));
  return headers;
}

std::string hash_body(std::string_view body) {
  return absl::BytesToHexString(digest(EVP_sha256(), body));
}

std::string content_md5(std::string_view body) {
  return absl::Base64Escape(digest(EVP_md5(), body));
}

}  // namespace millrace::storage::aws
