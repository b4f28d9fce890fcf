#pragma once

#include <cstdint>
#include <string>

#include "base/clock.hpp"
#include "base/executor.hpp"
#include "base/metrics.hpp"
#include "base/randomness.hpp"
#include "ingest/ingest_service.hpp"
#include "ingest/recent_ids.hpp"
#include "metastore/catalog.hpp"
#include "metastore/metastore_service.hpp"
#include "search/search_service.hpp"
#include "storage/storage.hpp"

namespace millrace::cluster {
class Cluster;
}

namespace millrace::api {

class Gate;

/// What the endpoints ask of a node. All of it outlives the server and the pools' jobs.
struct Services {
  metastore::Catalog& catalog;
  metastore::MetastoreService& metastore;
  storage::Storage& storage;
  Executor& io;  ///< For calls to storage.
  ingest::IdClaims& recent_ids;
  ingest::IngestService& ingest;
  search::SearchService& search;
  Executor& searching;  ///< Where the callbacks of searches run.
  Executor& parsing;    ///< For documents, which give way to searches.
  Executor& brief;      ///< For jobs that take less time than waking a thread does.
  std::uint32_t parsing_threads = 1;
  const Clock& clock;
  Randomness& randomness;
  Metrics& metrics;
  Gate& gate;
  std::string version;
  cluster::Cluster* cluster = nullptr;  ///< Null on a node that is alone.
};

}  // namespace millrace::api
