#include "api/call.hpp"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "api/elastic/filter_path.hpp"
#include "api/gate.hpp"
#include "api/utf8.hpp"
#include "http/stream.hpp"
#include "otlp/logs.hpp"

namespace millrace::api {
namespace {

using query::Json;

Json as_object(http::Target& target) {
  Json object{Json::Kind::object, "the URL"};
  for (auto& [name, value] : target.parameters) {
    object.children.push_back({Json::Kind::string, std::move(name), std::move(value)});
  }
  return object;
}

/// Elasticsearch's clients ask for a media type of their own, with a version, and check that they get it.
std::string json_media_type(std::string_view accept) {
  constexpr std::string_view version_mark = "compatible-with=";
  const std::size_t mark = accept.find(version_mark);
  if (mark == std::string_view::npos || !accept.starts_with("application/vnd.elasticsearch+")) {
    return "application/json";
  }
  const std::string_view rest = accept.substr(mark + version_mark.size());
  return fmt::format("application/vnd.elasticsearch+json;{}{}", version_mark,
                     rest.substr(0, rest.find_first_not_of("0123456789")));
}

}  // namespace

http::Response make_response(std::uint16_t status, std::string media_type, std::string body) {
  http::Response response{status, {}, std::move(body)};
  response.headers = {{"Content-Type", std::move(media_type)},
                      {"X-Content-Type-Options", "nosniff"},
                      {"X-Elastic-Product", "Elasticsearch"}};
  if (status == 503 || status == 429) {
    response.headers.push_back({"Retry-After", "1"});
  }
  return response;
}

Call::Call(const Services& services, Dialect dialect, http::Request request, http::Target target, PathArguments path,
           http::Responder respond)
    : services(services),
      request(std::move(request)),
      dialect_(dialect),
      path_(std::move(path)),
      parameters_(as_object(target)),
      url_(*query::Options::of(parameters_)),
      respond_(std::move(respond)) {}

const access::Caller& Call::caller() const {
  indexes_unchecked_ = false;
  return *caller_;
}

Result<> Call::authorize(access::CallerPointer caller, Need need) {
  caller_ = std::move(caller);
  TRY(caller_->check(need));
  if (caller_->reaches_all()) {
    return {};
  }
  bool all_plain = true;
  for (const absl::string_view piece : absl::StrSplit(std::string(path("index")), ',')) {
    const std::string_view part(piece.data(), piece.size());
    if (part.empty() || part == "_all" || part.starts_with('-') || part.contains('*')) {
      all_plain = false;
    } else {
      TRY(caller_->check_name(part));
    }
  }
  indexes_unchecked_ = !all_plain && need != Need::nothing && need != Need::credential;
  return {};
}

std::string_view Call::path(std::string_view name) const {
  const auto found = std::ranges::find(path_, name, &PathArguments::value_type::first);
  return found == path_.end() ? std::string_view() : found->second;
}

Result<> Call::take_common_parameters() {
  if (dialect_ == Dialect::quickwit) {
    pretty_ = TRY(url_.choice("format", {"json", "pretty_json"})) != "json";
    return {};
  }
  pretty_ = TRY(url_.flag("pretty", false));
  filter_path_ = TRY(url_.text("filter_path", ""));
  url_.ignore({"error_trace", "human"});
  return {};
}

Result<std::string> Call::take_body() {
  const http::Body body = TRY(request.take_plain_body(max_request_bytes));
  taken_body_ = services.cluster == nullptr ? "" : body.text();
  return std::string(body.text());
}

Result<Json> Call::take_json() {
  return query::parse_body(TRY(take_body()));
}

std::chrono::microseconds Call::elapsed() const {
  return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - start_);
}

void Call::reply(std::string json, std::uint16_t status) {
  if (!filter_path_.empty() && status < 400) {
    json = elastic::apply_filter_path(std::move(json), filter_path_);
  }
  reply_as(json_media_type(request.header("accept")), pretty_ ? indented(json) : std::move(json), status);
}

void Call::reply_as(std::string media_type, std::string body, std::uint16_t status) {
  send(make_response(status, std::move(media_type), std::move(body)));
}

std::shared_ptr<http::Stream> Call::reply_stream(std::string media_type) {
  const auto stream = std::make_shared<http::Stream>();
  http::Response response = make_response(200, std::move(media_type), "");
  response.stream = stream;
  services.gate.watch(caller_, stream);
  send(std::move(response));
  return {stream.get(), [owner = stream](http::Stream* finished) { finished->finish(); }};
}

void Call::set_header(std::string name, std::string value) {
  headers_.push_back({std::move(name), std::move(value)});
}

void Call::send(http::Response response) {
  if (response.status < 400 && indexes_unchecked_) {
    if (response.stream) {
      response.stream->close();
    }
    refuse(
        Error{access::forbidden, fmt::format("credential [{}] needs access to all indexes for this", caller_->name)});
    return;
  }
  for (http::Header& header : headers_) {
    std::erase_if(response.headers, [&](const http::Header& usual) { return usual.name == header.name; });
    response.headers.push_back(std::move(header));
  }
  headers_.clear();
  respond_(std::move(response));
}

void Call::refuse(const Refusal& refusal) {
  if (refusal.status == 401) {
    set_header("WWW-Authenticate", challenge_for(request));
  }
  if (otlp::is_protobuf(request.header("content-type"))) {
    reply_as(std::string(otlp::protobuf_media_type), otlp::protobuf_status(as_utf8(refusal.reason)), refusal.status);
    return;
  }
  reply(json_object([&](JsonWriter& json) { refusal.write_members(dialect_, json); }), refusal.status);
}

}  // namespace millrace::api
