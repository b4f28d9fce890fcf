#include "splitindex/collect/value_bytes.hpp"

#include "base/bytes.hpp"
#include "base/overloaded.hpp"

namespace millrace::splitindex {
namespace {

constexpr char boolean_tag = '\xFD';
constexpr char number_tag = '\xFE';
constexpr char instant_tag = '\xFF';

}  // namespace

std::string_view bytes_of(const ValueView& value, std::string& buffer) {
  const auto tagged = [&](char tag, auto... parts) -> std::string_view {
    buffer.assign(1, tag);
    (put_fixed(buffer, parts), ...);
    return buffer;
  };
  return std::visit(Overloaded{
                        [&](bool truth) { return tagged(boolean_tag, truth); },
                        [&](Number number) {  // The nearest double of a 64-bit integer misses it by little.
                          const auto nearest = static_cast<double>(number);
                          return tagged(number_tag, key_of_double(nearest),
                                        static_cast<std::int16_t>(number - nearest));
                        },
                        [&](Instant instant) { return tagged(instant_tag, instant.nanoseconds); },
                        [](std::string_view text) { return text; },
                    },
                    value);
}

ValueView value_of_bytes(std::string_view bytes) {
  ByteReader reader(bytes);
  switch (reader.fixed<char>()) {
    case boolean_tag:
      return reader.fixed<std::uint8_t>() != 0;
    case number_tag: {
      const Number nearest = double_of_key(reader.fixed<Key>());
      return nearest + reader.fixed<std::int16_t>();
    }
    case instant_tag:
      return Instant{reader.fixed<std::int64_t>()};
    default:
      return bytes;
  }
}

}  // namespace millrace::splitindex
