#pragma once

// What a question means on a field with no mapping, which may hold any type: it is put to each type that its text can
// be read as.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "query/json.hpp"
#include "query/time/date_math.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::query {

/// Matches nothing if there are no alternatives.
splitindex::Query any_of(std::vector<splitindex::Query> alternatives);

/// The whole value is `text`, or on a text field, one of the words is.
splitindex::Query equals(const std::string& field, const std::string& text, bool case_insensitive = false);

/// Whether a field is named so as to be asked by its whole value only.
bool is_keyword(std::string_view field);

/// At least `minimum` of `words`, which are those of `text`, occur; or the value is the one that `text` spells.
splitindex::Query has_words(const std::string& field, const std::string& text, const std::vector<std::string>& words,
                            std::uint32_t minimum);

/// `words`, which are those of `text`, occur in a row; or the value is the one that `text` spells.
splitindex::Query has_phrase(const std::string& field, const std::string& text, std::vector<std::string> words);

/// The pattern fits the whole value, or on a text field, one of the words.
splitindex::Query fits(splitindex::TextPattern pattern);

/// Bounds are scalars. Numbers and dates compare with both, as milliseconds since 1970; other bounds compare as text.
/// A bound that is plainly meant as a date, and is none, is an error.
Result<splitindex::Query> within(const std::string& field, const splitindex::Interval<const Json*>& bounds,
                                 const DateDialect& dates);

}  // namespace millrace::query
