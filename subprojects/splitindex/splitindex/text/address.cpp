#include "splitindex/text/address.hpp"

#include <arpa/inet.h>

#include <limits>
#include <numeric>
#include <tuple>

namespace millrace::splitindex {
namespace {

constexpr Address first_v4{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};

std::uint64_t big_endian(const std::uint8_t* first, std::size_t size) {
  return std::accumulate(first, first + size, std::uint64_t{0},
                         [](std::uint64_t sum, std::uint8_t byte) { return sum << 8 | byte; });
}

}  // namespace

std::optional<Address> parse_address(std::string_view text) {
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size() || text.contains('\0')) {
    return std::nullopt;
  }
  text.copy(terminated.data(), text.size());
  Address address = first_v4;
  const bool is_read = inet_pton(AF_INET, terminated.data(), &address[v4_start]) == 1 ||
                       inet_pton(AF_INET6, terminated.data(), address.data()) == 1;
  return is_read ? std::optional(address) : std::nullopt;
}

bool precedes(const ValueView& left, const ValueView& right, bool by_address) {
  const auto* left_text = std::get_if<std::string_view>(&left);
  const auto* right_text = std::get_if<std::string_view>(&right);
  if (!by_address || left_text == nullptr || right_text == nullptr) {
    return left < right;
  }
  const auto place_of = [](std::string_view text) {
    const std::optional<Address> address = parse_address(text);
    return std::tuple(!address, address, text);
  };
  return place_of(*left_text) < place_of(*right_text);
}

std::uint64_t coarse_address(std::string_view text) {
  const std::optional<Address> address = parse_address(text);
  if (!address) {
    return std::numeric_limits<std::uint64_t>::max();
  }
  if (*address < first_v4) {
    return 0;
  }
  if (std::equal(first_v4.begin(), first_v4.begin() + v4_start, address->begin())) {
    return big_endian(&(*address)[v4_start], 4) << 2;
  }
  return std::max(big_endian(address->data(), 8), std::uint64_t{1} << 34);
}

}  // namespace millrace::splitindex
