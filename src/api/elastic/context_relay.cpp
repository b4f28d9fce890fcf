#include "api/elastic/context_relay.hpp"

#include "base/join.hpp"
#include "cluster/cluster.hpp"

namespace millrace::api::elastic {
namespace {

using Ids = std::vector<std::string>;

struct RelayedResponse {
  std::uint16_t status = 0;
  std::vector<http::Header> headers;
  std::string body;
};

/// It keeps its credential, which the keeper checks again.
struct RelayedRequest {
  static constexpr std::string_view method = "http";
  using Reply = RelayedResponse;

  std::string verb;
  std::string target;
  std::vector<http::Header> headers;
  std::string body;
};

struct CloseContexts {
  static constexpr std::string_view method = "close_contexts";
  using Reply = Ids;

  std::string owner;
  Ids ids;
  bool scrolls = false;
};

void answer_relayed(Router& router, RelayedRequest relayed, const Completion<RelayedResponse>& done) {
  http::Body body(max_request_bytes, std::make_shared<http::BodyBudget>(2 * max_request_bytes));
  if (const Result<> copied = body.append(relayed.body); !copied) {
    done(fail(copied.error()));
    return;
  }
  router.handle({std::move(relayed.verb), std::move(relayed.target), std::move(relayed.headers), std::move(body), {}},
                [done](http::Response response) {
                  done(RelayedResponse{response.status, std::move(response.headers), std::move(response.body)});
                });
}

}  // namespace

void serve_contexts(Router& router, const std::shared_ptr<SearchContexts>& contexts) {
  if (router.services().cluster == nullptr) {
    return;
  }
  cluster::Calls& calls = router.services().cluster->calls;
  calls.serve<RelayedRequest>([&router](const cluster::Sender& /*sender*/, RelayedRequest request, const auto& done) {
    answer_relayed(router, std::move(request), done);
  });
  calls.serve<CloseContexts>(
      [&contexts = *contexts](const cluster::Sender& /*sender*/, const CloseContexts& request, const auto& done) {
        done(contexts.close(request.owner, request.ids, request.scrolls));
      });
}

std::string new_context_id(const Services& services) {
  const std::string secret = services.randomness.unique_id();
  return services.cluster == nullptr ? secret : fmt::format("{}.{}", services.cluster->view()->self, secret);
}

bool pass_to_keeper(Call& call, const std::string& context_id) {
  const std::string keeper = context_id.substr(0, context_id.find('.'));
  if (call.services.cluster == nullptr || !call.services.cluster->view()->is_linked(keeper)) {
    return false;
  }
  RelayedRequest relayed{call.request.method, call.request.target, call.request.headers, call.taken_body()};
  std::erase_if(relayed.headers, [](const http::Header& header) { return header.name == "content-encoding"; });
  call.services.cluster->calls.call(keeper, relayed, call.then<RelayedResponse>([&call](RelayedResponse response) {
    call.pass_on({response.status, std::move(response.headers), std::move(response.body)});
    return Result<>();
  }));
  return true;
}

void close_everywhere(Call& call, SearchContexts& contexts, const Ids& ids, bool scrolls, Callback<Ids> done) {
  const CloseContexts request{call.caller().name, ids, scrolls};
  Ids closed = contexts.close(request.owner, ids, scrolls);
  if (call.services.cluster == nullptr) {
    done(std::move(closed));
    return;
  }
  const std::vector<std::string> peers = call.services.cluster->view()->linked_peers();
  const Join<Ids> all(peers.size(), [closed, done = std::move(done)](const std::vector<Result<Ids>>& others) mutable {
    for (const Result<Ids>& more : others) {
      std::ranges::copy(more.value_or(Ids()), std::back_inserter(closed));
    }
    done(std::move(closed));
  });
  call.services.cluster->calls.call_each(peers, request, all);
}

}  // namespace millrace::api::elastic
