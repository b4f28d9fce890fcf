// What a searcher types. Whatever is understood is also put to the sample split.

#include <absl/strings/str_split.h>

#include <array>
#include <utility>

#include "cli/input/written_date.hpp"
#include "fuzz/samples.hpp"
#include "fuzz/targets.hpp"
#include "query/language/query_string.hpp"
#include "query/time/date_math.hpp"
#include "splitindex/document/date_text.hpp"

namespace millrace::fuzz {
namespace {

bool search_samples(const splitindex::SearchSpec& spec) {
  static const SplitPointer samples = open_split(write_split(std::array{batch_of(sample_documents())}).value()).value();
  const Result<> searched = search(samples, spec);
  expect(searched || searched.error().kind != ErrorKind::damaged, "a sound split is never called damaged");
  return searched.has_value();
}

bool read_query_string(std::string_view text) {
  static const auto schema = query::unmapped_schema({"t"});
  const auto run = [](Result<splitindex::Query> query) {
    return query && search_samples({.query = std::move(*query), .hit_count = 1, .sort = {}, .aggregations = {}});
  };
  query::QueryStringOptions options{.fields = schema->default_fields(), .dates = {now}};
  query::Context context(*schema, "logs", now);
  run(query::parse_simple_query_string(text, "ALL", options, context));
  const bool is_lucene = run(query::parse_query_string(text, options, context));
  options.grammar = query::QueryStringOptions::Grammar::quickwit;
  return run(query::parse_query_string(text, options, context)) || is_lucene;
}

std::vector<std::string> query_strings() {
  return {
      R"(m:"user left"~2 AND NOT k:(a OR b)^2 || +_exists_:o.b -caf\u00e9)",
      R"(n:[1 TO 2.5} n:>=-3 t:[now-1d/d TO *] k:"10.0.0.0/8")",
      R"(m:us?r* m:joned~1 k:/[a-c]{1,2}|x+/ _id:own o.\*:true)",
      R"(k:IN [a b] OR m:"user le"* t:>2030-03-05T10:00:00Z)",
  };
}

bool read_query_dsl(std::string_view body) {
  const Result<splitindex::SearchSpec> spec = read_search(body);
  return spec && search_samples(*spec);
}

std::vector<std::string> search_bodies() {
  std::vector<std::string> bodies = sample_searches();
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): a long body takes two lines.
  bodies.insert(
      bodies.end(),
      {R"({"query":{"multi_match":{"query":"user le","fields":["m^2","k*"],"type":"phrase_prefix"}},"from":1})",
       R"({"query":{"match":{"m":{"query":"usr left","fuzziness":"AUTO:3,6","minimum_should_match":"1<50%"}}}})",
       R"({"query":{"dis_max":{"queries":[{"terms":{"n":[1,"2"]}},{"prefix":{"k":"1"}}],"tie_breaker":0.5}}})",
       R"({"sort":[{"n":{"order":"asc","missing":"_first"}}],"search_after":[1],"_source":["o.*"],)"
       R"("highlight":{"fields":{"m":{}}},"timeout":"1s","track_total_hits":2})",
       R"({"aggs":{"r":{"range":{"field":"n","ranges":[{"to":1},{"from":1}]},"aggs":{"h":{"top_hits":{"size":1}}}}}})",
       R"({"aggs":{"c":{"composite":{"size":2,"sources":[{"k":{"terms":{"field":"k"}}}]}}}})",
       R"({"aggs":{"h":{"histogram":{"field":"d","interval":2,"offset":1,"hard_bounds":{"min":0,"max":9}},"aggs":{)"
       R"("b":{"bucket_script":{"buckets_path":{"c":"_count"},"script":"(params.c + 1) * 2"}}}}}})",
       R"({"aggs":{"d":{"date_histogram":{"field":"t","calendar_interval":"1M","time_zone":"Europe/Paris",)"
       R"("extended_bounds":{"min":"now-1y","max":"now"}}}}})"});
  // NOLINTEND(bugprone-suspicious-missing-comma)
  return bodies;
}

/// Takes a line each for a date, a format and a time zone.
bool read_dates(std::string_view input) {
  std::vector<std::string> lines = absl::StrSplit(std::string(input), '\n');
  lines.resize(3);
  const std::vector<char> unterminated(lines[0].begin(), lines[0].end());
  const std::string_view text(unterminated.data(), unterminated.size());
  if (const auto stored = splitindex::read_date(text)) {
    std::string spelled;
    splitindex::append_date(*stored, spelled);
    expect(spelled == text, "a stored date comes back as it was spelled");
  }
  cli::read_written_date(text);
  query::parse_duration(text);

  query::DateDialect dialect{now, nullptr, query::parse_time_zone(lines[2]).value_or(query::TimeZone())};
  if (auto format = query::DateFormat::parse(lines[1])) {
    dialect.format = std::make_shared<const query::DateFormat>(std::move(*format));
  }
  const auto span = dialect.read({.kind = query::Json::Kind::string, .text = lines[0]});
  return span && !dialect.write(query::to_instant(span->first)).empty();
}

std::vector<std::string> date_inputs() {
  return {
      "2030-03-05T10:00:00.123456789+01:00",
      "2030-03-31||-1M+2h/w\nstrict_date_optional_time||epoch_second\nEurope/Paris",
      "now-15m/d\n\n-08:00",
      "1900000000000.5\nepoch_millis",
      "05/03/2030:10:00:00 +0100\ndd/MM/yyyy:HH:mm:ss Z",
      "now\nTue, 5 Mar",
  };
}

}  // namespace

const Target query_string{"query_string", read_query_string, query_strings};
const Target query_dsl{"query_dsl", read_query_dsl, search_bodies};
const Target dates{"dates", read_dates, date_inputs};

}  // namespace millrace::fuzz
