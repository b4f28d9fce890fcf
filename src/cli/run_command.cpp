#include "cli/commands.hpp"
#include "cli/settings.hpp"

namespace millrace::cli {
namespace {

Parameters node_flags() {
  const Parameters own{
      {"--grace", "TIME", "How long replaced splits are kept for running searches [10m]"},
      {"--listen", "HOST:PORT", "The HTTP address [127.0.0.1:7280]"},
      {"--credentials", "FILE", "Who may use the node; see `millrace credential` [DIR/credentials.yaml]"},
      {"--insecure", "", "Listen beyond loopback even with no credentials"},
      {.name = "--allowed-host",
       .value = "NAME",
       .help = "A further name that a node with no credentials answers to; may be repeated",
       .repeats = true},
      {"--tls-certificate", "FILE", "Serve HTTPS with this certificate and its chain, in PEM"},
      {"--tls-key", "FILE", "The certificate's key, in PEM"},
      {"--memory", "SIZE", "What the node may use in all [half of the machine or its container]"},
      {"--node-id", "ID", "Unique among the nodes of one storage [random, and kept in DIR]"},
      {"--cluster-listen", "HOST:PORT", "Join the other nodes of this storage, which connect here [none: alone]"},
      {"--cluster-advertise", "HOST:PORT", "What they connect to, if that is another address"},
      {"--cluster-id", "ID", "Nodes join only those with the same [millrace]"},
      {"--cluster-certificates", "DIR", "What `millrace certs` made; needed beyond loopback"},
      {"--roles", "LIST", "What it does for the cluster [indexer,searcher]"},
      {.name = "--source-root",
       .value = "DIR",
       .help = "A folder whose files sources may read; may be repeated [none]",
       .repeats = true},
      {"--log-format", "FORMAT", "text or json [text]"},
  };
  return storage_parameters() + own;
}

Result<Exit> run(const Arguments& arguments, const Program& program) {
  const config::NodeConfig config = TRY(read_settings(arguments, node_flags()));
  TRY(program.run_node(config).transform_error(as_failure));
  return Exit::success;
}

}  // namespace

Command run_command() {
  return {"run", "Start a node", node_flags(), run};
}

}  // namespace millrace::cli
