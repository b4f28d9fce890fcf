#include "api/declaration.hpp"

#include <algorithm>

namespace millrace::api {

mapping::Declaration declaration_of(mapping::Dialect dialect, const query::Json& object, query::Names left_out) {
  query::Json kept{query::Json::Kind::object};
  for (const query::Json& member : object.children) {
    if (!std::ranges::contains(left_out, member.key)) {
      kept.children.push_back(member);
    }
  }
  return {dialect, kept.children.empty() ? "" : to_json(kept)};
}

bool write_declared(JsonWriter& json, const mapping::Declaration& declaration, mapping::Dialect dialect) {
  const Result<query::Json> declared = query::parse_json(declaration.json, "the declaration");
  if (declaration.dialect != dialect || !declared) {
    return false;
  }
  for (const query::Json& member : declared->children) {
    json.member(member.key, member);
  }
  return true;
}

Result<> about_field(std::string_view path, Result<> outcome) {
  constexpr std::string_view opening = "the mapping of";
  if (!outcome && !outcome.error().message.starts_with(opening)) {
    return fail(outcome.error().kind, "{} [{}] is refused: {}", opening, path, outcome.error().message);
  }
  return outcome;
}

FieldTree FieldTree::of(const mapping::Mapping& mapping) {
  // The rest of a longer path stays in one name, so that what is written can be read again.
  constexpr std::size_t max_depth = 40;
  FieldTree root;
  for (const auto& [path, field] : mapping.fields) {
    FieldTree* parent = &root;
    std::string_view rest = path;
    for (std::size_t depth = 0; depth < max_depth && rest.contains('.'); ++depth) {
      const std::string_view name = rest.substr(0, rest.find('.'));
      const auto known = std::find_if(parent->children.rbegin(), parent->children.rend(),
                                      [&](const FieldTree& child) { return child.name == name; });
      const bool is_known = known != parent->children.rend();
      if (is_known && known->field != nullptr && known->field->type != mapping::Type::object) {
        break;
      }
      parent = is_known ? &*known : &parent->children.emplace_back(std::string(name));
      rest.remove_prefix(name.size() + 1);
    }
    parent->children.push_back({std::string(rest), &field});
  }
  return root;
}

}  // namespace millrace::api
