#include "storage/aws/credentials.hpp"

#include <doctest/doctest.h>

#include <filesystem>
#include <semaphore>

#include "storage/aws/awaited.hpp"
#include "storage/aws/credential_chain.hpp"
#include "storage/scratch_file.hpp"
#include "support/scripted_http.hpp"

namespace millrace::storage::aws {
namespace {

using namespace std::chrono_literals;

constexpr const char* role_in_xml =
    "<Response><Result><Credentials><AccessKeyId>role</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t"
    "</SessionToken><Expiration>2024-03-01T01:00:00.000Z</Expiration></Credentials></Result></Response>";
constexpr const char* role_in_json =
    R"({"AccessKeyId":"role","SecretAccessKey":"s","Token":"t","Expiration":"2024-03-01T01:00:00Z"})";

struct Machine {
  std::string file_with(std::string_view text) {
    files.push_back(
        ScratchFile::create(std::filesystem::temp_directory_path() / SystemRandomness().unique_id()).value());
    REQUIRE(files.back()->append(text));
    return files.back()->file().path();
  }

  [[nodiscard]] Result<Settings> settings() const { return Settings::load(testing::sealed_environment(variables)); }
  Result<Credentials> find() { return find_credentials(TRY(settings()), http, http.clock); }

  void check_role() {
    const Credentials found = find().value();
    CHECK(found.access_key == "role");
    CHECK(found.session_token == "t");
    CHECK(found.expiry == http.clock.now() + 1h);
  }

  std::map<std::string, std::string> variables;
  std::vector<std::shared_ptr<ScratchFile>> files;
  testing::ScriptedHttp http;
};

TEST_CASE_FIXTURE(Machine, "with nothing set up, the error says what to set and no one is asked") {
  CHECK(find().error().message == "found no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
  CHECK(http.sent.empty());
}

TEST_CASE_FIXTURE(Machine, "the environment comes before the profile, and half a pair of keys is an error") {
  variables["AWS_SHARED_CREDENTIALS_FILE"] = file_with("[default]\naws_access_key_id=file\naws_secret_access_key=s");
  CHECK(find()->access_key == "file");
  variables["AWS_ACCESS_KEY_ID"] = "variable";
  CHECK(find().error().message.ends_with("AWS_SECRET_ACCESS_KEY is missing"));
  variables["AWS_SECRET_ACCESS_KEY"] = "s";
  CHECK(find()->access_key == "variable");
}

TEST_CASE_FIXTURE(Machine,
                  "a home that cannot be entered holds no profiles, but a file that cannot be read is an error") {
  variables = {{"HOME", std::string(5000, 'x')}, {"AWS_CONFIG_FILE", ""}};
  CHECK(settings());
  variables["AWS_CONFIG_FILE"] = std::filesystem::temp_directory_path();
  CHECK(settings().error().message.ends_with("Is a directory"));
}

TEST_CASE_FIXTURE(Machine, "profiles are read as people and Windows write them") {
  variables["AWS_CONFIG_FILE"] = file_with(
      "\xEF\xBB\xBF[ profile  work ] # ours\r\n; note\r\n  Region = eu-west-1 \r\n  s3 =\r\n    region = nested\r\n"
      "  aws_access_key_id = overruled\r\n[default]\r\nregion=other");
  variables["AWS_SHARED_CREDENTIALS_FILE"] =
      file_with("[work]\r\naws_secret_access_key = a=b/c==\r\n\r\naws_access_key_id\t=\twork\r\n");
  variables["AWS_PROFILE"] = "work";
  CHECK(settings()->region == "eu-west-1");
  CHECK(find()->access_key == "work");
  CHECK(find()->secret_key == "a=b/c==");
  variables["AWS_PROFILE"] = "wrok";
  CHECK(settings().error().message == "AWS_PROFILE: there is no profile 'wrok'");
}

TEST_CASE_FIXTURE(Machine, "a profile that cannot be used does not fall through to another identity") {
  variables["AWS_CONTAINER_CREDENTIALS_FULL_URI"] = "http://127.0.0.1:9001/role";
  for (const char* lines : {"sso_session=x", "credential_process=x", "role_arn=r\nsource_profile=default"}) {
    variables["AWS_CONFIG_FILE"] = file_with(fmt::format("[default]\n{}", lines));
    CHECK(find().error().message.starts_with("cannot get AWS credentials from profile 'default'"));
  }
  CHECK(http.sent.empty());
}

TEST_CASE_FIXTURE(Machine, "a profile's role is assumed with the keys of its source") {
  variables["AWS_CONFIG_FILE"] = file_with(
      "[default]\nrole_arn=arn:r\nsource_profile=keys\nexternal_id=e\n"
      "[profile keys]\naws_access_key_id=source\naws_secret_access_key=s");
  http.reply(200, role_in_xml);
  check_role();
  CHECK(http.sent[0].body ==
        "Action=AssumeRole&ExternalId=e&RoleArn=arn%3Ar&RoleSessionName=millrace&Version=2011-06-15");
  CHECK(
      http.sent[0].headers["authorization"].starts_with("AWS4-HMAC-SHA256 Credential=source/20240301/us-east-1/sts/"));
}

TEST_CASE_FIXTURE(Machine, "a web identity is traded at STS, with its token out of the URL") {
  variables = {{"AWS_WEB_IDENTITY_TOKEN_FILE", file_with("a+b\n")},
               {"AWS_ROLE_ARN", "arn:r"},
               {"AWS_ENDPOINT_URL_STS", "http://127.0.0.1:9002"}};
  http.reply(200, role_in_xml);
  check_role();
  CHECK(http.sent[0].line == "POST http://127.0.0.1:9002/");
  CHECK(http.sent[0].body.ends_with("&WebIdentityToken=a%2Bb"));
}

TEST_CASE_FIXTURE(Machine, "a container's role is fetched with its token") {
  variables = {{"AWS_CONTAINER_CREDENTIALS_FULL_URI", "http://127.0.0.1:9001/role?id=1"},
               {"AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", file_with("proof\n")}};
  http.reply(200, role_in_json);
  check_role();
  CHECK(http.sent[0].line == "GET http://127.0.0.1:9001/role?id=1");
  CHECK(http.sent[0].headers["authorization"] == "proof");
}

TEST_CASE("a container's token travels in the clear only to loopback and the agents") {
  CHECK(may_serve_container_credentials({"http", "127.0.0.2"}));
  CHECK(may_serve_container_credentials({"https", "agent.invalid"}));
  CHECK_FALSE(may_serve_container_credentials({"http", "agent.invalid"}));
  CHECK_FALSE(may_serve_container_credentials({"http", "127.0.0.1.invalid"}));
}

TEST_CASE_FIXTURE(Machine, "an instance's role is fetched within a metadata session") {
  variables = {{"AWS_EC2_METADATA_DISABLED", "false"}, {"AWS_EC2_METADATA_SERVICE_ENDPOINT", "http://127.0.0.1:9003/"}};
  http.reply(200, "ticket");
  http.reply(200, "indexer\n");
  http.reply(200, role_in_json);
  check_role();
  CHECK(http.sent[0].line == "PUT http://127.0.0.1:9003/latest/api/token");
  CHECK(http.sent[2].line == "GET http://127.0.0.1:9003/latest/meta-data/iam/security-credentials/indexer");
  CHECK(http.sent[2].headers["x-aws-ec2-metadata-token"] == "ticket");
}

/// A cache each of whose fetches waits to be told its outcome.
struct Refreshing {
  void finish_fetch(Result<Credentials> outcome) {
    next = std::move(outcome);
    may_finish.release();
    finished.acquire();
  }

  Awaited<Credentials> ask() {
    return Awaited<Credentials>([this](auto done) { cache.get(done); });
  }

  testing::ManualClock clock;
  Result<Credentials> next;
  std::binary_semaphore may_finish{0};
  std::binary_semaphore finished{0};
  CredentialCache cache{[this] {
                          may_finish.acquire();
                          Result<Credentials> outcome = next;
                          finished.release();
                          return outcome;
                        },
                        clock};
};

TEST_CASE_FIXTURE(Refreshing, "credentials are refreshed ahead of their expiry while the old ones serve") {
  Awaited<Credentials> first = ask();
  Awaited<Credentials> second = ask();
  finish_fetch(Credentials{"old", "s", "t", clock.now() + 1h});
  CHECK(first.get()->access_key == "old");
  CHECK(second.get()->access_key == "old");

  clock.advance(56min);
  CHECK(ask().get()->access_key == "old");
  finish_fetch(Credentials{"new", "s", "t", clock.now() + 1h});
  clock.advance(5min);
  CHECK(ask().get()->access_key == "new");
}

TEST_CASE_FIXTURE(Refreshing, "a failed fetch fails those who wait, and the next one asks again") {
  Awaited<Credentials> first = ask();
  finish_fetch(fail(ErrorKind::unavailable, "down"));
  CHECK(first.get().error().message == "down");
  Awaited<Credentials> second = ask();
  finish_fetch(Credentials{"back", "s"});
  CHECK(second.get()->access_key == "back");
}

}  // namespace
}  // namespace millrace::storage::aws
