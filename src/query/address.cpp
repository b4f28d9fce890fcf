#include "query/address.hpp"

#include <arpa/inet.h>

#include "base/whole_number.hpp"

namespace millrace::query {
namespace {

constexpr std::size_t address_bits = 128;

}  // namespace

std::string spell_address(const Address& address) {
  constexpr std::string_view mapped = "::ffff:";
  std::array<char, INET6_ADDRSTRLEN> buffer{};
  const std::string_view text = ::inet_ntop(AF_INET6, address.data(), buffer.data(), buffer.size());
  return std::string(text.starts_with(mapped) && text.contains('.') ? text.substr(mapped.size()) : text);
}

std::optional<splitindex::Interval<Address>> parse_network(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::optional<Address> address =
      slash == std::string_view::npos ? std::nullopt : parse_address(text.substr(0, slash));
  if (!address) {
    return std::nullopt;
  }
  const auto length = whole_number<std::uint8_t>(text.substr(slash + 1));
  const std::size_t fixed_bits = length.value_or(0) + (!text.contains(':') ? 8 * splitindex::v4_start : 0);
  if (!length || fixed_bits > address_bits) {
    return std::nullopt;
  }
  auto network = splitindex::Interval<Address>::only(*address);
  for (std::size_t bit = fixed_bits; bit < address_bits; ++bit) {
    network.lower->value[bit / 8] &= ~(0x80 >> bit % 8);
    network.upper->value[bit / 8] |= 0x80 >> bit % 8;
  }
  return network;
}

bool AddressTest::operator()(std::string_view text) const {
  const std::optional<Address> address = parse_address(text);
  return address && interval.contains(*address);
}

splitindex::Query has_address(const std::string& path, const splitindex::Interval<Address>& interval) {
  return {splitindex::TextTest{path, AddressTest{interval}}};
}

}  // namespace millrace::query
