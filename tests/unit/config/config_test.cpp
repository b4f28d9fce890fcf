#include <doctest/doctest.h>

#include "config/node_config.hpp"
#include "config/units.hpp"

namespace millrace::testing {
namespace {

using namespace std::chrono_literals;
using namespace config;

TEST_CASE("durations and sizes need a unit, and cannot overflow") {
  CHECK(parse_duration("0s") == 0s);
  CHECK(parse_duration("1h 30m") == 90min);
  CHECK(parse_duration("30 days") == 30 * 24h);
  CHECK(parse_size("2 GB") == 2'000'000'000);
  CHECK(parse_size("64KiB") == 65'536);
  for (const char* text : {"", "10", "s", "-1s", "1.5h", "1 fortnight", "99999999999999999999s", "60y 60y"}) {
    CHECK_FALSE(parse_duration(text));
  }
  CHECK_FALSE(parse_size("0MiB"));
  CHECK_FALSE(parse_size("99999999TiB"));
  for (const Duration duration : std::initializer_list<Duration>{0s, 1500ms, 90min, 48h}) {
    CHECK(parse_duration(spell_duration(duration)) == duration);
  }
}

TEST_CASE("a config file sets what it names, and a mistake in it names the setting") {
  NodeConfig config;
  REQUIRE(apply_yaml(config, "listen: '[::1]:9200'\ngrace: 1m\nstorage: s3://bucket/logs\n"));
  CHECK(config.listen.host == "::1");
  CHECK(config.listen.port == 9200);
  CHECK(config.indexing.grace == 1min);
  CHECK(config.storage_location().kind == StorageLocation::Kind::bucket);
  for (const std::string yaml : {"listen: 9200", "listen: a:65536", "storage: ftp://a", "grase: 1m", "node_id: a/b",
                                 "grace: 1m\ngrace: 2m", "data_dir: [a]"}) {
    CHECK(apply_yaml(config, yaml).error().message.starts_with(yaml.substr(0, yaml.find(':'))));
  }
  CHECK_FALSE(apply_yaml(config, "a: ["));
}

TEST_CASE("an unknown setting suggests the one that was meant, if any is near") {
  NodeConfig config;
  for (const auto& [slip, meant] : {std::pair("lisetn", "listen"),
                                    {"data-dir", "data_dir"},
                                    {"dataDir", "data_dir"},
                                    {"source_roots", "source_root"},
                                    {"ingest_memroy", "ingest_memory"}}) {
    CHECK(apply_setting(config, slip, "1").error().message.ends_with(fmt::format("did you mean {}?", meant)));
  }
  CHECK(apply_setting(config, "colour", "1").error().message == "colour: there is no such setting");
}

TEST_CASE("the environment overrides the file, adds to its lists, and leaves other programs' variables alone") {
  NodeConfig config;
  REQUIRE(apply_yaml(config, "grace: 1m\ndata_dir: kept\nsource_root: [/a, /b]"));
  const char* const variables[] = {
      "MILLRACE_GRACE=2m", "MILLRACE_SOURCE_ROOT=/c,/d", "MILLRACE_DATA_DIR=", "GRACE=3m", "MILLRACE_ENDPOINT=x",
      "MILLRACE_TOKEN=x",  "MILLRACE_PORT=tcp://x",      "MILLRACE_SEED=1",    nullptr};
  REQUIRE(apply_environment(config, variables));
  CHECK(config.indexing.grace == 2min);
  CHECK(config.data_dir == "kept");
  CHECK(config.source_roots == std::vector<std::string>{"/a", "/b", "/c", "/d"});

  const char* const slip[] = {"MILLRACE_DATADIR=x", nullptr};
  CHECK(apply_environment(config, slip).error().message.ends_with("did you mean MILLRACE_DATA_DIR?"));
  const char* const wrong[] = {"MILLRACE_INSECURE=yes", nullptr};
  CHECK(apply_environment(config, wrong).error().message.starts_with("MILLRACE_INSECURE: "));
}

}  // namespace
}  // namespace millrace::testing
