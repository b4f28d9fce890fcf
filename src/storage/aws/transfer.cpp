#include "storage/aws/transfer.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

namespace millrace::storage::aws {
namespace {

constexpr long longest_connect_seconds = 5;
constexpr long stalled_bytes_per_second = 1024;
constexpr long buffer_size = 128L * 1024;
constexpr curl_off_t largest_reservation = curl_off_t{64} << 20;

bool is_permanent(CURLcode code) {
  return code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE || code == CURLE_URL_MALFORMAT ||
         code == CURLE_UNSUPPORTED_PROTOCOL;
}

}  // namespace

Transfer::Transfer(const HttpRequest& request, const std::string& ca_bundle) : request_(request) {
  const auto set = [this](CURLoption option, auto value) { curl().easy_setopt(handle(), option, value); };
  const long patience = std::chrono::ceil<std::chrono::seconds>(request.patience).count();
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_PATH_AS_IS, 1L);
  set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  set(CURLOPT_USERAGENT, "millrace");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_BUFFERSIZE, buffer_size);
  set(CURLOPT_CONNECTTIMEOUT, std::min(patience, longest_connect_seconds));
  set(CURLOPT_LOW_SPEED_LIMIT, request.take_piece ? 0 : stalled_bytes_per_second);
  set(CURLOPT_LOW_SPEED_TIME, patience);
  set(CURLOPT_ERRORBUFFER, reason_.data());
  set(CURLOPT_PREREQFUNCTION, &before_sending);
  set(CURLOPT_PREREQDATA, this);
  set(CURLOPT_WRITEFUNCTION, &take_body);
  set(CURLOPT_WRITEDATA, this);
  if (!ca_bundle.empty()) {
    set(CURLOPT_CAINFO, ca_bundle.c_str());
  }
  if (request.bypass_proxy) {
    set(CURLOPT_NOPROXY, "*");
  }

  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  if (request.method == "HEAD") {
    set(CURLOPT_NOBODY, 1L);
  } else if (request.method == "PUT" || request.method == "POST" || !request.body.empty()) {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    set(CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
  }

  // A name with no value drops a header that libcurl would add.
  add_header("expect:");
  if (!request.headers.contains("content-type")) {
    add_header("content-type:");
  }
  for (const auto& [name, value] : request.headers) {
    add_header(fmt::format("{}: {}", name, value));
  }
  set(CURLOPT_HTTPHEADER, headers_.get());
}

Result<HttpResponse> Transfer::finish(CURLcode code) {
  if (code == CURLE_ABORTED_BY_CALLBACK) {
    return fail(ErrorKind::unknown_outcome, "the connection closed with no reply");
  }
  if (code != CURLE_OK) {
    const ErrorKind unsent = is_permanent(code) ? ErrorKind::io : ErrorKind::unavailable;
    const char* reason = reason_.front() != '\0' ? reason_.data() : curl().easy_strerror(code);
    return fail(sent_ ? ErrorKind::unknown_outcome : unsent, "{}", reason);
  }
  HttpResponse response{.status = status(), .body = std::move(body_)};
  for (curl_header* header = nullptr;
       (header = curl().easy_nextheader(handle(), CURLH_HEADER, -1, header)) != nullptr;) {
    response.headers[absl::AsciiStrToLower(header->name)] = header->value;
  }
  return response;
}

int Transfer::status() const {
  long status = 0;
  curl().easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

void Transfer::add_header(const std::string& line) {
  headers_.reset(curl().slist_append(headers_.release(), line.c_str()));
}

/// When a kept connection closes with no reply, libcurl quietly sends the request again. A conditional put that had
/// landed would then look like one that lost, so the second sending is refused.
int Transfer::before_sending(void* transfer, char* /*peer*/, char* /*local*/, int /*peer_port*/, int /*local_port*/) {
  return std::exchange(static_cast<Transfer*>(transfer)->sent_, true) ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

std::size_t Transfer::take_body(char* bytes, std::size_t /*one*/, std::size_t size, void* transfer) {
  Transfer& self = *static_cast<Transfer*>(transfer);
  if (self.request_.take_piece && self.status() / 100 == 2) {
    self.request_.take_piece({bytes, size});
    return size;
  }
  if (self.body_.empty()) {
    curl_off_t announced = 0;
    curl().easy_getinfo(self.handle(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &announced);
    self.body_.reserve(std::clamp<curl_off_t>(announced, 0, largest_reservation));
  }
  self.body_.append(bytes, size);
  return size;
}

}  // namespace millrace::storage::aws
