#include "cluster/part_calls.hpp"

#include "cluster/pin_calls.hpp"
#include "cluster/spec_coding.hpp"
#include "search/local_part.hpp"

namespace millrace::cluster {
namespace {

using search::LocalPart;

constexpr Metric searched_parts{"millrace_searched_parts_total", "Parts of searches that other nodes have sent here."};

struct SearchPart {
  static constexpr std::string_view method = "search";
  using Reply = search::PartReport;

  search::PartOrder order;
};

struct RefinePart {
  static constexpr std::string_view method = "refine";
  using Reply = splitindex::Excerpt;

  splitindex::TermsDemand demand;
};

struct FetchPart {
  static constexpr std::string_view method = "fetch";
  using Reply = search::PartDocuments;

  std::vector<std::uint32_t> rows;
};

class RemotePart final : public search::Part {
 public:
  RemotePart(Calls& calls, const std::string& node_id, std::function<void()> on_fault)
      : calls_(calls), session_(calls.open_session(node_id)), on_fault_(std::move(on_fault)) {}

  void search(search::PartOrder order, std::stop_token stop, Callback<search::PartReport> done) override {
    // A search also stops its leaves when they have all finished, and by then the session must be let be.
    using Canceller = std::optional<std::stop_callback<std::function<void()>>>;
    const auto canceller = std::make_shared<Canceller>(std::in_place, stop, [weak = std::weak_ptr(session_)] {
      if (const SessionPointer session = weak.lock()) {
        session->end();
      }
    });
    ask(SearchPart{std::move(order)}, stop, [canceller, done = std::move(done)](Result<search::PartReport> report) {
      canceller->reset();
      done(std::move(report));
    });
  }

  void refine(splitindex::TermsDemand demand, Callback<splitindex::Excerpt> done) override {
    ask(RefinePart{std::move(demand)}, {}, std::move(done));
  }

  void fetch(std::vector<std::uint32_t> rows, Callback<search::PartDocuments> done) override {
    ask(FetchPart{std::move(rows)}, {}, std::move(done));
  }

 private:
  template <class Request>
  void ask(const Request& request, std::stop_token stop, Callback<typename Request::Reply> done) {
    auto judge = [session = session_, on_fault = on_fault_, stop = std::move(stop),
                  done = std::move(done)](auto reply) {
      if (!reply && !stop.stop_requested() && reply.error().kind != ErrorKind::too_large) {
        on_fault();
      }
      done(std::move(reply));
    };
    calls_.call(*session_, request, std::move(judge));
  }

  Calls& calls_;
  SessionPointer session_;
  std::function<void()> on_fault_;
};

std::unexpected<Error> not_kept() {
  return fail(ErrorKind::unavailable, "the search is no longer kept");
}

}  // namespace

void serve_parts(Calls& calls, search::LeafResources& resources, Metrics& metrics) {
  calls.serve<SearchPart>([&resources, &metrics](const Sender& sender, SearchPart request, const auto& done) {
    metrics.count(searched_parts, {});
    const auto part =
        std::make_shared<LocalPart>(resources, pinned_runs(sender, request.order.pin, request.order.index));
    part->search(std::move(request.order), sender.kept->ended.get_token(),
                 [part, kept = sender.kept, done](Result<search::PartReport> report) {
                   kept->set(part->has_more() ? part : nullptr);
                   done(std::move(report));
                 });
  });
  calls.serve<RefinePart>([](const Sender& sender, RefinePart request, const auto& done) {
    const std::shared_ptr<LocalPart> part = sender.kept->get<LocalPart>();
    part ? part->refine(std::move(request.demand), done) : done(not_kept());
  });
  calls.serve<FetchPart>([](const Sender& sender, FetchPart request, const auto& done) {
    const std::shared_ptr<LocalPart> part = sender.kept->get<LocalPart>();
    sender.kept->set(nullptr);
    part ? part->fetch(std::move(request.rows), done) : done(not_kept());
  });
}

std::shared_ptr<search::Part> open_remote_part(Calls& calls, const std::string& node_id,
                                               std::function<void()> on_fault) {
  return std::make_shared<RemotePart>(calls, node_id, std::move(on_fault));
}

}  // namespace millrace::cluster
