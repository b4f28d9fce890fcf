#include "api/hits/source_tree.hpp"

#include <algorithm>
#include <unordered_map>

#include "query/glob.hpp"

namespace millrace::api {
namespace {

using query::Json;

std::string path_of(const Json& child, const Json& parent, const std::string& parent_path) {
  if (parent.is_array()) {
    return parent_path;
  }
  return parent_path.empty() ? child.key : parent_path + '.' + child.key;
}

/// A key may have dots of its own, so the pattern may fit the path only up to one of them.
bool covers(const std::vector<std::string>& patterns, std::string_view path) {
  const auto fits = [&](std::string_view stem) { return query::fits_any_glob(patterns, stem); };
  for (std::size_t dot = path.find('.'); dot != std::string_view::npos; dot = path.find('.', dot + 1)) {
    if (fits(path.substr(0, dot))) {
      return true;
    }
  }
  return fits(path);
}

void filter_children(Json& parent, const std::string& path, bool included, const query::elastic::SourceFilter& filter) {
  std::vector<Json> kept;
  for (Json& child : parent.children) {
    const std::string child_path = path_of(child, parent, path);
    if (covers(filter.excludes, child_path)) {
      continue;
    }
    const bool child_included = included || covers(filter.includes, child_path);
    filter_children(child, child_path, child_included, filter);
    if (child_included || !child.children.empty()) {
      kept.push_back(std::move(child));
    }
  }
  parent.children = std::move(kept);
}

struct Flattener {
  void add_children(const Json& parent, const std::string& path) {
    for (const Json& child : parent.children) {
      const std::string child_path = path_of(child, parent, path);
      if (!child.is_scalar()) {
        add_children(child, child_path);
        continue;
      }
      const auto [place, is_new] = places.try_emplace(child_path, fields.size());
      if (is_new) {
        fields.push_back({child_path, {}});
      }
      fields[place->second].second.push_back(&child);
    }
  }

  std::vector<FieldValues> fields;
  std::unordered_map<std::string, std::size_t> places;
};

}  // namespace

Result<Json> parse_source(std::string_view source) {
  return query::parse_json(source, "_source", query::max_reply_depth);
}

void filter_source(Json& source, const query::elastic::SourceFilter& filter) {
  filter_children(source, "", filter.includes.empty(), filter);
}

std::vector<FieldValues> flatten(const Json& source) {
  Flattener flattener;
  flattener.add_children(source, "");
  return std::move(flattener.fields);
}

std::string_view name_asked(std::string_view pattern, std::string_view path) {
  if (query::fits_glob(pattern, path)) {
    return path;
  }
  return pattern.starts_with(path) && pattern.substr(path.size()) == ".keyword" ? pattern : std::string_view();
}

}  // namespace millrace::api
