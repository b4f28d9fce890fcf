#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "splitindex/query/query.hpp"
#include "splitindex/text/address.hpp"

namespace millrace::query {

using splitindex::Address;
using splitindex::parse_address;

/// In the one usual way.
std::string spell_address(const Address& address);

/// Reads a CIDR block such as `192.0.2.0/25`.
std::optional<splitindex::Interval<Address>> parse_network(std::string_view text);

/// A `TextTest` for the strings that spell an address in an interval.
struct AddressTest {
  bool operator()(std::string_view text) const;

  splitindex::Interval<Address> interval;
};

/// A string of the field spells an address in the interval.
splitindex::Query has_address(const std::string& path, const splitindex::Interval<Address>& interval);

}  // namespace millrace::query
