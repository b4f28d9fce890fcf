#include "splitindex/codec/strings_page.hpp"

#include <bit>
#include <limits>

#include "splitindex/codec/packed_array.hpp"
#include "splitindex/failure.hpp"

namespace millrace::splitindex {

std::size_t shared_prefix_size(std::string_view left, std::string_view right) {
  const std::size_t limit = std::min(left.size(), right.size());
  std::size_t size = 0;
  for (; size + 8 <= limit; size += 8) {
    std::uint64_t left_bytes = 0;
    std::uint64_t right_bytes = 0;
    std::memcpy(&left_bytes, left.data() + size, 8);
    std::memcpy(&right_bytes, right.data() + size, 8);
    if (left_bytes != right_bytes) {
      return size + (std::countr_zero(left_bytes ^ right_bytes) / 8);
    }
  }
  while (size < limit && left[size] == right[size]) {
    ++size;
  }
  return size;
}

void StringsPageBuilder::add(std::string_view text) {
  std::size_t shared = lengths_.empty() ? 0 : shared_prefix_size(last(), text);
  if (shared < 3) {  // Such a match is often chance, and would cost every string of the page a bit or two.
    shared = 0;
  }
  lengths_.push_back(static_cast<std::uint32_t>(text.size()));
  shared_.push_back(static_cast<std::uint32_t>(shared));
  unshared_.append(text.substr(shared));
  last_.clear();
  last_.append(text);
  text_bytes_ += text.size();
}

std::string StringsPageBuilder::finish() {
  std::string page;
  put_varint(page, lengths_.size());
  put_packed(page, lengths_);
  put_packed(page, shared_);
  put_blob(page, unshared_.view(), style_.squeeze);
  lengths_.clear();
  shared_.clear();
  unshared_.clear();
  text_bytes_ = 0;
  return page;
}

StringsPage::StringsPage(std::string_view page, std::uint32_t count) {
  ByteReader reader(page);
  expect_intact(reader.varint() == count, "a page has the wrong number of strings");
  std::vector<std::uint32_t> length_buffer;
  std::vector<std::uint32_t> shared_buffer;
  const std::span<const std::uint32_t> lengths = PackedArray(reader, count).unpack(length_buffer);
  const std::span<const std::uint32_t> shared = PackedArray(reader, count).unpack(shared_buffer);
  const Blob unshared(reader);

  starts_.resize(std::size_t{count} + 1);
  std::uint64_t size = 0;
  std::uint64_t shared_size = 0;
  bool shares_too_much = false;
  for (std::uint32_t index = 0, previous = 0; index < count; previous = lengths[index++]) {
    shares_too_much |= shared[index] > std::min(previous, lengths[index]);
    size += lengths[index];
    shared_size += shared[index];
    starts_[index + 1] = static_cast<std::uint32_t>(size);
  }
  expect_intact(
      !shares_too_much && size - shared_size == unshared.size() && size <= std::numeric_limits<std::uint32_t>::max(),
      "a page's lengths do not fit its strings");

  char* out = bytes_.extend(size + padding);
  std::fill_n(out + size, padding, 0);
  if (shared_size == 0) {
    unshared.copy_to(out);
    return;
  }
  ByteBuffer suffixes;
  char* suffix = suffixes.extend(unshared.size());
  unshared.copy_to(suffix);
  for (std::uint32_t index = 0, previous = 0; index < count; previous = lengths[index++]) {
    copy_bytes(out, out - previous, shared[index]);
    copy_bytes(out + shared[index], suffix, lengths[index] - shared[index]);
    suffix += lengths[index] - shared[index];
    out += lengths[index];
  }
}

bool StringsPage::lacks_a_pair_of(std::string_view needle) const {
  constexpr unsigned no_letter = 26;
  const auto number_of = [](char byte) {
    return std::min<unsigned>(static_cast<std::uint8_t>((byte | 0x20) - 'a'), +no_letter);
  };
  if (!was_searched_.load(std::memory_order_relaxed)) {
    was_searched_ = true;
    return false;
  }
  std::call_once(pairs_noted_, [&] {
    std::array<bool, 32 * 32> seen{};
    for (unsigned last = no_letter; const char byte : bytes()) {
      const unsigned number = number_of(byte);
      seen[(last * 32) + number] = true;
      last = number;
    }
    for (std::size_t pair = 0; pair < followers_.size() * 32; ++pair) {
      followers_[pair / 32] |= (seen[pair] ? 1U : 0U) << pair % 32;
    }
  });
  const auto is_absent = [&](char one, char next) { return (followers_[number_of(one)] >> number_of(next) & 1) == 0; };
  return std::ranges::adjacent_find(needle, is_absent) != needle.end();
}

std::uint32_t StringsPage::lower_bound(std::string_view text) const {
  const auto is_less = [&](const std::uint32_t& start) { return (*this)[&start - starts_.data()] < text; };
  return static_cast<std::uint32_t>(std::partition_point(starts_.begin(), starts_.end() - 1, is_less) -
                                    starts_.begin());
}

}  // namespace millrace::splitindex
