#pragma once

#include <optional>
#include <span>

#include "query/language/query_string.hpp"
#include "query/language/text_cursor.hpp"

namespace millrace::query {

/// Nothing stands for a clause that asks nothing, such as stray punctuation. It is left out of its group.
using MaybeQuery = std::optional<splitindex::Query>;

/// The fields that a clause is about.
struct Subject {
  std::span<const Field> fields;
  bool is_named = false;  ///< Whether the query string itself names them.
};

/// Reads what stands after the field of a clause, unless it is a group: a term, phrase, pattern, range or set.
class ValueParser {
 public:
  ValueParser(TextCursor& cursor, const QueryStringOptions& options, Context& context, Subject subject)
      : cursor_(cursor), options_(options), context_(context), subject_(subject) {}

  Result<MaybeQuery> parse();

 private:
  using End = std::optional<splitindex::Bound<Json>>;

  Result<MaybeQuery> term();
  Result<MaybeQuery> phrase();
  Result<MaybeQuery> regexp();
  Result<MaybeQuery> comparison();
  Result<MaybeQuery> range();
  Result<MaybeQuery> set();

  Result<MaybeQuery> text(const std::string& text, const TextMatch& how);
  Result<MaybeQuery> between(const End& lower, const End& upper);
  Result<Token> read_value(std::string_view stops);
  Result<End> read_end(std::string_view stops);

  /// Puts a question to each field, and places its failure at the start of the value.
  template <class Ask>
  Result<MaybeQuery> ask(Ask question, std::size_t clauses = 1);

  [[nodiscard]] bool is_quickwit() const { return options_.grammar == QueryStringOptions::Grammar::quickwit; }
  [[nodiscard]] bool at_quote() const { return cursor_.at_any(is_quickwit() ? "\"'" : "\""); }

  TextCursor& cursor_;
  const QueryStringOptions& options_;
  Context& context_;
  Subject subject_;
  std::size_t start_ = cursor_.position();
};

}  // namespace millrace::query
