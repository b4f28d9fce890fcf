#include "query/yaml.hpp"
#include "sources/kafka/client_params.hpp"
#include "sources/source_config.hpp"
#include "test_pipeline.hpp"

namespace millrace::testing {
namespace {

using namespace sources;

Result<SourceConfig> parse(const std::string& yaml) {
  return parse_source_config(TRY(query::parse_yaml("version: 0.8\nsource_id: logs\n" + yaml, "the config")));
}

std::string kafka(std::string_view param) {
  return fmt::format("source_type: kafka\nparams: {{topic: t, client_params: {{bootstrap.servers: b, {}}}}}", param);
}

std::string queue(std::string_view url, std::string_view more = "") {
  return fmt::format(
      "source_type: file\nparams: {{notifications: [{{type: sqs, queue_url: '{}', "
      "message_type: raw_uri, {}}}]}}",
      url, more);
}

TEST_CASE("every kind of config is stored as it was given") {
  for (const std::string& yaml : {
           std::string("source_type: file\ninput_format: plain_text\nparams: {filepath: 's3://b/a \"b\".gz'}"),
           queue("https://sqs.eu-west-1.amazonaws.com/1/q.fifo",
                 "visibility_timeout_secs: 2, deduplication_window_duration_secs: 3, "
                 "deduplication_window_max_messages: 4, deduplication_cleanup_interval_secs: 5"),
           "num_pipelines: 3\nenabled: False\n" + kafka("sasl.password: 0123, auto.offset.reset: earliest"),
       }) {
    CAPTURE(yaml);
    const SourceConfig config = parse(yaml).value();
    CHECK(stored_config({config.type(), to_json(config, Secrets::kept), config.enabled, 0, {}}).value() == config);
  }
}

TEST_CASE("no secret is shown") {
  for (const char* name : {"sasl.password", "ssl.key.password", "ssl.key.pem", "ssl.keystore.password",
                           "sasl.oauthbearer.config", "sasl.oauthbearer.client.secret"}) {
    CAPTURE(name);
    const SourceConfig config{"logs", KafkaParams{"t", {{name, "hunter2"}}}};
    CHECK(mentions(to_json(config, Secrets::kept), "hunter2"));
    CHECK_FALSE(mentions(to_json(config, Secrets::hidden), "hunter2"));
  }
}

TEST_CASE("a config that is wrong or unsafe is refused by name") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {kafka("plugin.library.paths: /nowhere.so"), "load or run code"},
      {kafka("ssl.engine.location: /nowhere.so"), "load or run code"},
      {kafka("ssl.providers: legacy"), "load or run code"},
      {kafka("sasl.kerberos.kinit.cmd: 'true'"), "load or run code"},
      {kafka("sasl.kerberos.min.time.before.relogin: 1"), "can only be [0]"},
      {kafka(R"("ssl.ca.location\0": x)"), "not a Kafka setting"},
      {kafka("topic.auto.offset.reset: latest"), "not a Kafka setting"},
      {kafka("auto.offset.reset: latest"), "must be earliest"},
      {kafka("enable.auto.commit: true"), "can only be [false]"},
      {kafka("sasl.password: '***redacted***'"), "must be given again"},
      {kafka("sesion.timeout.ms: 5"), "sesion.timeout.ms"},
      {"source_type: kafka\nparams: {topic: t, client_params: {}}", "bootstrap.servers"},
      {"source_type: kafka\nparams: {topic: ^.*}", "[topic]"},
      {"transform: {script: x}\n" + kafka(""), "[transform] is not supported"},
      {"input_format: otlp_logs_json\n" + kafka(""), "[input_format]"},
      {"num_pipelines: 0\n" + kafka(""), "[num_pipelines]"},
      {"source_type: kinesis\nparams: {}", "[source_type]"},
      {"source_type: file\nparams: {}", "[filepath] or [notifications]"},
      {"source_type: file\nparams: {filepath: relative.json}", "absolute path"},
      {"source_type: file\nnum_pipelines: 2\nparams: {filepath: /a}", "single file"},
      {queue("https://user:password@host/1/q"), "[queue_url]"},
      {queue("https://host/1/q", "visibility_timeout_secs: 43201"), "from 1 to 43200"},
      {"params: &loop [*loop]", "aliases"},
      {"params: caf\xE9", "not UTF-8"},
      {"params: [", "line"},
  };
  for (const auto& test : cases) {
    const Result<SourceConfig> config = parse(test.first);
    const std::string message = config ? "accepted" : config.error().message;
    CHECK_MESSAGE(mentions(message, test.second), test.first, " gave: ", message);
  }
}

TEST_CASE("a key of the node's must lie under a source root") {
  CHECK(check_client_files({{"ssl.ca.location", "/etc/ssl/certs"}}, {}));
  CHECK_FALSE(check_client_files({{"ssl.key.location", "/etc/ssl/private/node.key"}}, {}));
}

TEST_CASE("the settings that exactly-once reading needs win over the user's, and the user's over defaults") {
  const ClientParams params = complete_client_params({{"auto.offset.reset", "earliest"}, {"group.id", "mine"}}, "ours");
  CHECK(params.at("auto.offset.reset") == "error");
  CHECK(params.at("group.id") == "mine");
}

}  // namespace
}  // namespace millrace::testing
