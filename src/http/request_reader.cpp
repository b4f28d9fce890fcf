#include "http/request_reader.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <boost/beast/core/string.hpp>
#include <boost/beast/http/basic_parser.hpp>
#include <cstring>
#include <utility>

#include "http/limits.hpp"

namespace millrace::http {

namespace beast = boost::beast;

class RequestReader::Parser final : public beast::http::basic_parser<true> {
 public:
  explicit Parser(Body body) {
    request.body = std::move(body);
    header_limit(max_head_bytes);
    body_limit(boost::none);
  }

  Request request;
  bool expects_continue = false;
  bool takes_chunks = false;
  std::optional<Error> failure;

 private:
  using Text = beast::string_view;
  using Status = beast::error_code;

  void on_request_impl(beast::http::verb /*verb*/, Text method, Text target, int version, Status&) override {
    takes_chunks = version >= 11;
    request.method = method;
    request.target = target;
  }

  void on_field_impl(beast::http::field field, Text name, Text value, Status& status) override {
    if (in_body_) {
      return;  // A trailer must not pass for a header.
    }
    if (field == beast::http::field::expect) {
      expects_continue = beast::iequals(value, "100-continue");
    }
    if (field == beast::http::field::transfer_encoding && !beast::iequals(value, "chunked")) {
      refuse(fail(ErrorKind::unsupported, "Transfer-Encoding [{}] is not supported", std::string(value)), status);
    }
    request.headers.push_back({name, value});
    absl::AsciiStrToLower(&request.headers.back().name);
  }

  void on_header_impl(Status&) override { in_body_ = true; }

  void on_chunk_header_impl(std::uint64_t size, Text /*extensions*/, Status& status) override {
    refuse(request.body.reserve(size), status);
  }

  std::size_t on_chunk_body_impl(std::uint64_t /*remaining*/, Text bytes, Status& status) override {
    refuse(request.body.append(bytes), status);
    return bytes.size();
  }

  // Beast is given no response, and no body that is not chunked.
  void on_response_impl(int /*code*/, Text /*reason*/, int /*version*/, Status&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/, Status&) override {}
  std::size_t on_body_impl(Text /*bytes*/, Status&) override { return 0; }
  void on_finish_impl(Status&) override {}

  void refuse(const Result<>& outcome, Status& status) {
    if (!outcome) {
      failure = outcome.error();
      status = beast::http::error::bad_value;
    }
  }

  bool in_body_ = false;
};

RequestReader::RequestReader(std::size_t max_body_bytes, std::shared_ptr<BodyBudget> budget)
    : max_body_bytes_(max_body_bytes), budget_(std::move(budget)), input_(2 * max_head_bytes) {}

RequestReader::~RequestReader() = default;

std::span<char> RequestReader::room() {
  if (body_bytes_due_) {
    return parser_->request.body.room().first(*body_bytes_due_);
  }
  std::memmove(input_.data(), input_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  return std::span(input_).subspan(end_);
}

void RequestReader::commit(std::size_t received) {
  if (body_bytes_due_) {
    parser_->request.body.commit(received);
    *body_bytes_due_ -= received;
  } else {
    end_ += received;
  }
}

Result<RequestReader::Progress> RequestReader::parse() {
  if (!parser_) {
    // Some clients end a body with a line break that its length leaves out.
    while (begin_ < end_ && (input_[begin_] == '\r' || input_[begin_] == '\n')) {
      ++begin_;
    }
    if (idle()) {
      return Progress::needs_bytes;
    }
    parser_ = std::make_unique<Parser>(Body(max_body_bytes_, budget_));
  }
  if (!parser_->is_header_done()) {
    TRY(feed_parser());
    if (!parser_->is_header_done()) {
      return Progress::needs_bytes;
    }
    if (expects_large_body()) {
      return Progress::needs_screening;
    }
  }
  if (!body_bytes_due_) {
    TRY(parser_->chunked() ? feed_parser() : start_body());
  }
  if (body_bytes_due_ == 0 || parser_->is_done()) {
    return Progress::complete;
  }
  if (std::exchange(parser_->expects_continue, false)) {
    return Progress::needs_continue;
  }
  return Progress::needs_bytes;
}

Result<> RequestReader::feed_parser() {
  const bool in_body = parser_->is_header_done();
  while (begin_ < end_ && !parser_->is_done() && parser_->is_header_done() == in_body) {
    beast::error_code status;
    begin_ += parser_->put(boost::asio::const_buffer(input_.data() + begin_, end_ - begin_), status);
    if (parser_->failure) {
      return fail(*parser_->failure);
    }
    if (status == beast::http::error::need_more && end_ - begin_ <= max_head_bytes) {
      return {};
    }
    if (status == beast::http::error::need_more || status == beast::http::error::header_limit) {
      return fail(ErrorKind::too_large, "the request's headers are larger than the limit of {} bytes", max_head_bytes);
    }
    if (status) {
      return fail(ErrorKind::invalid_argument, "the request is not valid HTTP/1.1: {}", status.message());
    }
  }
  return {};
}

bool RequestReader::expects_large_body() const {
  return parser_->chunked() || parser_->content_length().value_or(0) > small_body_bytes;
}

Result<> RequestReader::start_body() {
  const std::uint64_t length = parser_->content_length().value_or(0);
  const std::size_t at_hand = std::min(length, end_ - begin_);
  TRY(parser_->request.body.reserve(length));
  TRY(parser_->request.body.append({input_.data() + begin_, at_hand}));
  begin_ += at_hand;
  body_bytes_due_ = length - at_hand;
  return {};
}

Request RequestReader::head() const {
  return {parser_->request.method, parser_->request.target, parser_->request.headers, {}, {}};
}

RequestReader::Parsed RequestReader::take() {
  const std::unique_ptr<Parser> parser = std::move(parser_);
  body_bytes_due_.reset();
  return {std::move(parser->request), parser->keep_alive(), parser->takes_chunks};
}

}  // namespace millrace::http
