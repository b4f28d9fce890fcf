#include <doctest/doctest.h>

#include <algorithm>
#include <deque>

#include "cluster/switchboard.hpp"
#include "support/manual_clock.hpp"
#include "support/manual_executor.hpp"

namespace millrace::cluster {
namespace {

using namespace std::chrono_literals;

struct Echo {
  static constexpr std::string_view method = "echo";
  using Reply = std::string;

  std::string text;
};

struct Keep {
  static constexpr std::string_view method = "keep";
  using Reply = void;
};

struct Hang {
  static constexpr std::string_view method = "hang";
  using Reply = std::string;
};

/// Two nodes, whose frames wait until `deliver`.
struct Pair {
  struct Node {
    Node(Pair& pair, const std::string& id) : cluster(id, {}, pair.clock, pair.log, pair.metrics, pair.pool) {}

    Cluster cluster;
    Switchboard switchboard{cluster};
  };

  Pair() {
    callee.cluster.calls.serve<Echo>([](const Sender& /*sender*/, Echo echo, const auto& done) { done(echo.text); });
    callee.cluster.calls.serve<Hang>(
        [this](const Sender& /*sender*/, Hang /*hang*/, const auto& done) { hanging = done; });
    callee.cluster.calls.serve<Keep>([this](const Sender& sender, Keep /*keep*/, const auto& done) {
      const auto value = std::make_shared<int>();
      kept = value;
      sender.kept->set(value);
      done({});
    });
    line_to(callee)(Link::hello_frame(caller.cluster.hello()));
    deliver();
  }

  Link::Send line_to(Node& node) {
    return [this, &node](std::string frame) {
      largest_frame = std::max(largest_frame, frame.size());
      frames.emplace_back(&node, std::move(frame));
    };
  }

  void deliver() {
    while (!frames.empty() || pool.pending() > 0) {
      if (frames.empty()) {
        pool.run_one();
        continue;
      }
      const auto [node, frame] = frames.front();
      frames.pop_front();
      node->switchboard.receive("line", line_to(node == &caller ? callee : caller), frame);
    }
  }

  Callback<std::string> note() {
    return [this](Result<std::string> outcome) { reply = std::move(outcome); };
  }

  testing::ManualClock clock;
  Log log{LogFormat::text, clock, [](std::string_view /*line*/) {}};
  Metrics metrics;
  testing::ManualExecutor pool;
  std::deque<std::pair<Node*, std::string>> frames;
  std::size_t largest_frame = 0;
  std::optional<Result<std::string>> reply;
  std::weak_ptr<int> kept;
  Node caller{*this, "caller"};
  Node callee{*this, "callee"};
  Completion<std::string> hanging;
};

TEST_CASE_FIXTURE(Pair, "a large message crosses in frames of bounded size") {
  const std::string text(3 * max_frame_body_bytes, 'x');
  caller.cluster.calls.call("callee", Echo{text}, note());
  deliver();
  CHECK((reply.value().value() == text));
  CHECK(largest_frame < max_frame_body_bytes + 100);
}

TEST_CASE_FIXTURE(Pair, "a call that was never sent is told from one whose reply was lost") {
  caller.cluster.calls.call("callee", Hang{}, note());
  deliver();
  CHECK(!reply);
  caller.switchboard.hang_up("line");
  CHECK(reply.value().error().kind == ErrorKind::unknown_outcome);
  caller.cluster.calls.call("callee", Echo{}, note());
  CHECK(reply.value().error().kind == ErrorKind::unavailable);
  CHECK(!caller.cluster.view()->is_whole());
}

TEST_CASE_FIXTURE(Pair, "a call ends when its patience does") {
  caller.cluster.calls.call("callee", Hang{}, note(), 1s);
  deliver();
  clock.advance(1s);
  caller.cluster.tick();
  CHECK(reply.value().error().kind == ErrorKind::timed_out);
}

TEST_CASE_FIXTURE(Pair, "a node whose lease has run out is given no work, and is not waited for") {
  callee.cluster.lease_renewed(clock.now() + 10s, 10s);
  callee.cluster.leases_read({}, clock.now());
  callee.cluster.set_state(NodeState::ready);
  caller.cluster.calls.call("callee", Hang{}, note());
  deliver();
  CHECK(caller.cluster.view()->indexer_of("logs") == "callee");
  clock.advance(10s);
  callee.cluster.tick();
  deliver();
  CHECK(!caller.cluster.view()->indexer_of("logs"));
  CHECK(reply.value().error().kind == ErrorKind::unknown_outcome);
}

TEST_CASE_FIXTURE(Pair, "after a break in its lease, a node confirms no change until the others know of it") {
  Cluster& cluster = callee.cluster;
  const auto renew = [&] { cluster.lease_renewed(clock.now() + 10s, 10s); };
  const auto read = [&](const std::string& node_id, Time begun_at) {
    metastore::Lease lease{node_id, Time::max()};
    lease.cluster = cluster.contact();
    lease.cluster->host = "elsewhere";
    cluster.leases_read({lease}, begun_at);
  };
  renew();
  read("caller", clock.now());
  cluster.set_state(NodeState::ready);
  clock.advance(11s);
  bool is_confirmed = false;
  cluster.when_known([&] { is_confirmed = true; });
  renew();
  read("caller", clock.now() - 1ms);
  cluster.tick();
  CHECK(!is_confirmed);

  SUBCASE("they are all linked") {
    read("caller", clock.now());
  }
  SUBCASE("one is out of reach") {
    for (int second = 0; second < 11; ++second) {
      read("unlinked", clock.now());
      cluster.tick();
      CHECK(!is_confirmed);
      clock.advance(1s);
      renew();
    }
  }
  cluster.tick();
  CHECK(is_confirmed);
  CHECK(cluster.view()->own().state == NodeState::ready);
}

TEST_CASE_FIXTURE(Pair, "what is kept for a session goes with the session, or with the link") {
  SessionPointer session = caller.cluster.calls.open_session("callee");
  caller.cluster.calls.call(*session, Keep{}, [](const Result<>& outcome) { CHECK(outcome); });
  deliver();
  CHECK(!kept.expired());
  SUBCASE("the session ends") {
    session.reset();
    deliver();
  }
  SUBCASE("the link goes") {
    callee.switchboard.hang_up("line");
  }
  CHECK(kept.expired());
}

}  // namespace
}  // namespace millrace::cluster
