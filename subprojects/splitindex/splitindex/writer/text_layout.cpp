#include "splitindex/writer/text_layout.hpp"

#include <algorithm>

#include "splitindex/codec/strings_page.hpp"
#include "splitindex/text/line_template.hpp"
#include "splitindex/text/words.hpp"

namespace millrace::splitindex {
namespace {

/// Whole values answer faster, so they are kept while their dictionary takes at most eight bytes for each value.
bool suits_whole_values(const TextStatistics& statistics) {
  const auto values = static_cast<double>(statistics.value_count);
  const double entry_bytes = (static_cast<double>(statistics.text_bytes) / values) + 2;
  return !(statistics.distinct.estimate() * entry_bytes > (8 * values) + 4096);
}

/// A change of layout makes a merge encode all the text again, so large inputs keep theirs, unless together they show
/// that what seemed prose repeats.
bool suits_prose(const TextStatistics& statistics) {
  if (statistics.prose_values + statistics.template_values == 0) {
    return statistics.text_bytes >= 32 << 10 && statistics.sample().is_prose();
  }
  return statistics.prose_values > statistics.template_values &&
         statistics.prose_templates.estimate() * 2 > static_cast<double>(statistics.prose_values);
}

}  // namespace

bool TextSample::is_prose() const {
  constexpr std::size_t least_words = 5;
  std::vector<std::string> templates;
  LineSplitter splitter;
  for (const std::string& text : texts_) {
    splitter.split(text);
    templates.emplace_back(splitter.line_template());
  }
  std::ranges::sort(templates);
  templates.erase(std::unique(templates.begin(), templates.end()), templates.end());
  if (templates.size() < texts_.size() * 3 / 4) {
    return false;
  }
  StringsPageBuilder page;
  std::size_t words = 0;
  std::size_t bytes = 0;
  for (const std::string& line_template : templates) {
    page.add(line_template);
    words += count_words(line_template);
    bytes += line_template.size();
  }
  return words >= least_words * templates.size() && page.finish().size() > bytes * 3 / 10;
}

void TextStatistics::add(const ColumnHead& stored) {
  std::uint64_t values = 0;
  for (const BlockEntry& entry : stored.blocks) {
    values += entry.value_count;
  }
  value_count += values;
  text_bytes += stored.text_bytes;
  distinct.merge(stored.distinct);
  if (values < max_block_rows / 2) {
    return;
  }
  if (stored.is_prose()) {
    prose_values += values;
    prose_templates.merge(stored.vocabulary.distinct_templates);
  } else if (stored.is_templated()) {
    template_values += values;
  }
}

TextLayout choose_layout(const TextStatistics& statistics) {
  if (suits_whole_values(statistics)) {
    return TextLayout::values;
  }
  return suits_prose(statistics) ? TextLayout::prose : TextLayout::templates;
}

}  // namespace millrace::splitindex
