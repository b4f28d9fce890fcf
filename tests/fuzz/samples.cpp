#include "fuzz/samples.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "fuzz/targets.hpp"
#include "query/elastic/search_request.hpp"
#include "splitindex/search/document_fetch.hpp"

namespace millrace::fuzz {
namespace {

template <class Write>
Result<std::string> collect_bytes(const Write& write) {
  std::string bytes;
  TRY(write(splitindex::WriteOptions{"", {"t"}, {}}, [&](std::string_view piece) -> Result<> {
    bytes.append(piece);
    return {};
  }));
  return bytes;
}

}  // namespace

std::vector<std::string> sample_documents() {
  return {
      R"({"t":"2030-03-05T10:00:00Z","m":"user 17 left","n":1})",
      R"({"t":"2030-03-05 11:00:00.250+01:00","m":"User 4a joined from 10.0.0.1","n":[2,-3,2],"k":"a"})",
      R"({"n":1.50,"d":3,"k":["b","10.0.0.2"],"o":{"b":true,"z":null,"e":[]}})",
      R"({"n":18446744073709551615,"k":"a","o":[{"b":false},{}],"m":"caf\u00e9"})",
  };
}

std::vector<std::string> sample_searches() {
  return {
      R"({"size":20,"sort":[{"t":"desc"},"n","k"]})",
      R"({"query":{"bool":{"should":[{"match":{"m":"user 17"}},{"match_phrase":{"m":{"query":"joined from","slop":1}}},)"
      R"({"term":{"k":"a"}},{"wildcard":{"m":"*4a*"}},{"fuzzy":{"k":"c"}},{"regexp":{"k":"[a-b]+"}},)"
      R"({"ids":{"values":["own"]}}],"must_not":{"term":{"o.b":false}}}},"sort":"_score"})",
      R"({"query":{"bool":{"filter":[{"range":{"n":{"gt":-1,"lte":1.5}}},{"exists":{"field":"m"}},)"
      R"({"range":{"t":{"gte":"2030-03-05||/d","time_zone":"+01:00"}}}]}}})",
      R"({"size":0,"aggs":{"a":{"terms":{"field":"k"},"aggs":{"s":{"stats":{"field":"n"}}}},)"
      R"("b":{"terms":{"field":"m"}},"c":{"cardinality":{"field":"n"}},"p":{"percentiles":{"field":"n"}},)"
      R"("d":{"date_histogram":{"field":"t","fixed_interval":"1h","min_doc_count":1}}}})",
  };
}

Result<> add_document(splitindex::BatchBuilder& builder, std::string_view json, std::string_view id) {
  std::vector<char> padded(json.size() + splitindex::json_padding);
  std::ranges::copy(json, padded.begin());
  return builder.add({padded.data(), json.size()}, id);
}

splitindex::DocumentBatch batch_of(std::span<const std::string> documents) {
  splitindex::BatchBuilder builder;
  for (const std::string& document : documents) {
    expect(add_document(builder, document, builder.document_count() == 1 ? "own" : "").has_value(), "a sample is JSON");
  }
  return std::move(builder).finish();
}

Result<std::string> write_split(std::span<const splitindex::DocumentBatch> batches) {
  std::vector<splitindex::NumberedBatch> numbered;
  for (const splitindex::DocumentBatch& batch : batches) {
    numbered.push_back({batch, {numbered.size(), 0}});
  }
  return collect_bytes(
      [&](const auto& options, const auto& sink) { return splitindex::write_split(numbered, options, sink); });
}

Result<std::string> merge_splits(std::span<const SplitPointer> splits, const splitindex::Query& left_out) {
  return collect_bytes([&](splitindex::WriteOptions options, const auto& sink) {
    options.left_out = left_out;
    return splitindex::merge_splits(splits, options, sink);
  });
}

Result<SplitPointer> open_split(std::string bytes) {
  return splitindex::Split::open("fuzzed", std::make_shared<const std::string>(std::move(bytes)),
                                 splitindex::make_page_cache(1 << 20));
}

Result<> search(const SplitPointer& split, const splitindex::SearchSpec& spec) {
  splitindex::LeafSearch leaf(split, std::make_shared<const splitindex::SearchSpec>(spec), {});
  TRY(leaf.advance({}));
  std::vector<std::vector<splitindex::LeafResult>> indexes(1);
  indexes.front().push_back(leaf.take_result());
  const splitindex::SearchOutcome outcome = TRY(splitindex::reduce(spec, indexes));
  std::vector<std::uint32_t> rows(outcome.hits.size());
  std::ranges::transform(outcome.hits, rows.begin(), [](const auto& ranked) { return ranked.hit.row; });
  TRY(splitindex::DocumentFetch(split, std::move(rows)).advance({}));
  return {};
}

Result<splitindex::SearchSpec> read_search(std::string_view body) {
  static const auto schema = query::unmapped_schema({"t"});
  query::Context context(*schema, "logs", now);
  const query::Json no_parameters{query::Json::Kind::object};
  query::Options url = TRY(query::Options::of(no_parameters));
  const query::Json json = TRY(query::parse_body(body));
  return TRY(query::elastic::parse_search(json, url, context)).spec;
}

}  // namespace millrace::fuzz
