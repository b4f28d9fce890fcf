#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "cluster/cluster.hpp"

namespace millrace::cluster {

/// Makes links of the connections that greet this node, and routes their frames. Not thread-safe.
class Switchboard {
 public:
  /// Names a connection. One that replaces it may have the same name.
  using Line = std::string;

  explicit Switchboard(Cluster& cluster) : cluster_(cluster) {}
  Switchboard(const Switchboard&) = delete;
  Switchboard& operator=(const Switchboard&) = delete;
  ~Switchboard();

  [[nodiscard]] bool has(const Line& line) const { return links_.contains(line); }

  /// `send` is for the way back.
  void receive(const Line& line, const Link::Send& send, const std::string& bytes);
  void hang_up(const Line& line);

 private:
  void greeted(const Line& line, const Link::Send& send, const Member& peer);

  Cluster& cluster_;
  std::map<Line, std::shared_ptr<Link>> links_;
};

}  // namespace millrace::cluster
