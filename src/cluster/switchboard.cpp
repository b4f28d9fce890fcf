#include "cluster/switchboard.hpp"

#include <algorithm>

#include "proto/cluster.pb.h"

namespace millrace::cluster {

Switchboard::~Switchboard() {
  cluster_.stop();
  while (!links_.empty()) {
    hang_up(Line(links_.begin()->first));
  }
}

void Switchboard::receive(const Line& line, const Link::Send& send, const std::string& bytes) {
  proto::Frame frame;
  if (!frame.ParseFromString(bytes)) {
    return;
  }
  if (frame.kind() != proto::Frame::HELLO) {
    if (has(line)) {
      cluster_.calls.receive(links_.at(line), std::move(frame));
    }
  } else if (const Result<Member> peer = decode<Member>(frame.body()); peer && peer->node_id != cluster_.view()->self) {
    greeted(line, send, *peer);
  }
}

void Switchboard::greeted(const Line& line, const Link::Send& send, const Member& peer) {
  if (!has(line)) {
    // The node may have started again before its last connection was seen to go.
    const auto earlier =
        std::ranges::find_if(links_, [&](const auto& entry) { return entry.second->node_id() == peer.node_id; });
    if (earlier != links_.end()) {
      hang_up(Line(earlier->first));
    }
    links_.emplace(line, std::make_shared<Link>(peer.node_id, send));
  }
  cluster_.greeted(links_.at(line), peer);
}

void Switchboard::hang_up(const Line& line) {
  if (const auto gone = links_.extract(line)) {
    cluster_.unlinked(*gone.mapped());
  }
}

}  // namespace millrace::cluster
