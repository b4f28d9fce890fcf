#include "http/request_reader.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "http/target.hpp"

namespace millrace::http {
namespace {

/// The requests in `bytes`, as `METHOD TARGET BODY`, when they arrive `step` bytes at a time.
Result<std::vector<std::string>> read_all(std::string_view bytes, std::size_t step) {
  RequestReader reader(32, std::make_shared<BodyBudget>(1 << 20));
  std::vector<std::string> requests;
  while (true) {
    const RequestReader::Progress progress = TRY(reader.parse());
    if (progress == RequestReader::Progress::needs_screening) {
      continue;
    }
    if (progress == RequestReader::Progress::complete) {
      const Request request = reader.take().request;
      requests.push_back(fmt::format("{} {} {}", request.method, request.target, request.body.text()));
    } else if (bytes.empty()) {
      return requests;
    } else {
      const std::span<char> room = reader.room();
      const std::size_t size = bytes.copy(room.data(), std::min(step, room.size()));
      reader.commit(size);
      bytes.remove_prefix(size);
    }
  }
}

TEST_CASE("pipelined requests are read alike however their bytes are cut") {
  constexpr std::string_view bytes =
      "POST /a HTTP/1.1\r\nContent-Length: 5\r\n\r\nhello\r\n"
      "PUT /b HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n1;x=y\r\nc\r\n0\r\nLast: word\r\n\r\n"
      "GET /c HTTP/1.1\r\n\r\n";
  for (std::size_t step = 1; step <= bytes.size(); ++step) {
    CHECK(read_all(bytes, step).value() == std::vector<std::string>{"POST /a hello", "PUT /b abc", "GET /c "});
  }
}

TEST_CASE("a request past a limit is refused before its body arrives") {
  for (const std::string& rest : {std::string("Content-Length: 33\r\n\r\n"), "Long: " + std::string(40'000, 'x'),
                                  std::string("Transfer-Encoding: chunked\r\n\r\n21\r\n")}) {
    CHECK(read_all("POST / HTTP/1.1\r\n" + rest, 4'096).error().kind == ErrorKind::too_large);
  }
}

TEST_CASE("a request whose length is in doubt is refused") {
  for (const std::string rest : {"Content-Length: 1\r\nContent-Length: 2", "Transfer-Encoding: gzip",
                                 "Content-Length: 1\r\nTransfer-Encoding: chunked", "Content-Length: -1"}) {
    CHECK(!read_all("POST / HTTP/1.1\r\n" + rest + "\r\n\r\n", 4'096));
  }
}

TEST_CASE("large bodies wait for the budget, and small ones never do") {
  const auto budget = std::make_shared<BodyBudget>(1 << 20);
  std::optional<Body> first(std::in_place, 1 << 20, budget);
  REQUIRE(first->reserve(1 << 20));
  CHECK(Body(1 << 20, budget).reserve(1 << 19).error().kind == ErrorKind::unavailable);
  CHECK(Body(1 << 20, budget).reserve(1 << 10));
  first.reset();
  CHECK(*budget == 1 << 20);
}

TEST_CASE("a target is cut before it is decoded") {
  const Target target = parse_target("/a%2Fb//c+d?q=x+y%26z&flag").value();
  CHECK(target.segments == std::vector<std::string>{"a/b", "c+d"});
  CHECK(target.parameters == decltype(target.parameters){{"q", "x y&z"}, {"flag", ""}});
  CHECK(!parse_target("/a?q=100%"));
}

TEST_CASE("a header's value cannot start a header of its own") {
  const std::string head = response_head({200, {{"Note", "a\r\nSet-Cookie: b"}}, {}}, true);
  CHECK(head.ends_with("\r\nNote: a  Set-Cookie: b\r\n\r\n"));
}

}  // namespace
}  // namespace millrace::http
