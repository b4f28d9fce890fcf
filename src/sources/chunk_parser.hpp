#pragma once

#include <vector>

#include "mapping/mapping_pointer.hpp"
#include "sources/chunk.hpp"
#include "sources/source_config.hpp"
#include "splitindex/document/batch.hpp"

namespace millrace::sources {

struct ParsedChunk {
  std::vector<splitindex::DocumentBatch> documents;  ///< No batch is empty.
  std::vector<DeadLetter> dead_letters;
};

/// Makes a document or a dead letter of each record that is not blank. A byte-order mark before a record, and a line
/// ending after it, are no part of it.
ParsedChunk parse_chunk(Chunk chunk, InputFormat format, const mapping::MappingPointer& mapping = {});

}  // namespace millrace::sources
