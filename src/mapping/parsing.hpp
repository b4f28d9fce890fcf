#pragma once

#include "mapping/mapping_pointer.hpp"
#include "splitindex/document/batch_builder.hpp"

namespace millrace::mapping {

/// A builder that gives each value the meaning that it has in the mapping, and refuses a document that breaks it.
splitindex::BatchBuilder make_batch_builder(const MappingPointer& mapping);

/// Whether a builder refused a document for its mapping, rather than for its JSON.
bool is_mapping_failure(const Error& failure);

}  // namespace millrace::mapping
