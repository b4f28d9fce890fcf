#include "api/hits/highlighter.hpp"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/overloaded.hpp"
#include "splitindex/query/field_names.hpp"
#include "splitindex/text/edit_distance.hpp"
#include "splitindex/text/pattern.hpp"
#include "splitindex/text/phrase.hpp"
#include "splitindex/text/words.hpp"

namespace millrace::api {
namespace {

using query::elastic::HighlightedField;

/// Bytes of a text, up to but not including `end`.
struct Span {
  std::size_t start = 0;
  std::size_t end = 0;
};

struct Word {
  std::string folded;
  Span span;
};

/// A value, and what is marked in it so far.
struct Line {
  std::string_view text;
  std::vector<Word> words{};
  std::vector<Span> marks{};
};

using splitindex::starts_character;

std::vector<Word> locate_words(std::string_view text) {
  std::vector<Word> words;
  splitindex::WordCursor cursor(text);
  for (std::string_view word = cursor.next(); !word.empty(); word = cursor.next()) {
    // Folding may change the size of a character, but not the number of them.
    std::size_t start = cursor.position();
    for (auto left = std::ranges::count_if(word, starts_character); left > 0 && start > 0;) {
      left -= starts_character(text[--start]) ? 1 : 0;
    }
    words.push_back({std::string(word), {start, cursor.position()}});
  }
  return words;
}

/// With slop, each word of the phrase is marked wherever it stands in a line that has the phrase.
void mark_phrase(const splitindex::Phrase& phrase, Line& line) {
  const auto fits = [&phrase](const Word& word, const std::string& wanted) {
    return phrase.last_is_prefix && &wanted == &phrase.words.back() ? word.folded.starts_with(wanted)
                                                                    : word.folded == wanted;
  };
  if (phrase.slop == 0) {
    std::span<const Word> rest = line.words;
    while (const auto found = std::ranges::search(rest, phrase.words, fits)) {
      std::ranges::transform(found, std::back_inserter(line.marks), &Word::span);
      rest = {found.end(), rest.end()};
    }
  } else if (splitindex::PhraseTest(phrase.words, phrase.slop, phrase.last_is_prefix).matches(line.text)) {
    for (const Word& word : line.words) {
      if (std::ranges::any_of(phrase.words, [&](const std::string& wanted) { return fits(word, wanted); })) {
        line.marks.push_back(word.span);
      }
    }
  }
}

/// Marks the whole value, or each word, that passes a test.
std::function<void(Line&)> marking(splitindex::TextPattern::Scope scope, std::function<bool(std::string_view)> passes) {
  return [scope, passes = std::move(passes)](Line& line) {
    if (scope == splitindex::TextPattern::Scope::whole_value) {
      if (passes(line.text)) {
        line.marks.push_back({0, line.text.size()});
      }
      return;
    }
    for (const Word& word : line.words) {
      if (passes(word.folded)) {
        line.marks.push_back(word.span);
      }
    }
  };
}

/// Puts the marks in order, and joins those that overlap.
void tidy(std::vector<Span>& marks) {
  std::ranges::sort(marks, {}, &Span::start);
  std::vector<Span> joined;
  for (const Span mark : marks) {
    if (!joined.empty() && mark.start < joined.back().end) {
      joined.back().end = std::max(joined.back().end, mark.end);
    } else {
      joined.push_back(mark);
    }
  }
  marks = std::move(joined);
}

/// Cuts a line, between words and outside marks, into pieces of about `size` bytes.
std::vector<Span> cut(const Line& line, std::size_t size) {
  std::vector<Span> pieces{{0, line.text.size()}};
  auto mark = line.marks.begin();
  for (const Word& word : line.words) {
    mark = std::find_if(mark, line.marks.end(), [&](Span next) { return next.end > word.span.start; });
    const bool inside_mark = mark != line.marks.end() && mark->start < word.span.start;
    if (word.span.end - pieces.back().start > size && &word != &line.words.front() && !inside_mark) {
      pieces.back().end = line.text.find_last_not_of(" \t\r\n", word.span.start - 1) + 1;
      pieces.push_back({word.span.start, line.text.size()});
    }
  }
  return pieces;
}

std::string with_tags(std::string_view text, Span piece, std::span<const Span> marks, const HighlightedField& options) {
  const auto plain = [&](std::size_t start, std::size_t end) {
    std::string part(text.substr(start, end - start));
    if (options.escape_html) {
      absl::StrReplaceAll({{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#x27;"}}, &part);
    }
    return part;
  };
  std::string tagged;
  for (const Span mark : marks) {
    tagged += plain(piece.start, mark.start) + options.before + plain(mark.start, mark.end) + options.after;
    piece.start = mark.end;
  }
  return tagged + plain(piece.start, piece.end);
}

void add_fragments(const Line& line, const HighlightedField& options, std::vector<std::string>& fragments) {
  const bool whole = options.fragment_count == 0 || options.fragment_size == 0;
  auto first = line.marks.begin();
  for (const Span piece : cut(line, whole ? line.text.size() : options.fragment_size)) {
    const auto last = std::find_if(first, line.marks.end(), [&](Span mark) { return mark.start >= piece.end; });
    if (first != last && (options.fragment_count == 0 || fragments.size() < options.fragment_count)) {
      fragments.push_back(with_tags(line.text, piece, {first, last}, options));
    }
    first = last;
  }
}

}  // namespace

struct Highlighter::Marker {
  std::string_view field;
  std::function<void(Line&)> mark;
};

Highlighter::Highlighter(const splitindex::Query& query) {
  add_markers(query);
}

Highlighter::Highlighter(Highlighter&&) noexcept = default;
Highlighter::~Highlighter() = default;

void Highlighter::add_markers(const splitindex::Query& query) {
  using namespace splitindex;
  const auto add_whole = [this](const std::string& field, std::function<bool(std::string_view)> passes) {
    markers_.push_back({field, marking(TextPattern::Scope::whole_value, std::move(passes))});
  };
  const auto add_tested = [this](const auto& leaf, const auto& test) {
    markers_.push_back(
        {leaf.field, marking(leaf.scope, [test](std::string_view text) { return test->matches(text); })});
  };
  const Overloaded add{
      [&](const Boolean& clauses) {
        for (const std::vector<Query>* list : {&clauses.must, &clauses.filter, &clauses.should}) {
          std::ranges::for_each(*list, [this](const Query& inner) { add_markers(inner); });
        }
      },
      [&](const Phrase& leaf) { markers_.push_back({leaf.field, std::bind_front(mark_phrase, std::cref(leaf))}); },
      [&](const TextEquals& leaf) {
        add_whole(leaf.field, [&leaf](std::string_view text) { return text == leaf.text; });
      },
      [&](const TextIn& leaf) {
        add_whole(leaf.field, [&leaf](std::string_view text) { return std::ranges::contains(leaf.texts, text); });
      },
      [&](const TextTest& leaf) { add_whole(leaf.field, leaf.passes); },
      [&](const TextPattern& leaf) { add_tested(leaf, std::make_shared<Pattern>(leaf)); },
      [&](const Fuzzy& leaf) { add_tested(leaf, std::make_shared<EditTest>(leaf)); },
      [](const auto& /*not of text*/) {}};
  std::visit(add, query.node);
}

std::vector<std::string> Highlighter::fragments(std::string_view path, std::span<const query::Json* const> values,
                                                const HighlightedField& options) {
  const auto applies = [&](const Marker& marker) {
    return !options.require_field_match || splitindex::names_column(marker.field, path);
  };
  std::vector<std::string> fragments;
  std::optional<Line> first;
  for (const query::Json* value : values) {
    if (value->kind != query::Json::Kind::string ||
        (options.no_match_size == 0 && std::ranges::none_of(markers_, applies))) {
      continue;
    }
    Line line{value->text, locate_words(value->text)};
    for (const Marker& marker : markers_) {
      if (applies(marker)) {
        marker.mark(line);
      }
    }
    tidy(line.marks);
    add_fragments(line, options, fragments);
    if (!first) {
      first = std::move(line);
    }
  }
  if (fragments.empty() && first && options.no_match_size > 0) {
    fragments.push_back(with_tags(first->text, cut(*first, options.no_match_size).front(), {}, options));
  }
  return fragments;
}

}  // namespace millrace::api
