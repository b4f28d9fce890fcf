#include "query/language/regexp.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace millrace::query {
namespace {

bool is_one_of(char character, std::string_view set) {
  return set.contains(character);
}

/// The characters that `flags` makes operators.
Result<std::string> optional_operators(std::string_view flags) {
  using Flag = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Flag, 8> known{{{"", "@~#&<"},
                                       {"all", "@~#&<"},
                                       {"anystring", "@"},
                                       {"complement", "~"},
                                       {"empty", "#"},
                                       {"intersection", "&"},
                                       {"interval", "<"},
                                       {"none", ""}}};
  std::string operators;
  for (const std::string& flag : std::vector<std::string>(absl::StrSplit(std::string(flags), '|'))) {
    const auto* found = std::ranges::find(known, absl::AsciiStrToLower(flag), &Flag::first);
    if (found == known.end()) {
      return fail(ErrorKind::invalid_argument, "[{}] is not a flag of [regexp]", flag);
    }
    operators += found->second;
  }
  return operators;
}

class Translator {
 public:
  Translator(std::string_view pattern, std::string operators) : rest_(pattern), operators_(std::move(operators)) {}

  Result<std::string> run() && {
    while (!rest_.empty()) {
      TRY(step());
    }
    return std::move(out_);
  }

 private:
  char take() {
    const char first = rest_.front();
    rest_.remove_prefix(1);
    return first;
  }

  void put_plain(char character) {
    if (absl::ascii_ispunct(character)) {
      out_.push_back('\\');
    }
    out_.push_back(character);
  }

  Result<> step() {
    const char next = take();
    const bool follows_repeat = std::exchange(after_repeat_, is_one_of(next, "*+?}"));
    if (next == '\\') {
      return escape();
    }
    if (next == '[') {
      return character_class();
    }
    if (next == '"') {
      return quotation();
    }
    if (is_one_of(next, operators_)) {
      return optional_operator(next);
    }
    // RE2 gives these a meaning of its own, which is Lucene's only for `*?`.
    if (next == '?' && ((follows_repeat && !out_.ends_with('*')) || after_opening_ == out_.size())) {
      return fail(ErrorKind::unsupported, "[regexp] does not support [?] straight after [{}]", out_.back());
    }
    is_one_of(next, "^$") ? put_plain(next) : out_.push_back(next);
    after_opening_ = next == '(' ? out_.size() : 0;
    return {};
  }

  Result<> escape() {
    if (rest_.empty()) {
      return fail(ErrorKind::invalid_argument, "[regexp] ends in a backslash");
    }
    const char escaped = take();
    if (is_one_of(escaped, "dDsSwW")) {
      out_ += {'\\', escaped};
    } else if (absl::ascii_isalpha(escaped)) {
      return fail(ErrorKind::invalid_argument, "[regexp] has no character class [\\{}]", escaped);
    } else {
      put_plain(escaped);
    }
    return {};
  }

  Result<> character_class() {
    out_.push_back('[');
    if (rest_.starts_with('^')) {
      out_.push_back(take());
    }
    for (bool first = true; !rest_.empty() && (first || !rest_.starts_with(']')); first = false) {
      const char next = take();
      if (next == '\\') {
        TRY(escape());
      } else {
        next == '-' ? out_.push_back(next) : put_plain(next);
      }
    }
    return {};
  }

  Result<> quotation() {
    if (!rest_.contains('"')) {
      return fail(ErrorKind::invalid_argument, "[regexp] has a quotation that does not end");
    }
    out_ += "(?:";
    for (char next = take(); next != '"'; next = take()) {
      put_plain(next);
    }
    out_ += ")";
    return {};
  }

  Result<> optional_operator(char symbol) {
    if (symbol != '@' && symbol != '#') {
      return fail(ErrorKind::unsupported,
                  "the [regexp] operator [{}] is not supported; to find that character, put a backslash before it",
                  symbol);
    }
    out_ += symbol == '@' ? "(?:.*)" : R"([^\x00-\x{10FFFF}])";
    return {};
  }

  std::string_view rest_;
  std::string operators_;
  std::string out_ = "(?s)";
  bool after_repeat_ = false;
  std::size_t after_opening_ = 0;  ///< The size of the output just after a group's opening, if that came last.
};

}  // namespace

Result<std::string> translate_regexp(std::string_view pattern, std::string_view flags) {
  if (pattern.size() > max_pattern_bytes) {
    return fail(ErrorKind::invalid_argument, "a regular expression is longer than the limit of {} bytes",
                max_pattern_bytes);
  }
  std::string operators = TRY(optional_operators(flags));
  std::string translated = TRY(Translator(pattern, std::move(operators)).run());
  if (const RE2 compiled(translated, RE2::Quiet); !compiled.ok()) {
    return fail(ErrorKind::invalid_argument, "[{}] is not a valid [regexp]: {}", pattern, compiled.error());
  }
  return translated;
}

}  // namespace millrace::query
