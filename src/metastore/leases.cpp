#include "metastore/leases.hpp"

#include "metastore/index_json.hpp"

namespace millrace::metastore {
namespace {

constexpr std::string_view lease_prefix = "_nodes/";
constexpr std::chrono::minutes kept_after_expiry{10};

std::string key_of(const std::string& node_id) {
  return std::string(lease_prefix) + node_id + ".json";
}

}  // namespace

Result<> write_lease(storage::Storage& storage, const Lease& lease) {
  return storage.put(key_of(lease.node_id), to_json(lease));
}

Result<std::vector<Lease>> read_peer_leases(storage::Storage& storage, const std::string& node_id, Time now) {
  std::vector<Lease> leases;
  for (const storage::ListedObject& object : TRY(storage.list(std::string(lease_prefix)))) {
    if (object.key == key_of(node_id)) {
      continue;
    }
    const Result<storage::VersionedBytes> stored = storage.get(object.key);
    if (!stored && stored.error().kind == ErrorKind::not_found) {
      continue;
    }
    const Result<Lease> lease = parse_lease(TRY(stored).bytes);
    if (lease && lease->expires_at < now - kept_after_expiry) {
      TRY(storage.remove(object.key));
    } else if (lease) {
      leases.push_back(*lease);
    }
  }
  return leases;
}

}  // namespace millrace::metastore
