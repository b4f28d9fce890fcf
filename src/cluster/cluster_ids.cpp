#include "cluster/cluster_ids.hpp"

#include <algorithm>
#include <map>

namespace millrace::cluster {
namespace {

using ingest::IdClaim;
using ingest::IdHash;
using ClaimPointer = std::shared_ptr<IdClaim>;

struct ClaimIds {
  static constexpr std::string_view method = "claim_ids";
  using Reply = IdClaim;

  std::vector<IdHash> ids;
};

struct SettleIds {
  static constexpr std::string_view method = "settle_ids";
  using Reply = void;

  std::vector<IdClaim::Fate> fates;
};

void serve_claims(Calls& calls, ingest::RecentIds& local) {
  calls.serve<ClaimIds>([&local](const Sender& sender, ClaimIds request, const auto& done) {
    local.claim(std::move(request.ids), [kept = sender.kept, done](const ClaimPointer& claim) {
      IdClaim known{{}, claim->fates, claim->forgotten_up_to};
      // So they stay, if the claimant is lost.
      std::ranges::replace(claim->fates, IdClaim::Fate::not_stored, IdClaim::Fate::unknown);
      kept->set(claim);
      done(std::move(known));
    });
  });
  calls.serve<SettleIds>([](const Sender& sender, SettleIds request, const auto& done) {
    if (const ClaimPointer claim = sender.kept->get<IdClaim>(); claim && claim->ids.size() == request.fates.size()) {
      claim->fates = std::move(request.fates);
    }
    sender.kept->set(nullptr);
    done({});
  });
}

NodeIds ready_indexers(const View& view) {
  NodeIds indexers;
  for (const Member& member : view.members) {
    if (member.indexes && member.state == NodeState::ready) {
      indexers.insert(member.node_id);
    }
  }
  return indexers;
}

}  // namespace

/// Claims from one node after another, in the order of their ids, so that no two claims wait for each other.
class ClusterIds::Claiming : public std::enable_shared_from_this<Claiming> {
 public:
  Claiming(ClusterIds& owner, std::vector<IdHash> ids, Granted granted)
      : owner_(owner), whole_{std::move(ids)}, granted_(std::move(granted)) {
    whole_.fates.resize(whole_.ids.size(), IdClaim::Fate::not_stored);
    std::map<std::uint16_t, std::string> keepers;
    for (std::size_t place = 0; place < whole_.ids.size(); ++place) {
      const auto [keeper, is_new] = keepers.try_emplace(ingest::family_of(whole_.ids[place]));
      if (is_new) {
        keeper->second = view_->indexer_of(std::to_string(keeper->first)).value_or(view_->self);
      }
      shares_[keeper->second].places.push_back(place);
    }
    next_ = shares_.begin();
  }
  Claiming(const Claiming&) = delete;
  Claiming& operator=(const Claiming&) = delete;

  ~Claiming() {
    for (const auto& [node_id, share] : shares_) {
      std::vector<IdClaim::Fate> fates = picked(whole_.fates, share);
      if (share.local) {
        share.local->fates = std::move(fates);
      } else if (share.session) {
        calls().call(*share.session, SettleIds{std::move(fates)}, [session = share.session](const Result<>&) {});
      }
    }
  }

  void go_on() {
    if (next_ == shares_.end()) {
      std::exchange(granted_, nullptr)({shared_from_this(), &whole_});
      return;
    }
    Share& share = next_->second;
    if (next_->first == view_->self) {
      owner_.local_.claim(picked(whole_.ids, share), [self = shared_from_this(), &share](const ClaimPointer& claim) {
        share.local = claim;
        self->take(*claim);
      });
      return;
    }
    share.session = calls().open_session(next_->first);
    calls().call(
        *share.session, ClaimIds{picked(whole_.ids, share)},
        [self = shared_from_this()](const Result<IdClaim>& known) { known ? self->take(*known) : self->miss(); });
  }

 private:
  struct Share {
    std::vector<std::size_t> places;
    ClaimPointer local;
    SessionPointer session;
  };

  template <class T>
  static std::vector<T> picked(const std::vector<T>& all, const Share& share) {
    std::vector<T> some;
    std::ranges::transform(share.places, std::back_inserter(some), [&](std::size_t place) { return all[place]; });
    return some;
  }

  [[nodiscard]] Calls& calls() const { return owner_.cluster_.calls; }

  void take(const IdClaim& known) {
    const std::vector<std::size_t>& places = (next_++)->second.places;
    for (std::size_t place = 0; place < known.fates.size(); ++place) {
      whole_.fates[places.at(place)] = known.fates[place];
    }
    whole_.forgotten_up_to = std::max(whole_.forgotten_up_to, known.forgotten_up_to);
    go_on();
  }

  void miss() {
    next_->second.session.reset();
    if (owner_.cluster_.view() != view_) {
      owner_.claim(whole_.ids, std::move(granted_));
    } else {
      take({.ids = {}, .forgotten_up_to = Time::max()});
    }
  }

  ClusterIds& owner_;
  ViewPointer view_ = owner_.cluster_.view();
  IdClaim whole_;
  Granted granted_;
  std::map<std::string, Share> shares_;
  std::map<std::string, Share>::iterator next_;
};

ClusterIds::ClusterIds(Cluster& cluster, ingest::RecentIds& local)
    : cluster_(cluster), local_(local), watch_(cluster.watch([this, known = NodeIds()]() mutable {
        const NodeIds indexers = ready_indexers(*cluster_.view());
        if (std::exchange(known, indexers) != indexers) {
          local_.doubt();
        }
      })) {
  serve_claims(cluster.calls, local);
}

void ClusterIds::claim(std::vector<IdHash> ids, Granted granted) {
  std::make_shared<Claiming>(*this, std::move(ids), std::move(granted))->go_on();
}

}  // namespace millrace::cluster
