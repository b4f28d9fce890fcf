#include "metastore/tags.hpp"

#include <algorithm>
#include <iterator>

namespace millrace::metastore {
namespace {

// Each of these names every member of its leaf, so that a new one cannot go unheeded.

bool fits(const splitindex::TextEquals& leaf, const std::string& tag) {
  const auto& [field, text] = leaf;
  return tag == text;
}

bool fits(const splitindex::TextIn& leaf, const std::string& tag) {
  const auto& [field, texts] = leaf;
  return std::ranges::contains(texts, tag);
}

bool fits(const splitindex::TextRange& leaf, const std::string& tag) {
  const auto& [field, interval] = leaf;
  return interval.contains(tag);
}

bool fits(const splitindex::NumberRange& leaf, const std::string& tag) {
  const auto& [field, interval, include_strings] = leaf;
  const std::optional<splitindex::Number> number = splitindex::parse_number(tag);
  return number && interval.contains(*number);
}

bool fits(const splitindex::NumberIn& leaf, const std::string& tag) {
  const auto& [field, numbers] = leaf;
  const std::optional<splitindex::Number> number = splitindex::parse_number(tag);
  return number && std::ranges::contains(numbers, *number);
}

/// Whatever its slop, a phrase needs the start of a word for each of its own.
bool fits(const splitindex::Phrase& leaf, const std::string& tag) {
  const auto& [field, wanted, slop, last_is_prefix, average_length] = leaf;
  const std::vector<std::string> words = splitindex::words_of(tag);
  return std::ranges::all_of(wanted, [&](const std::string& start) {
    return std::ranges::any_of(words, [&](const std::string& word) { return word.starts_with(start); });
  });
}

bool fits(const splitindex::DateRange& /*leaf*/, const std::string& /*tag*/) {
  return false;
}

bool fits(const splitindex::BooleanEquals& /*leaf*/, const std::string& /*tag*/) {
  return false;
}

/// Null if the field's values are not known.
const std::vector<std::string>* values_of(std::string_view field, const Tags& tags) {
  auto found = tags.find(field);
  if (found == tags.end() && field.ends_with(keyword_suffix)) {
    found = tags.find(field.substr(0, field.size() - keyword_suffix.size()));
  }
  return found == tags.end() ? nullptr : &found->second;
}

/// A leaf that `fits` does not know may match.
template <class Leaf>
bool leaf_may_match(const Leaf& leaf, const Tags& tags) {
  if constexpr (requires { fits(leaf, std::string()); }) {
    const std::vector<std::string>* values = values_of(leaf.field, tags);
    return values == nullptr || std::ranges::any_of(*values, [&](const std::string& tag) { return fits(leaf, tag); });
  } else {
    return !std::same_as<Leaf, splitindex::MatchNone>;
  }
}

}  // namespace

Tags join_tags(const Tags& left, const Tags& right) {
  Tags joined;
  for (const auto& [field, values] : left) {
    if (const auto other = right.find(field); other != right.end()) {
      std::ranges::set_union(values, other->second, std::back_inserter(joined[field]));
    }
  }
  std::erase_if(joined, [](const auto& entry) { return entry.second.size() > max_tags; });
  return joined;
}

// NOLINTBEGIN(misc-no-recursion): front ends bound the depth.
bool tags_may_match(const splitindex::Query& query, const Tags& tags) {
  if (tags.empty()) {
    return true;
  }
  if (const auto* boolean = std::get_if<splitindex::Boolean>(&query.node)) {
    const auto possible = [&](const splitindex::Query& clause) { return tags_may_match(clause, tags); };
    return std::ranges::all_of(boolean->must, possible) && std::ranges::all_of(boolean->filter, possible) &&
           std::ranges::count_if(boolean->should, possible) >= boolean->minimum_should_match;
  }
  return std::visit([&](const auto& leaf) { return leaf_may_match(leaf, tags); }, query.node);
}
// NOLINTEND(misc-no-recursion)

}  // namespace millrace::metastore
