#include "storage/aws/session.hpp"

#include <doctest/doctest.h>

#include <set>

#include "storage/aws/reply.hpp"
#include "storage/aws/signature.hpp"
#include "support/scripted_http.hpp"

namespace millrace::storage::aws {
namespace {

using namespace std::chrono_literals;
using testing::ScriptedSession;

Call call_with(std::string method) {
  return {.service = "s3", .method = std::move(method), .url = {"http", "127.0.0.1", "9000", "/bucket/key"}};
}

TEST_CASE("signatures are those of the examples in the S3 reference") {
  const Credentials keys{"AKIAIOSFODNN7EXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"};
  const Signer signer{keys, "s3", "us-east-1", std::chrono::sys_days(2013y / 5 / 24)};
  const std::string host = "examplebucket.s3.amazonaws.com";
  CHECK(signer.sign("GET", {.host = host, .path = "/test.txt"}, {{"range", "bytes=0-9"}},
                    hash_body({}))["authorization"] ==
        "AWS4-HMAC-SHA256 Credential=AKIAIOSFODNN7EXAMPLE/20130524/us-east-1/s3/aws4_request, "
        "SignedHeaders=host;range;x-amz-content-sha256;x-amz-date, "
        "Signature=f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41");
  const Url listing{.host = host, .query = {{"prefix", "J"}, {"max-keys", "2"}}};
  CHECK(signer.sign("GET", listing, {}, hash_body({}))["authorization"].ends_with(
      "34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7"));
}

TEST_CASE("text in a URL stays text") {
  const Url url{"http", "127.0.0.1", "81", "/a b+é/?#%~", {{"uploads", ""}, {"prefix", "x/&y="}}};
  CHECK(url.to_string() == "http://127.0.0.1:81/a%20b%2B%C3%A9/%3F%23%25~?prefix=x%2F%26y%3D&uploads=");
  CHECK(decode_form_value("dt%3D1%2Fa+b%2B%C3%A9%2525") == "dt=1/a b+é%25");
}

TEST_CASE("an endpoint is an HTTP URL with no password") {
  CHECK(parse_url("HTTPS://127.0.0.1:443/")->to_string() == "https://127.0.0.1/");
  CHECK(parse_url("http://[::1]:9000/a%20b/")->to_string() == "http://[::1]:9000/a%20b");
  for (const char* text :
       {"", "127.0.0.1:9000", "file:///tmp", "http://user:hunter2@127.0.0.1", "http://127.0.0.1:x"}) {
    const Result<Url> url = parse_url(text);
    REQUIRE_FALSE(url);
    CHECK(!url.error().message.contains("hunter2"));
  }
}

TEST_CASE("a refusal is read from XML or JSON, without the request that it may quote") {
  CHECK(Refusal({404, {}, "<Error><Code>NoSuchKey</Code><Message>No &#34;x&#34;</Message></Error>"}).description ==
        "404 NoSuchKey: No \"x\"");
  CHECK(Refusal({400, {}, R"({"__type":"com.amazonaws.sqs#Nope","message":"Wrong.\ntoken:secret"})"}).description ==
        "400 Nope: Wrong.");
  CHECK(Refusal({502, {}, "Bad Gateway"}).description == "502");
}

TEST_CASE_FIXTURE(ScriptedSession, "passing failures are retried, and a lasting refusal is the answer") {
  http.break_off(ErrorKind::unavailable);
  http.refuse(503, "SlowDown");
  http.refuse(409, "ConditionalRequestConflict");
  http.refuse(400, "RequestTimeout");
  http.refuse(403, "AccessDenied");
  const Answer answer = session->call(call_with("PUT")).value();
  CHECK(answer.status == 403);
  CHECK_FALSE(answer.repeated);
  CHECK(http.sent.size() == 5);
}

TEST_CASE("retries back off with jitter, and end with the attempts or the deadline") {
  for (const bool counted : {true, false}) {
    ScriptedSession script{{"AWS_MAX_ATTEMPTS", counted ? "4" : "1000"}};
    const Time start = script.http.clock.now();
    for (int reply = 0; reply < 100; ++reply) {
      script.http.refuse(503, "SlowDown");
    }
    CHECK(script.session->call(call_with("PUT")).error().kind == ErrorKind::unavailable);
    std::set<Duration> delays;
    for (const auto& request : script.http.sent) {
      delays.insert(request.delay);
    }
    const Duration waited = script.http.clock.now() - start;
    CHECK(delays.size() == script.http.sent.size());
    CHECK((counted ? delays.size() == 4 && waited < 350ms : waited > 25s && waited < 30s));
  }
}

TEST_CASE("a write that may have landed never counts as not done") {
  ScriptedSession script{{"AWS_MAX_ATTEMPTS", "2"}};
  for (const std::string method : {"PUT", "GET"}) {
    for (const bool reply_was_lost : {true, false}) {
      reply_was_lost ? script.http.break_off(ErrorKind::unknown_outcome) : script.http.reply(504);
      script.http.break_off(ErrorKind::unavailable);
      CHECK(script.session->call(call_with(method)).error().kind ==
            (method == "PUT" ? ErrorKind::unknown_outcome : ErrorKind::unavailable));
    }
  }
}

TEST_CASE("a token that a service calls expired is fetched again") {
  ScriptedSession script{{"AWS_ACCESS_KEY_ID", ""},
                         {"AWS_CONTAINER_CREDENTIALS_FULL_URI", "http://127.0.0.1:9001/role"}};
  script.http.reply(200, R"({"AccessKeyId":"a","SecretAccessKey":"s","Token":"old"})");
  script.http.refuse(400, "ExpiredToken");
  script.http.reply(200, R"({"AccessKeyId":"a","SecretAccessKey":"s","Token":"new"})");
  script.http.reply(200);
  CHECK(script.session->call(call_with("GET")).value().ok());
  CHECK(script.http.sent.back().headers["x-amz-security-token"] == "new");
}

}  // namespace
}  // namespace millrace::storage::aws
