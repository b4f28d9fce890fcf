#include "sources/kafka/client_params.hpp"

#include <re2/re2.h>

#include "sources/kafka/rdkafka_consumer.hpp"

namespace millrace::sources {
namespace {

const ClientParams& fixed_params() {
  static const ClientParams params{
      {"auto.offset.reset", "error"},  // Any other value jumps over a missing offset in silence.
      {"enable.auto.commit", "false"},
      {"enable.auto.offset.store", "false"},
      {"enable.partition.eof", "true"},
      {"sasl.kerberos.min.time.before.relogin", "0"},  // Or librdkafka runs kinit, through a shell.
  };
  return params;
}

Result<> check_param(const std::string& name, const std::string& value) {
  static const RE2 well_formed("[a-z0-9._]+");
  static const RE2 loads_code(R"(plugin\..*|ssl\.engine.*|ssl\.providers|test\..*|sasl\.kerberos\.(kinit.*|keytab))");
  static const RE2 from_the_start("(?i)earliest|smallest|beginning|error");

  // librdkafka also takes a topic's settings with this prefix, by which they would slip past the checks below.
  const bool is_alias = name.starts_with("topic.") && !name.starts_with("topic.metadata.");
  if (!RE2::FullMatch(name, well_formed) || is_alias || value.contains('\0')) {
    return fail(ErrorKind::invalid_argument, "[{}] is not a Kafka setting that a source takes", name);
  }
  if (RE2::FullMatch(name, loads_code)) {
    return fail(ErrorKind::invalid_argument, "[{}] is refused, since it makes the node load or run code", name);
  }
  if (value == hidden_secret) {
    return fail(ErrorKind::invalid_argument, "[{}] is hidden in replies, so its real value must be given again", name);
  }
  if (name == "auto.offset.reset") {
    return RE2::FullMatch(value, from_the_start)
               ? Result<>()
               : fail(ErrorKind::unsupported, "[{}] must be earliest: a source reads all that a topic holds", name);
  }
  if (const auto fixed = fixed_params().find(name); fixed != fixed_params().end() && fixed->second != value) {
    return fail(ErrorKind::invalid_argument, "[{}] can only be [{}]", name, fixed->second);
  }
  return {};
}

}  // namespace

bool is_secret(std::string_view name) {
  static const RE2 secret(
      R"(password|passphrase|secret|jaas|key\.pem|oauthbearer\.(config|extensions)|sasl\.username)");
  return RE2::PartialMatch({name.data(), name.size()}, secret);
}

Result<> check_client_params(const ClientParams& params) {
  for (const auto& [name, value] : params) {
    TRY(check_param(name, value));
  }
  if (!params.contains("bootstrap.servers") && !params.contains("metadata.broker.list")) {
    return fail(ErrorKind::invalid_argument, "[client_params] needs [bootstrap.servers]");
  }
  return check_with_rdkafka(params);
}

Result<> check_client_files(const ClientParams& params, const SourceRoots& roots) {
  for (const auto& [name, value] : params) {
    if (name.ends_with(".location") && name != "ssl.ca.location") {
      TRY(roots.admit(value));
    }
  }
  return {};
}

ClientParams complete_client_params(ClientParams params, const std::string& group_id) {
  params.insert({
      {"client.id", "millrace"},
      {"fetch.max.bytes", "4194304"},  // A fetch is one allocation, and larger ones get fresh pages from the kernel.
      {"group.id", group_id},
      {"queued.max.messages.kbytes", "16384"},
      {"session.timeout.ms", "10000"},  // How long the partitions of a node that has crashed go unread.
  });
  ClientParams complete = fixed_params();
  complete.merge(params);
  return complete;
}

}  // namespace millrace::sources
