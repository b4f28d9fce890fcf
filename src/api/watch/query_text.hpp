#pragma once

#include <string>

#include "query/context.hpp"
#include "query/options.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::api {

/// A query in Quickwit's language, as a URL gives it.
class QueryText {
 public:
  /// Takes `query`, which is `*` if it is absent or blank, and `search_field`.
  static Result<QueryText> take(query::Options& url);

  [[nodiscard]] Result<splitindex::Query> read(query::Context& context) const;

 private:
  query::Json search_{query::Json::Kind::object, "the URL"};
};

}  // namespace millrace::api
