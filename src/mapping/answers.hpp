#pragma once

// The fields whose questions are not the plain ones of `query/leaves.hpp`. Each function takes the field as it would be
// without them.

#include "mapping/date_reader.hpp"
#include "mapping/tokenizer.hpp"
#include "query/schema.hpp"

namespace millrace::mapping {

/// Terms and bounds may be spelled as the values are.
query::Field of_dates(query::Field plain, DateReader dates, bool in_millis);

/// A term must be one word as the engine has it, in lower case, or else a value of another type.
query::Field of_words(query::Field plain);

/// Values may be of any type, and strings answer only by their whole value.
query::Field of_whole_values(query::Field plain);

/// What is asked for has its letters changed as the values had.
query::Field of_normalized_values(query::Field plain, Analyzer normalizer);

/// Strings answer by their tokens, which are cut anew for each question.
query::Field of_tokens(query::Field plain, Analyzer analyzer, bool tokens_overlap);

}  // namespace millrace::mapping
