#include "api/elastic/filter_path.hpp"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <span>
#include <vector>

#include "api/json_writer.hpp"
#include "query/glob.hpp"
#include "query/json.hpp"

namespace millrace::api::elastic {
namespace {

using query::Json;

/// What is left to match of one path.
using Rest = std::span<const std::string>;

void add_steps(Rest rest, std::string_view key, std::vector<Rest>& next) {
  const auto add = [&next](Rest step) {
    if (std::ranges::none_of(next,
                             [&](Rest other) { return other.end() == step.end() && other.size() == step.size(); })) {
      next.push_back(step);
    }
  };
  for (; rest.size() > 1 && rest.front() == "**"; rest = rest.subspan(1)) {
    add(rest);
  }
  if (query::fits_glob(rest.front(), key)) {
    add(rest.subspan(1));
  }
}

/// Leaves in `json` what the paths name or, if not `keep`, what they do not. False if nothing of it is to be kept.
bool prune(Json& json, const std::vector<Rest>& paths, bool keep) {
  if (std::ranges::any_of(paths, &Rest::empty)) {
    return keep;
  }
  if (paths.empty() || json.children.empty()) {
    return !keep;
  }
  std::vector<Json> kept;
  for (Json& child : json.children) {
    std::vector<Rest> next;
    if (json.is_object()) {
      std::ranges::for_each(paths, [&](Rest rest) { add_steps(rest, child.key, next); });
    }
    if (prune(child, json.is_object() ? next : paths, keep)) {
      kept.push_back(std::move(child));
    }
  }
  json.children = std::move(kept);
  return !json.children.empty();
}

}  // namespace

std::string apply_filter_path(std::string json, std::string_view filter_path) {
  Result<Json> tree = query::parse_json(json, "the reply", query::max_reply_depth);
  if (!tree) {
    return json;
  }
  std::vector<std::vector<std::string>> wanted;
  std::vector<std::vector<std::string>> unwanted;
  for (const absl::string_view path : absl::StrSplit(std::string(filter_path), ',', absl::SkipEmpty())) {
    const bool negated = path.front() == '-';
    (negated ? unwanted : wanted).push_back(absl::StrSplit(path.substr(negated ? 1 : 0), '.'));
  }
  prune(*tree, {unwanted.begin(), unwanted.end()}, false);
  if (!wanted.empty()) {
    prune(*tree, {wanted.begin(), wanted.end()}, true);
  }
  return to_json(*tree);
}

}  // namespace millrace::api::elastic
