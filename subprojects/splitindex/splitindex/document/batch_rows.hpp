#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "splitindex/document/batch.hpp"

namespace millrace::splitindex {

/// For each document, a hash of how its values of these fields are spelled. It is the same in every batch.
std::vector<std::uint64_t> hash_rows(const DocumentBatch& batch, std::span<const std::string> fields);

/// A batch for each list of rows, with those documents in that order. No row may be listed twice.
std::vector<DocumentBatch> regroup_rows(const DocumentBatch& batch, std::span<const std::vector<std::uint32_t>> groups);

}  // namespace millrace::splitindex
