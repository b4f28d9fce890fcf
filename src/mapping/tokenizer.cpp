#include "mapping/tokenizer.hpp"

#include <re2/re2.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "splitindex/text/words.hpp"

namespace millrace::mapping {
namespace {

using Cut = Tokenizer::Cut;
using Pieces = std::vector<std::string_view>;

std::size_t after_character(std::string_view text, std::size_t at) {
  using splitindex::starts_character;
  return at >= text.size() ? at + 1 : std::ranges::find_if(text.substr(at + 1), starts_character) - text.begin();
}

/// Gives the matches that are not empty, or what lies between them.
Pieces cut_by_pattern(std::string_view text, const RE2& expression, bool between) {
  Pieces pieces;
  std::size_t last_end = 0;
  re2::StringPiece match;
  for (std::size_t at = 0;
       at < text.size() && expression.Match({text.data(), text.size()}, at, text.size(), RE2::UNANCHORED, &match, 1);) {
    const auto start = static_cast<std::size_t>(match.data() - text.data());
    if (match.empty()) {
      at = after_character(text, start);
      continue;
    }
    pieces.push_back(between ? text.substr(last_end, start - last_end) : text.substr(start, match.size()));
    at = last_end = start + match.size();
  }
  if (between) {
    pieces.push_back(text.substr(last_end));
  }
  std::erase(pieces, "");
  return pieces;
}

/// Takes runs such as `HTTPServer`, whose last capital belongs with the small letters after it.
Pieces cut_after_acronyms(const Pieces& runs) {
  static const RE2 acronym_and_word(R"((\p{Lu}+)\p{Lu}\p{Ll}.*)");
  Pieces pieces;
  for (std::string_view run : runs) {
    if (re2::StringPiece acronym; RE2::FullMatch({run.data(), run.size()}, acronym_and_word, &acronym)) {
      pieces.push_back(run.substr(0, acronym.size()));
      run.remove_prefix(acronym.size());
    }
    pieces.push_back(run);
  }
  return pieces;
}

Pieces cut_into_grams(std::string_view text, const Tokenizer& tokenizer) {
  Pieces pieces;
  const std::size_t starts_end = tokenizer.cut == Cut::leading_grams ? 1 : text.size();
  for (std::size_t start = 0; start < starts_end; start = after_character(text, start)) {
    for (std::size_t end = start, length = 1; end < text.size() && length <= tokenizer.longest_gram; ++length) {
      end = after_character(text, end);
      if (length >= tokenizer.shortest_gram) {
        pieces.push_back(text.substr(start, end - start));
      }
    }
  }
  return pieces;
}

std::string strip_accents(std::string text) {
  if (splitindex::is_all_ascii(text)) {
    return text;
  }
  utf8proc_uint8_t* mapped = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &mapped,
                   static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_STRIPMARK));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owned(mapped, std::free);
  return size < 0 ? text : std::string(reinterpret_cast<const char*>(mapped), size);
}

}  // namespace

const Tokenizer* built_in_tokenizer(std::string_view name) {
  static const std::map<std::string_view, Tokenizer> tokenizers{
      {"raw", {}},
      {"words", {.cut = Cut::matches, .pattern = std::string(word_pattern), .lowercase = true}},
      {"lowercase", {.lowercase = true}},
      {"whitespace", {.cut = Cut::matches, .pattern = R"([^\s\pZ]+)"}},
      {"letters", {.cut = Cut::matches, .pattern = R"(\pL+)", .lowercase = true}},
      {"source_code", {.cut = Cut::identifiers, .lowercase = true, .without_accents = true}},
  };
  const auto found = tokenizers.find(name);
  return found != tokenizers.end() ? &found->second : nullptr;
}

Result<Analyzer> Analyzer::of(const Tokenizer& tokenizer) {
  if (tokenizer.shortest_gram == 0 || tokenizer.shortest_gram > tokenizer.longest_gram ||
      tokenizer.longest_gram > max_gram_length) {
    return fail(ErrorKind::invalid_argument, "[min_gram] and [max_gram] must rise, from 1 to {}", max_gram_length);
  }
  Analyzer analyzer;
  analyzer.tokenizer_ = tokenizer;
  analyzer.expression_ = std::make_shared<const RE2>(
      tokenizer.cut == Cut::identifiers ? R"(\p{Lu}*[\p{Ll}\p{Lo}\pM]+|\p{Lu}+|\pN+)" : tokenizer.pattern, RE2::Quiet);
  if (!analyzer.expression_->ok()) {
    return fail(ErrorKind::invalid_argument, "a tokenizer's [pattern] is not valid: {}", analyzer.expression_->error());
  }
  return analyzer;
}

Pieces Analyzer::pieces(std::string_view text) const {
  switch (tokenizer_.cut) {
    case Cut::whole:
      return {text};
    case Cut::matches:
    case Cut::separators:
      return cut_by_pattern(text, *expression_, tokenizer_.cut == Cut::separators);
    case Cut::identifiers:
      return cut_after_acronyms(cut_by_pattern(text, *expression_, false));
    case Cut::grams:
    case Cut::leading_grams:
      break;
  }
  return cut_into_grams(text, tokenizer_);
}

std::vector<std::string> Analyzer::tokens(std::string_view text) const {
  std::vector<std::string> tokens;
  for (const std::string_view piece : pieces(text)) {
    tokens.push_back(normalized(piece));
  }
  return tokens;
}

std::string Analyzer::normalized(std::string_view text) const {
  std::string cased = tokenizer_.lowercase ? to_lowercase(text) : std::string(text);
  return tokenizer_.without_accents ? strip_accents(std::move(cased)) : cased;
}

std::string to_lowercase(std::string_view text) {
  std::string folded;
  splitindex::fold_case(text, folded);
  return folded;
}

}  // namespace millrace::mapping
