#include "actors/cluster/gateway.hpp"

#include <caf/actor_system_config.hpp>
#include <caf/io/broker.hpp>
#include <caf/io/middleman.hpp>
#include <caf/openssl/manager.hpp>
#include <caf/openssl/publish.hpp>
#include <map>
#include <optional>
#include <set>

#include "actors/runtime/messaging.hpp"
#include "cluster/certificates.hpp"
#include "cluster/probe.hpp"
#include "cluster/switchboard.hpp"

namespace millrace::actors {
namespace {

using namespace std::chrono_literals;

constexpr Duration tick_interval = 250ms;
constexpr caf::timespan heartbeat_interval = 1s;
constexpr caf::timespan silence_limit = 5s;
/// Two nodes that dial each other at once may both fail, so the one with the greater id waits this much longer.
constexpr Duration courtesy = 750ms;
constexpr Duration redial_delay = 500ms;

/// Takes the frames of other nodes. As a broker it runs on the middleman's own thread, which saves half of the thread
/// wake-ups of a call.
class Exchange final : public caf::io::broker {
 public:
  Exchange(caf::actor_config& settings, cluster::Cluster* cluster)
      : broker(settings), switchboard_(std::in_place, *cluster) {}

  [[nodiscard]] const char* name() const override { return "_node/exchange"; }

  caf::behavior make_behavior() override {
    set_exception_handler([](std::exception_ptr& exception) { return to_caf_error(from_exception(exception)); });
    set_down_handler([this](const caf::down_msg& down) { switchboard_->hang_up(line_of(down.source)); });
    set_default_handler(caf::drop);
    set_error_handler([](caf::error& /*bounced*/) {});
    return {[this](const std::string& frame) { receive(caf::actor_cast<caf::actor>(current_sender()), frame); }};
  }

  void on_exit() override { switchboard_.reset(); }

 private:
  static cluster::Switchboard::Line line_of(const caf::actor_addr& peer) {
    return fmt::format("{}@{}", peer.id(), to_string(peer.node()));
  }

  void receive(const caf::actor& peer, const std::string& frame) {
    if (!peer) {
      return;
    }
    const cluster::Switchboard::Line line = line_of(peer.address());
    const bool was_linked = switchboard_->has(line);
    const auto send = [self = caf::actor_cast<caf::actor>(this), peer](std::string bytes) {
      caf::send_as(self, peer, std::move(bytes));
    };
    switchboard_->receive(line, send, frame);
    if (!was_linked && switchboard_->has(line)) {
      monitor(peer);
    }
  }

  std::optional<cluster::Switchboard> switchboard_;
};

/// Makes the connections that the exchange then uses. The two stop together.
class Gateway final : public caf::event_based_actor {
 public:
  Gateway(caf::actor_config& settings, const GatewayConfig& config, caf::actor exchange)
      : event_based_actor(settings), config_(config), exchange_(std::move(exchange)) {}

  [[nodiscard]] const char* name() const override { return "_node/gateway"; }

  caf::behavior make_behavior() override {
    set_exception_handler([](std::exception_ptr& exception) { return to_caf_error(from_exception(exception)); });
    link_to(exchange_);
    watch_ = config_.cluster.watch(self_.signal([this] { dial_missing(); }));
    tick();
    return {[](Local<Continuation>& continuation) { continuation.value(); }};
  }

  void on_exit() override {
    watch_.reset();
    exchange_ = nullptr;
  }

 private:
  struct Dialling {
    std::chrono::steady_clock::time_point due;
    bool is_under_way = false;
    std::string last_failure = {};
  };

  void tick() {
    config_.cluster.tick();
    dial_missing();
    self_.after(tick_interval, [this] { tick(); });
  }

  [[nodiscard]] Duration head_start_of(const std::string& node_id) const {
    return node_id < config_.cluster.view()->self ? courtesy : Duration::zero();
  }

  void dial_missing() {
    const auto missing = config_.cluster.missing();
    std::erase_if(diallings_, [&](const auto& entry) { return !missing.contains(entry.first); });
    const bool is_newcomer = config_.cluster.view()->own().state == cluster::NodeState::starting;
    for (const auto& [node_id, contact] : missing) {
      const auto due = self_.now() + (is_newcomer ? Duration::zero() : head_start_of(node_id));
      Dialling& dialling = diallings_.try_emplace(node_id, due).first->second;
      if (dialling.due <= self_.now() && !std::exchange(dialling.is_under_way, true)) {
        dial(node_id, contact);
      }
    }
  }

  /// The middleman connects one at a time and blocks as it does, so it is given only addresses that answer.
  void dial(const std::string& node_id, const metastore::ClusterContact& contact) {
    self_.offload(
        config_.io, [contact] { return cluster::probe(contact); },
        [this, node_id, port = static_cast<std::uint16_t>(contact.port)](const Result<std::string>& host) {
          host ? connect(node_id, *host, port) : end_dialling(node_id, host.error().message);
        });
  }

  void connect(const std::string& node_id, const std::string& host, std::uint16_t port) {
    const caf::io::middleman_actor middleman = system().has_openssl_manager()
                                                   ? system().openssl_manager().actor_handle()
                                                   : system().middleman().actor_handle();
    request(middleman, 2 * silence_limit, caf::connect_atom::value, host, port)
        .then(
            [this, node_id](const caf::node_id& /*node*/, const caf::strong_actor_ptr& peer,
                            const std::set<std::string>& /*interface*/) {
              if (peer) {
                caf::send_as(exchange_, caf::actor_cast<caf::actor>(peer),
                             cluster::Link::hello_frame(config_.cluster.hello()));
              }
              end_dialling(node_id, "");
            },
            [this, node_id](const caf::error& error) { end_dialling(node_id, system().render(error)); });
  }

  void end_dialling(const std::string& node_id, const std::string& failure) {
    const auto found = diallings_.find(node_id);
    if (found == diallings_.end()) {
      return;
    }
    if (!failure.empty() && failure != found->second.last_failure) {
      config_.log.warning("node not reached", {{"node", node_id}, {"reason", failure}});
    }
    found->second = {self_.now() + redial_delay + head_start_of(node_id), false, failure};
  }

  Self self_{this};
  GatewayConfig config_;
  caf::actor exchange_;
  std::shared_ptr<const void> watch_;
  std::map<std::string, Dialling> diallings_;
};

}  // namespace

void configure_network(caf::actor_system_config& system, const config::ClusterConfig& config) {
  if (!config.listen) {
    return;
  }
  system.load<caf::io::middleman>();
  const std::string identifier = fmt::format("millrace/{}/{}", cluster::protocol_version, config.id);
  put(system.content, "middleman.app-identifiers", std::vector{identifier});
  put(system.content, "middleman.heartbeat-interval", heartbeat_interval);
  put(system.content, "middleman.connection-timeout", silence_limit);
  // A frame is a string, so there is nothing for a worker to decode.
  put(system.content, "middleman.workers", 0);
  if (!config.certificates.empty()) {
    const cluster::CertificateFiles files(config.certificates);
    system.load<caf::openssl::manager>();
    system.openssl_cafile = files.authority;
    system.openssl_certificate = files.certificate;
    system.openssl_key = files.key;
  }
}

Result<caf::actor> open_gateway(caf::actor_system& system, const GatewayConfig& config) {
  const auto& [host, port] = *config.settings.listen;
  caf::actor_config on_multiplexer(&system.middleman().backend());
  const caf::actor exchange = system.spawn_class<Exchange, caf::no_spawn_options>(on_multiplexer, &config.cluster);
  const caf::expected<std::uint16_t> published = system.has_openssl_manager()
                                                     ? caf::openssl::publish(exchange, port, host.c_str(), true)
                                                     : system.middleman().publish(exchange, port, host.c_str(), true);
  if (!published) {
    stop(exchange);
    return fail(ErrorKind::unavailable, "cannot listen for the cluster on {}:{}: {}", host, port,
                system.render(published.error()));
  }
  return system.spawn<Gateway>(config, exchange);
}

}  // namespace millrace::actors
