#include <doctest/doctest.h>

#include <stdexcept>

#include "actors/runtime/spawn.hpp"
#include "support/actor_fixture.hpp"

namespace millrace::actors {
namespace {

using namespace std::chrono_literals;

struct Halve {
  using Reply = int;
  int number = 0;
};
using HalverActor = Protocol<Halve>;

/// Fails on an odd number, and throws on a negative one.
struct Halver {
  Self self;
  Executor* pool;

  void handle(Halve request, const Promise<int>& promise) const {
    const auto halve = [request]() -> Result<int> {
      if (request.number < 0) {
        throw std::domain_error("negative");
      }
      return request.number % 2 == 0 ? Result<int>(request.number / 2) : fail(ErrorKind::invalid_argument, "odd");
    };
    self.offload(*pool, halve, [promise](const Result<int>& half) { promise.deliver(half); });
  }
};

struct AskLater {
  int number = 0;
  Result<int>* reply = nullptr;
};
using ClientActor = Protocol<AskLater>;

struct Client {
  Self self;
  HalverActor halver;

  void handle(AskLater order) {
    self.after(1s, [this, order] {
      self.ask(halver, Halve{order.number}, [order](Result<int> reply) { *order.reply = std::move(reply); });
    });
  }
};

struct HalvingFixture : testing::ActorFixture {
  HalverActor halver = spawn<HalverActor, Halver>(system(), "halver", static_cast<Executor*>(&heavy_pool));
  ClientActor client = spawn<ClientActor, Client>(system(), "client", halver);

  Result<int> halve(int number) {
    Result<int> reply = fail(ErrorKind::timed_out, "no reply");
    tell(client, AskLater{number, &reply});
    advance(1s);
    return reply;
  }
};

TEST_CASE_FIXTURE(HalvingFixture, "a request gets the value or the failure of offloaded work") {
  CHECK(halve(8).value() == 4);
  CHECK(halve(7).error().message == "odd");
}

TEST_CASE_FIXTURE(HalvingFixture, "an exception on a pool becomes a failure that keeps its text") {
  CHECK(halve(-2).error().message == "unexpected exception: negative");
}

TEST_CASE_FIXTURE(HalvingFixture, "a request to an actor that has stopped is cancelled") {
  stop(caf::actor_cast<caf::actor>(halver));
  CHECK(halve(8).error().kind == ErrorKind::cancelled);
}

TEST_CASE("an error keeps its kind and message through CAF") {
  for (const ErrorKind kind : {ErrorKind::invalid_argument, ErrorKind::internal}) {
    const Error error = from_caf_error(to_caf_error({kind, "why"}));
    CHECK(error.kind == kind);
    CHECK(error.message == "why");
  }
}

}  // namespace
}  // namespace millrace::actors
