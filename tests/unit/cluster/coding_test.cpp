#include <absl/strings/escaping.h>
#include <doctest/doctest.h>

#include <limits>
#include <map>

#include "base/checksum.hpp"
#include "cluster/metadata_calls.hpp"
#include "cluster/spec_coding.hpp"

namespace millrace::cluster {
namespace {

struct Before {
  std::uint32_t number = 7;
  std::string text;
};

struct After {
  std::uint32_t number = 7;
  std::string text;
  std::optional<int> more = 9;
};

template <class T>
T round_trip(const T& value) {
  return decode<T>(encode(value)).value();
}

template <class Variant, std::size_t... Places>
std::vector<Variant> each_alternative(std::index_sequence<Places...> /*all*/) {
  return {Variant(std::in_place_index<Places>)...};
}

TEST_CASE("a struct is written as Protobuf would") {
  CHECK(absl::BytesToHexString(encode(Before{150, "hi"})) == "0a0708960112026869");
}

TEST_CASE("a member at the end of a struct may be unknown to either side") {
  CHECK(decode<Before>(encode(After{0, "new", 1})).value().text == "new");
  const After read = decode<After>(encode(Before{0, "old"})).value();
  CHECK(read.number == 0);
  CHECK(read.more == 9);
  CHECK(!round_trip(After{0, "", std::nullopt}).more);
}

TEST_CASE("numbers arrive exactly") {
  using Limits = std::numeric_limits<double>;
  const std::vector<long double> numbers{std::numeric_limits<std::uint64_t>::max(),
                                         std::numeric_limits<std::int64_t>::min() + 1, 0.1, Limits::denorm_min(),
                                         -Limits::infinity()};
  CHECK(round_trip(numbers) == numbers);
  CHECK(round_trip(std::int64_t{-5}) == -5);
  CHECK(round_trip(Time::min()) == Time::min());
}

TEST_CASE("a message that is cut short anywhere is refused") {
  const std::string whole = encode(std::map<std::string, After>{{"key", {1, std::string(300, 'x')}}});
  for (std::size_t size = 0; size < whole.size(); ++size) {
    REQUIRE(!decode<std::map<std::string, After>>(whole.substr(0, size)));
  }
}

TEST_CASE("a failure keeps its kind") {
  const Result<int> read = round_trip(Result<int>(fail(ErrorKind::conflict, "taken")));
  CHECK(read.error().kind == ErrorKind::conflict);
  CHECK(read.error().message == "taken");
}

TEST_CASE("an index's metadata arrives whole") {
  metastore::IndexMetadata index;
  REQUIRE(apply_change(index, {metastore::CreateIndex{"first", {.retention = {std::chrono::hours(1)}}}}, Time()));
  REQUIRE(apply_change(index, {metastore::OpenShards{"_push", {"shard"}, {"node", "token"}}}, Time()));
  CHECK(*round_trip(std::make_shared<const metastore::IndexMetadata>(index)) == index);
}

// Messages are the structs themselves, so a change to one can change the protocol unawares. If this fails, either the
// change only adds to the end of a struct, or `protocol_version` must go up. Then put the new checksum here.
TEST_CASE("searches are coded as this version of the protocol has them") {
  using namespace splitindex;
  SearchSpec spec{.query = {}, .sort = {{"field"}}, .aggregations = {}, .after = HitPosition{}};
  using Node = decltype(Query::node);
  std::vector<Query> queries;
  for (Node& node : each_alternative<Node>(std::make_index_sequence<std::variant_size_v<Node>>())) {
    if (auto* test = std::get_if<TextTest>(&node)) {
      test->passes = query::AddressTest{};
    }
    queries.push_back({std::move(node)});
  }
  spec.query = {Boolean{queries, {}, {}}};
  using Kind = decltype(Aggregation::kind);
  for (Kind& kind : each_alternative<Kind>(std::make_index_sequence<std::variant_size_v<Kind>>())) {
    spec.aggregations.push_back({"field", std::move(kind), {}});
  }
  CHECK(encode(round_trip(spec)) == encode(spec));
  CHECK(protocol_version == 1);
  CHECK(checksum(encode(spec)) == 6509000531122582346U);
}

}  // namespace
}  // namespace millrace::cluster
