#include "api/watch/query_text.hpp"

#include <absl/strings/ascii.h>

#include <utility>

#include "query/quickwit/search_request.hpp"

namespace millrace::api {

Result<QueryText> QueryText::take(query::Options& url) {
  using enum query::Json::Kind;
  QueryText taken;
  const std::string text = TRY(url.text("query", ""));
  taken.search_.children.push_back({string, "query", absl::StripAsciiWhitespace(text).empty() ? "*" : text});
  for (std::string& field : TRY(url.names("search_field"))) {
    taken.search_.children.push_back({string, "search_field", std::move(field)});
  }
  return taken;
}

Result<splitindex::Query> QueryText::read(query::Context& context) const {
  query::Options options = TRY(query::Options::of(search_));
  return TRY(query::quickwit::take_search(options, context)).spec.query;
}

}  // namespace millrace::api
