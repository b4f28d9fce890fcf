#include "splitindex/text/phrase.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "splitindex/simd/find.hpp"

namespace millrace::splitindex {
namespace {

using Positions = std::vector<std::int64_t>;

/// Gives word i of the phrase the first free one of its positions from `start` + i on. If all get one, it tells how
/// far the farthest is displaced.
std::optional<std::int64_t> displacement_from(std::int64_t start, std::span<const Positions> positions) {
  Positions taken;
  std::int64_t farthest = 0;
  for (const Positions& choices : positions) {
    const std::int64_t due = start + std::ssize(taken);
    const auto is_free = [&](std::int64_t position) { return !std::ranges::contains(taken, position); };
    const auto found = std::find_if(std::ranges::lower_bound(choices, due), choices.end(), is_free);
    if (found == choices.end()) {
      return std::nullopt;
    }
    farthest = std::max(farthest, *found - due);
    taken.push_back(*found);
  }
  return farthest;
}

}  // namespace

PhraseTest::PhraseTest(std::span<const std::string> words, std::uint32_t slop, bool last_is_prefix)
    : words_(words),
      slop_(words.size() > 1 ? slop : 0),
      last_is_prefix_(last_is_prefix),
      usual_spelling_(fmt::format("{}", fmt::join(words, " "))) {
  if (!is_all_ascii(usual_spelling_)) {
    usual_spelling_.clear();
  }
}

bool PhraseTest::fits(std::size_t place, std::string_view word) const {
  return last_is_prefix_ && place + 1 == words_.size() ? word.starts_with(words_[place]) : word == words_[place];
}

bool PhraseTest::starts_at(std::string_view word, const WordCursor& cursor) const {
  if (!fits(0, word)) {
    return false;
  }
  WordCursor rest = cursor;
  for (std::size_t place = 1; place < words_.size(); ++place) {
    if (!fits(place, rest.next())) {
      return false;
    }
  }
  return true;
}

bool PhraseTest::matches(std::string_view text) const {
  if (!usual_spelling_.empty()) {
    const std::size_t at = simd::find(text, usual_spelling_, simd::Case::ignored);
    if (at != std::string_view::npos && !word_continues_before(text, at) &&
        (last_is_prefix_ || !word_continues_at(text, at + usual_spelling_.size()))) {
      return true;
    }
  }
  return frequency(text) > 0;
}

float PhraseTest::frequency(std::string_view text) const {
  if (slop_ > 0) {
    return sloppy_frequency(text);
  }
  float count = 0;
  WordCursor cursor(text);
  for (std::string_view word = cursor.next(); !word.empty(); word = cursor.next()) {
    count += starts_at(word, cursor) ? 1 : 0;
  }
  return count;
}

float PhraseTest::sloppy_frequency(std::string_view text) const {
  std::vector<Positions> positions(words_.size());
  Positions starts;
  WordCursor cursor(text);
  std::int64_t position = 0;
  for (std::string_view word = cursor.next(); !word.empty(); word = cursor.next(), ++position) {
    for (std::size_t place = 0; place < words_.size(); ++place) {
      if (fits(place, word)) {
        positions[place].push_back(position);
        starts.push_back(position - static_cast<std::int64_t>(place));
      }
    }
  }
  std::ranges::sort(starts, std::greater());
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());

  // Of the occurrences that end together, only the tightest counts.
  float frequency = 0;
  std::optional<std::int64_t> last_end;
  for (const std::int64_t start : starts) {
    const std::optional<std::int64_t> displacement = displacement_from(start, positions);
    if (displacement && *displacement <= slop_ && last_end != start + *displacement) {
      frequency += 1 / static_cast<float>(1 + *displacement);
      last_end = start + *displacement;
    }
  }
  return frequency;
}

}  // namespace millrace::splitindex
