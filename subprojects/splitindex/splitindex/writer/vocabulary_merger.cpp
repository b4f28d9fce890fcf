// Only the common tokens of a stored column have counts, and only they are held in memory. The rare ones stream by.

#include "splitindex/writer/vocabulary_merger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "splitindex/codec/packed_array.hpp"
#include "splitindex/failure.hpp"
#include "splitindex/writer/dictionary_writer.hpp"

namespace millrace::splitindex {
namespace {

constexpr std::uint32_t no_code = std::numeric_limits<std::uint32_t>::max();

/// Gives the number in the tally of each.
Renumbering add_common_tokens(ColumnReader& column, TokenTally& tally) {
  const StringsPage& tokens = column.vocabulary().common();
  const CountsPage counts(column.loader().read(column.head().vocabulary.common_counts), tokens.size());
  Renumbering numbers(tokens.size());
  for (std::uint32_t code = 0; code < tokens.size(); ++code) {
    numbers[code] = tally.tokens.intern(tokens[code]);
    tally.counts.resize(tally.tokens.texts().size());
    tally.counts[numbers[code]] += counts.counts[code];
  }
  return numbers;
}

/// Gives the code of each token of the tally, or `no_code` if it is not common.
Renumbering write_common_tokens(const TokenTally& tally, VocabularyHead& head, PageSink& sink) {
  std::vector<std::uint32_t> ranking(tally.counts.size());
  std::iota(ranking.begin(), ranking.end(), 0);
  const auto rank_of = [&](std::uint32_t number) { return std::pair(~tally.counts[number], number); };
  if (ranking.size() > max_common_tokens) {
    std::ranges::nth_element(ranking, ranking.begin() + max_common_tokens, {}, rank_of);
    ranking.resize(max_common_tokens);
  }
  std::ranges::sort(ranking, {}, rank_of);

  Renumbering codes(tally.counts.size(), no_code);
  StringsPageBuilder tokens;
  std::vector<std::uint32_t> counts;
  for (const std::uint32_t number : ranking) {
    codes[number] = tokens.count();
    tokens.add(tally.tokens.texts()[number]);
    counts.push_back(std::min<std::uint64_t>(tally.counts[number], std::numeric_limits<std::uint32_t>::max()));
  }
  head.common.count = tokens.count();
  head.common.page = sink.add(tokens.finish());
  std::string page;
  put_packed(page, counts);
  head.common_counts = sink.add(page);
  return codes;
}

}  // namespace

std::vector<Renumbering> merge_vocabularies(TokenTally& loose, std::span<ColumnReader* const> stored,
                                            VocabularyHead& head, PageSink& sink) {
  std::vector<Renumbering> codes;
  std::vector<SortedList> lists;
  for (ColumnReader* column : stored) {
    codes.push_back(add_common_tokens(*column, loose));
    codes.back().resize(column->vocabulary().size());
    lists.push_back(list_of(column->vocabulary().rare()));
  }
  Renumbering loose_codes = write_common_tokens(loose, head, sink);
  const std::vector<std::uint32_t> order = loose.tokens.sorted();
  lists.insert(lists.begin(), list_of(loose.tokens.texts(), order));

  // The common tokens are in the first list too, so a token that is rare in its source meets its new code here.
  DictionaryWriter rare(sink);
  std::string token;
  std::vector<std::uint32_t*> uses;
  const auto end_token = [&] {
    const auto has_code = [](const std::uint32_t* use) { return *use != no_code; };
    const auto common = std::ranges::find_if(uses, has_code);
    const std::uint32_t code = common != uses.end() ? **common : head.common.count + rare.size();
    if (common == uses.end() && !uses.empty()) {
      rare.add(token);
    }
    for (std::uint32_t* use : uses) {
      *use = code;
    }
    uses.clear();
  };
  merge_lists(lists, [&](std::string_view text, std::uint32_t list, std::uint32_t position) {
    if (text != token) {
      end_token();
      token = text;
    }
    if (list == 0) {
      uses.push_back(&loose_codes[order[position]]);
    } else {
      uses.push_back(&codes[list - 1][stored[list - 1]->head().vocabulary.common.count + position]);
      *uses.back() = no_code;
    }
  });
  end_token();
  if (head.common.count + rare.size() > max_tokens) {
    throw Failure(
        {ErrorKind::too_large, fmt::format("a field holds at most {} distinct words in a split", max_tokens)});
  }
  head.rare = rare.finish();

  for (std::size_t source = 0; source < stored.size(); ++source) {
    for (std::uint32_t& code : std::span(codes[source]).first(stored[source]->head().vocabulary.common.count)) {
      code = loose_codes[code];
    }
  }
  codes.push_back(std::move(loose_codes));
  return codes;
}

}  // namespace millrace::splitindex
