#pragma once

#include "base/clock.hpp"
#include "base/result.hpp"
#include "storage/aws/credentials.hpp"
#include "storage/aws/http_client.hpp"
#include "storage/aws/settings.hpp"

namespace millrace::storage::aws {

/// Takes credentials from the first place that is set up: the environment, a web identity, the profile, the container's
/// role, the instance's role. If that place fails, so does the call: going on would mean acting as someone else.
/// It blocks, and fails as `unavailable` where trying again may help.
Result<Credentials> find_credentials(const Settings& settings, HttpClient& http, const Clock& clock);

/// A token may travel in the clear only to this machine, or to the agents of ECS and EKS.
bool may_serve_container_credentials(const Url& url);

}  // namespace millrace::storage::aws
