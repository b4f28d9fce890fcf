#include "splitindex/text/edit_distance.hpp"

#include <algorithm>
#include <numeric>

#include "splitindex/text/words.hpp"

namespace millrace::splitindex {
namespace {

/// Each character's bytes as one number, since characters are only compared.
void split_characters(std::string_view text, std::u32string& characters) {
  characters.clear();
  for (const char byte : text) {
    if (starts_character(byte) || characters.empty()) {
      characters.push_back(0);
    }
    characters.back() = characters.back() << 8 | static_cast<unsigned char>(byte);
  }
}

}  // namespace

EditTest::EditTest(const Fuzzy& fuzzy) : max_edits_(fuzzy.max_edits), transpositions_(fuzzy.transpositions) {
  std::uint32_t characters = 0;
  const auto is_past_prefix = [&](char byte) { return starts_character(byte) && characters++ == fuzzy.prefix_length; };
  prefix_.assign(fuzzy.text.begin(), std::find_if(fuzzy.text.begin(), fuzzy.text.end(), is_past_prefix));
  split_characters(std::string_view(fuzzy.text).substr(prefix_.size()), rest_);
  for (std::size_t byte = 0; byte < is_foreign_.size(); ++byte) {
    const auto letter = static_cast<char>(byte);
    is_foreign_[byte] = starts_character(letter) && fuzzy.text.find(letter, prefix_.size()) == std::string::npos;
  }
}

bool EditTest::matches(std::string_view text) {
  if (!text.starts_with(prefix_)) {
    return false;
  }
  text.remove_prefix(prefix_.size());
  if (text.size() + max_edits_ < rest_.size() || text.size() > 4 * (rest_.size() + max_edits_)) {
    return false;
  }
  const auto is_foreign = [this](char byte) { return is_foreign_[static_cast<unsigned char>(byte)]; };
  if (std::ranges::count_if(text, is_foreign) > max_edits_) {
    return false;
  }
  split_characters(text, other_);
  if (other_.size() > rest_.size() + max_edits_ || other_.size() + max_edits_ < rest_.size()) {
    return false;
  }

  // The last three rows of the table of distances between the two texts' beginnings.
  const std::size_t width = rest_.size() + 1;
  table_.resize(3 * width);
  const auto row_at = [&](std::size_t row) { return &table_[row % 3 * width]; };
  std::iota(row_at(0), row_at(0) + width, 0);
  for (std::size_t row = 1; row <= other_.size(); ++row) {
    std::uint32_t* here = row_at(row);
    const std::uint32_t* above = row_at(row - 1);
    here[0] = static_cast<std::uint32_t>(row);
    for (std::size_t column = 1; column < width; ++column) {
      const std::uint32_t change = other_[row - 1] == rest_[column - 1] ? 0 : 1;
      here[column] = std::min({above[column] + 1, here[column - 1] + 1, above[column - 1] + change});
      if (transpositions_ && row > 1 && column > 1 && other_[row - 1] == rest_[column - 2] &&
          other_[row - 2] == rest_[column - 1]) {
        here[column] = std::min(here[column], row_at(row - 2)[column - 2] + 1);
      }
    }
    if (*std::min_element(here, here + width) > max_edits_) {
      return false;
    }
  }
  return row_at(other_.size())[width - 1] <= max_edits_;
}

}  // namespace millrace::splitindex
