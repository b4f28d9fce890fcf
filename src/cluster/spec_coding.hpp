#pragma once

// The stand-ins for what is not plain in a `SearchSpec`.

#include <functional>
#include <string>
#include <variant>

#include "cluster/coding.hpp"
#include "mapping/token_test.hpp"
#include "query/address.hpp"
#include "query/time/bucket_edge.hpp"
#include "splitindex/query/search_spec.hpp"

namespace millrace::cluster {

template <>
struct StandIn<absl::Duration> {
  static std::int64_t of(absl::Duration span) { return absl::ToInt64Nanoseconds(span); }
  static absl::Duration restore(std::int64_t nanoseconds) { return absl::Nanoseconds(nanoseconds); }
};

template <>
struct StandIn<absl::TimeZone> {
  static std::string of(absl::TimeZone zone) { return zone.name(); }
  static absl::TimeZone restore(const std::string& name) {
    absl::TimeZone zone;
    return absl::LoadTimeZone(name, &zone) ? zone : throw Malformed("it has a time zone that is not known here");
  }
};

/// A `TextTest`. Any other kind of function is a bug.
template <>
struct StandIn<std::function<bool(std::string_view)>> {
  using Test = std::function<bool(std::string_view)>;
  using Plain = std::variant<query::AddressTest, std::pair<mapping::Tokenizer, mapping::WantedTokens>>;

  static Plain of(const Test& test) {
    if (const auto* tokens = test.target<mapping::TokenTest>()) {
      return std::pair(tokens->tokenizer(), tokens->wanted());
    }
    const auto* address = test.target<query::AddressTest>();
    return address != nullptr ? *address : throw std::logic_error("this test of text cannot be sent");
  }

  static Test restore(Plain plain) {
    if (auto* tokens = std::get_if<1>(&plain)) {
      const Result<mapping::Analyzer> analyzer = mapping::Analyzer::of(tokens->first);
      return analyzer ? mapping::TokenTest(*analyzer, std::move(tokens->second))
                      : throw Malformed(analyzer.error().message);
    }
    return std::get<0>(plain);
  }
};

/// An edge of a `Calendar`.
template <>
struct StandIn<std::function<splitindex::Instant(splitindex::Instant)>> {
  using Edge = std::function<splitindex::Instant(splitindex::Instant)>;

  static query::BucketEdge of(const Edge& edge) {
    const auto* plain = edge.target<query::BucketEdge>();
    return plain != nullptr ? *plain : throw std::logic_error("this calendar cannot be sent");
  }
  static Edge restore(query::BucketEdge plain) { return plain; }
};

template <class Function>
struct LeftBehind {
  static std::monostate of(const Function& /*function*/) { return {}; }
  static Function restore(std::monostate /*nothing*/) { return nullptr; }
};

/// Only the node that reduces ranks and filters terms.
template <>
struct StandIn<decltype(splitindex::TermsAggregation::measure)>
    : LeftBehind<decltype(splitindex::TermsAggregation::measure)> {};
template <>
struct StandIn<decltype(splitindex::TermsAggregation::includes)>
    : LeftBehind<decltype(splitindex::TermsAggregation::includes)> {};

}  // namespace millrace::cluster
