#include "storage/aws/credential_chain.hpp"

#include <absl/strings/match.h>
#include <arpa/inet.h>

#include "storage/aws/reply.hpp"
#include "storage/aws/signature.hpp"

namespace millrace::storage::aws {
namespace {

constexpr int longest_role_chain = 8;
constexpr Duration metadata_patience = std::chrono::seconds(2);

Result<Credentials> from_keys(const Variables& place, const std::string& access_key, const std::string& secret_key,
                              const std::string& session_token) {
  if (!place.has(access_key) || !place.has(secret_key)) {
    return fail(ErrorKind::io, "{} is missing", place.has(access_key) ? secret_key : access_key);
  }
  return Credentials{place[access_key], place[secret_key], place[session_token]};
}

/// STS and the metadata services use the same names, but for the token.
Result<Credentials> from_reply(const std::string& body) {
  const Variables fields = read_fields(body);
  Credentials credentials =
      TRY(from_keys(fields, "AccessKeyId", "SecretAccessKey", fields.has("Token") ? "Token" : "SessionToken"));
  if (fields.has("Expiration")) {
    credentials.expiry = TRY(parse_time(fields["Expiration"]));
  }
  return credentials;
}

Result<Credentials> from(std::string_view place, Result<Credentials> found) {
  if (found) {
    return found;
  }
  const ErrorKind kind = found.error().kind;
  const bool keeps_kind = kind == ErrorKind::unavailable || kind == ErrorKind::cancelled;
  return fail(keeps_kind ? kind : ErrorKind::io, "cannot get AWS credentials from {}: {}", place,
              found.error().message);
}

struct Chain {
  const Settings& settings;
  const Variables& environment;
  HttpClient& http;
  const Clock& clock;

  [[nodiscard]] Result<Credentials> find() const {
    if (environment.has("AWS_ACCESS_KEY_ID")) {
      return from("the environment",
                  from_keys(environment, "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"));
    }
    if (environment.has("AWS_WEB_IDENTITY_TOKEN_FILE")) {
      const Variables role{{{"role_arn", environment["AWS_ROLE_ARN"]},
                            {"role_session_name", environment["AWS_ROLE_SESSION_NAME"]},
                            {"web_identity_token_file", environment["AWS_WEB_IDENTITY_TOKEN_FILE"]}}};
      return from("the web identity", from_web_identity(role));
    }
    for (const char* line : {"aws_access_key_id", "role_arn", "credential_process", "sso_session", "sso_start_url"}) {
      if (settings.profiles.at(settings.profile_name).has(line)) {
        return from(fmt::format("profile '{}'", settings.profile_name), from_profile(settings.profile_name, 0));
      }
    }
    if (environment.has("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI") ||
        environment.has("AWS_CONTAINER_CREDENTIALS_FULL_URI")) {
      return from("the container's role", from_container());
    }
    if (absl::EqualsIgnoreCase(environment["AWS_EC2_METADATA_DISABLED"], "true")) {
      return fail(ErrorKind::io, "found no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    }
    return from("the environment, a profile or the instance's role", from_instance());
  }

  [[nodiscard]] Result<std::string> fetch(HttpRequest request) const {
    Result<HttpResponse> response = http.send(std::move(request));
    if (!response) {
      const Error& error = response.error();
      return fail({error.kind == ErrorKind::unknown_outcome ? ErrorKind::unavailable : error.kind, error.message});
    }
    if (!response->ok()) {
      const Refusal refusal(*response);
      return fail({refusal.is_transient() ? ErrorKind::unavailable : ErrorKind::io, refusal.description});
    }
    return std::move(response->body);
  }

  [[nodiscard]] Result<std::string> fetch_metadata(std::string method, std::string url, Headers headers) const {
    return fetch({.method = std::move(method),
                  .url = std::move(url),
                  .headers = std::move(headers),
                  .patience = metadata_patience,
                  .bypass_proxy = true});
  }

  /// `caller` signs the request, where the form carries no proof of its own.
  [[nodiscard]] Result<Credentials> assume_role(const Variables& role, Parameters form,
                                                const Credentials* caller) const {
    if (!role.has("role_arn")) {
      return fail(ErrorKind::io, "no role is named");
    }
    form["Version"] = "2011-06-15";
    form["RoleArn"] = role["role_arn"];
    form["RoleSessionName"] = role.has("role_session_name") ? role["role_session_name"] : "millrace";
    const std::string body = encode_parameters(form);
    const Url url = TRY(settings.endpoint("sts"));
    Headers headers{{"content-type", "application/x-www-form-urlencoded"}};
    if (caller != nullptr) {
      headers = Signer{*caller, "sts", settings.region, clock.now()}.sign("POST", url, headers, hash_body(body));
    }
    return from_reply(TRY(fetch({"POST", url.to_string(), headers, body})));
  }

  [[nodiscard]] Result<Credentials> from_web_identity(const Variables& role) const {
    const std::string token = TRY(read_trimmed(role["web_identity_token_file"]));
    return assume_role(role, {{"Action", "AssumeRoleWithWebIdentity"}, {"WebIdentityToken", token}}, nullptr);
  }

  [[nodiscard]] Result<Credentials> from_profile(const std::string& name, int depth) const {
    if (!settings.profiles.contains(name) || depth > longest_role_chain) {
      return fail(ErrorKind::io, "source_profile '{}' is missing, or leads in a circle", name);
    }
    const Variables& profile = settings.profiles.at(name);
    if (profile.has("aws_access_key_id") && (depth > 0 || !profile.has("role_arn"))) {
      return from_keys(profile, "aws_access_key_id", "aws_secret_access_key", "aws_session_token");
    }
    if (profile.has("web_identity_token_file")) {
      return from_web_identity(profile);
    }
    if (!profile.has("source_profile")) {
      return fail(ErrorKind::io,
                  "it needs keys, a source_profile or a web_identity_token_file; "
                  "credential_process, credential_source and SSO are not supported");
    }
    Parameters form{{"Action", "AssumeRole"}};
    if (profile.has("external_id")) {
      form["ExternalId"] = profile["external_id"];
    }
    const Credentials caller = TRY(from_profile(profile["source_profile"], depth + 1));
    return assume_role(profile, form, &caller);
  }

  [[nodiscard]] Result<Credentials> from_container() const {
    const std::string relative = environment["AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"];
    const std::string url =
        relative.empty() ? environment["AWS_CONTAINER_CREDENTIALS_FULL_URI"] : "http://169.254.170.2" + relative;
    if (!may_serve_container_credentials(TRY(parse_url(url)))) {
      return fail(ErrorKind::io, "its address must use https, or be loopback or that of the ECS or EKS agent");
    }
    Headers headers;
    if (environment.has("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE")) {
      headers["authorization"] = TRY(read_trimmed(environment["AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"]));
    } else if (environment.has("AWS_CONTAINER_AUTHORIZATION_TOKEN")) {
      headers["authorization"] = environment["AWS_CONTAINER_AUTHORIZATION_TOKEN"];
    }
    return from_reply(TRY(fetch_metadata("GET", url, headers)));
  }

  /// Speaks IMDSv2.
  [[nodiscard]] Result<Credentials> from_instance() const {
    const std::string custom = settings.lookup("AWS_EC2_METADATA_SERVICE_ENDPOINT", "ec2_metadata_service_endpoint");
    Url service = TRY(parse_url(custom.empty() ? "http://169.254.169.254" : custom));
    service.path += "/latest/";
    const std::string token =
        TRY(fetch_metadata("PUT", service.to_string() + "api/token", {{"x-aws-ec2-metadata-token-ttl-seconds", "60"}}));
    const Headers headers{{"x-aws-ec2-metadata-token", token}};
    service.path += "meta-data/iam/security-credentials/";
    const std::string roles = TRY(fetch_metadata("GET", service.to_string(), headers));
    return from_reply(TRY(fetch_metadata("GET", service.to_string() + roles.substr(0, roles.find('\n')), headers)));
  }
};

}  // namespace

bool may_serve_container_credentials(const Url& url) {
  in_addr address{};
  const bool is_loopback = inet_pton(AF_INET, url.host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127;
  return url.scheme == "https" || is_loopback || url.host == "localhost" || url.host == "[::1]" ||
         url.host == "169.254.170.2" || url.host == "169.254.170.23" || url.host == "[fd00:ec2::23]";
}

Result<Credentials> find_credentials(const Settings& settings, HttpClient& http, const Clock& clock) {
  return Chain{settings, settings.environment, http, clock}.find();
}

}  // namespace millrace::storage::aws
