#pragma once

#include "base/result.hpp"
#include "metastore/leases.hpp"

namespace millrace::cluster {

/// Gives the address, in digits, at which a node accepts connections. It blocks for a second at most for each address
/// that the host has.
Result<std::string> probe(const metastore::ClusterContact& contact);

}  // namespace millrace::cluster
