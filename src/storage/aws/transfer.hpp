#pragma once

#include <array>
#include <memory>
#include <string>

#include "storage/aws/http_client.hpp"
#include "storage/aws/libcurl.hpp"

namespace millrace::storage::aws {

/// One request and its reply, as a libcurl handle that someone else drives.
class Transfer {
 public:
  /// The request must outlive it.
  Transfer(const HttpRequest& request, const std::string& ca_bundle);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  [[nodiscard]] CURL* handle() const { return handle_.get(); }

  /// The outcome, given libcurl's verdict.
  Result<HttpResponse> finish(CURLcode code);

 private:
  [[nodiscard]] int status() const;
  void add_header(const std::string& line);

  static int before_sending(void* transfer, char* peer, char* local, int peer_port, int local_port);
  static std::size_t take_body(char* bytes, std::size_t one, std::size_t size, void* transfer);

  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl().slist_free_all};
  std::array<char, CURL_ERROR_SIZE> reason_{};
  const HttpRequest& request_;
  std::string body_;
  bool sent_ = false;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl().easy_init(), curl().easy_cleanup};
};

}  // namespace millrace::storage::aws
