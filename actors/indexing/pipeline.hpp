#pragma once

//   source -> indexer -> packager -> uploader -> publisher -> metastore
//                                       ^                         |
//                                merge executor <- merge planner <'
//
// The compactor is a pipeline with no source, indexer or packager.

#include <functional>
#include <string>

#include "actors/indexing/push_source.hpp"
#include "actors/runtime/supervisor.hpp"

namespace millrace::actors {

/// The supervised actors of one source. It is part of the state of its index's actor.
class Pipeline {
 public:
  struct Config {
    const Services& services;
    const SpawnSource& spawn_source;
    Metastore metastore;
    std::string index;
    std::string source_id;
    metastore::MetadataPointer metadata;
    std::function<void()> on_restart;  ///< Called once a generation after the first has started.
  };

  Pipeline(Self self, Config config);

  /// Whether a newer revision of the same incarnation would set its actors up no differently.
  [[nodiscard]] bool suits(const metastore::IndexMetadata& metadata) const;

  void update(const metastore::MetadataPointer& metadata);

  void drain(Completion<> done) const;

  /// Null between generations, and for any other source.
  [[nodiscard]] PushSource push_source() const;

 private:
  [[nodiscard]] bool is_push() const { return config_.source_id == metastore::push_source_id; }
  void start(Supervisor& generation);
  void on_failure(const Error& cause);

  Self self_;
  Config config_;
  MergePlanner planner_;
  Source source_;
  Supervisor supervisor_;
};

}  // namespace millrace::actors
