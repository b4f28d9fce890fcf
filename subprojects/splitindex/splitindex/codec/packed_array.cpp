#include "splitindex/codec/packed_array.hpp"

#include <array>
#include <bit>

#include "splitindex/codec/blob.hpp"
#include "splitindex/failure.hpp"
#include "splitindex/simd/arrays.hpp"

namespace millrace::splitindex {

void put_packed(std::string& out, std::span<const std::uint32_t> values) {
  const PackedArray array(values);
  const simd::Packed packed = array.view();
  put_varint(out, packed.base);
  put_fixed(out, static_cast<std::uint8_t>(packed.width));
  if (packed.width > 0) {
    const std::size_t word_count = simd::packed_word_count(packed.count, packed.width);
    put_blob(out, {reinterpret_cast<const char*>(packed.words), word_count * sizeof *packed.words});
  }
}

PackedArray::PackedArray(std::span<const std::uint32_t> values) : count_(static_cast<std::uint32_t>(values.size())) {
  const auto [least, greatest] = values.empty() ? simd::Extremes{} : simd::extremes(values);
  base_ = least;
  width_ = static_cast<std::uint8_t>(std::bit_width(greatest - least));
  if (width_ > 0) {
    words_.resize(simd::packed_word_count(count_, width_) + simd::spare_words);
    simd::pack(values, base_, width_, words_.data());
  }
}

PackedArray::PackedArray(ByteReader& reader, std::size_t count)
    : count_(static_cast<std::uint32_t>(count)),
      base_(static_cast<std::uint32_t>(reader.varint())),
      width_(reader.fixed<std::uint8_t>()) {
  expect_intact(reader.ok() && width_ <= 32, "a packed array has no valid width");
  if (width_ == 0) {
    return;
  }
  const Blob blob(reader);
  const std::size_t word_count = simd::packed_word_count(count, width_);
  expect_intact(blob.size() == word_count * sizeof words_[0], "a packed array has the wrong size");
  words_.resize(word_count + simd::spare_words);
  blob.copy_to(reinterpret_cast<char*>(words_.data()));
}

simd::Packed PackedArray::view() const {
  static constexpr std::array<std::uint32_t, simd::spare_words> no_words{};
  return {width_ == 0 ? no_words.data() : words_.data(), count_, width_, base_};
}

std::span<std::uint32_t> PackedArray::unpack(std::vector<std::uint32_t>& buffer) const {
  if (buffer.size() < simd::whole_groups(count_)) {
    buffer.resize(simd::whole_groups(count_));
  }
  simd::unpack(view(), buffer.data());
  return {buffer.data(), count_};
}

}  // namespace millrace::splitindex
