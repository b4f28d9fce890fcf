#include "cli/commands.hpp"
#include "cluster/certificates.hpp"

namespace millrace::cli {
namespace {

Result<Exit> make(const Arguments& arguments, const Program& /*program*/) {
  const std::string folder = arguments.get("DIR");
  TRY(cluster::make_certificates(folder));
  fmt::print(stderr, "Made ca.pem, node.pem and node.key in {}. Copy the folder to every node, and name it in {}.\n",
             folder, "--cluster-certificates");
  return Exit::success;
}

}  // namespace

Command certs_command() {
  return {"certs",
          "Make the certificates with which a cluster's nodes know each other",
          {{.name = "DIR", .value = "DIR", .help = "The folder to put them in", .required = true}},
          make};
}

}  // namespace millrace::cli
