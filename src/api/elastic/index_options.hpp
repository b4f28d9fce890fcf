#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "api/call.hpp"
#include "api/json_writer.hpp"
#include "query/options.hpp"
#include "search/targets.hpp"

namespace millrace::api::elastic {

/// The indexes that an expression names, by `ignore_unavailable`, `allow_no_indices` and `expand_wildcards`.
Result<std::vector<search::Target>> take_targets(const Call& call, std::string_view expression,
                                                 query::Options& options);

/// Writes `_shards`, in which an index counts as one shard.
void write_shards(JsonWriter& json, const std::vector<search::Target>& targets,
                  const std::vector<search::SplitFailure>& failures = {});

}  // namespace millrace::api::elastic
