#include "search/targets.hpp"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <optional>
#include <set>
#include <string>

#include "query/glob.hpp"

namespace millrace::search {
namespace {

enum class Choice : std::uint8_t { left_out, optional, required };

std::unexpected<Error> no_such_index(std::string_view name) {
  return fail(ErrorKind::not_found, "no such index [{}]", name);
}

/// Marks the indexes that a pattern fits, by their own names or by an alias, and tells whether there were any.
bool mark_fitting(const access::Caller& caller, const std::vector<std::string>& names,
                  const metastore::AliasTable& aliases, std::string_view pattern, Choice choice,
                  std::vector<Choice>& choices) {
  std::set<std::string_view> aliased;
  for (const auto& [alias, indexes] : aliases) {
    if (query::fits_glob(pattern, alias) && caller.reaches(alias)) {
      aliased.insert(indexes.begin(), indexes.end());
    }
  }
  bool any = false;
  for (std::size_t place = 0; place < names.size(); ++place) {
    if ((query::fits_glob(pattern, names[place]) || aliased.contains(names[place])) && caller.reaches(names[place])) {
      choices[place] = choice == Choice::left_out ? choice : std::max(choice, choices[place]);
      any = true;
    }
  }
  return any;
}

Result<> check_plain_name(const access::Caller& caller, const metastore::AliasTable& aliases, std::string_view name) {
  if (const auto alias = aliases.find(name); alias != aliases.end()) {
    for (const std::string& index : alias->second) {
      TRY(caller.check_alias(name, index));
    }
  }
  return caller.check_name(name);
}

}  // namespace

Result<std::vector<Target>> select_targets(const metastore::Catalog& catalog, const access::Caller& caller,
                                           std::string_view expression, Leniency leniency) {
  const auto names = catalog.names();
  const auto aliases = catalog.aliases();
  std::vector<Choice> choices(names->size());
  const std::string parts(expression.empty() || expression == "_all" ? "*" : expression);
  for (const absl::string_view piece : absl::StrSplit(parts, ',', absl::SkipEmpty())) {
    const std::string_view part(piece.data(), piece.size());
    if (part.starts_with('-')) {
      mark_fitting(caller, *names, *aliases, part.substr(1), Choice::left_out, choices);
      continue;
    }
    const bool is_pattern = part.contains('*');
    if (!is_pattern) {
      TRY(check_plain_name(caller, *aliases, part));
    }
    const Choice choice = is_pattern || leniency.missing_names ? Choice::optional : Choice::required;
    if (!mark_fitting(caller, *names, *aliases, part, choice, choices) &&
        !(is_pattern ? leniency.empty_patterns : leniency.missing_names)) {
      return no_such_index(part);
    }
  }
  std::vector<Target> targets;
  for (std::size_t place = 0; place < choices.size(); ++place) {
    if (choices[place] != Choice::left_out) {
      targets.push_back({(*names)[place], choices[place] == Choice::required});
    }
  }
  if (targets.empty() && !leniency.empty_patterns) {
    return no_such_index(parts);
  }
  return targets;
}

void pin_targets(metastore::Catalog& catalog, std::vector<Target> targets, Callback<std::vector<Target>> done) {
  std::optional<std::string> replaying;
  for (Target& target : targets) {
    Result<metastore::SnapshotPointer> snapshot = target.snapshot ? target.snapshot : catalog.snapshot(target.name);
    if (snapshot) {
      target.snapshot = std::move(*snapshot);
    } else if (snapshot.error().kind == ErrorKind::unavailable) {
      replaying = target.name;
    } else if (snapshot.error().kind != ErrorKind::not_found || target.required) {
      done(fail(snapshot.error()));
      return;
    }
  }
  if (!replaying) {
    std::erase_if(targets, [](const Target& target) { return !target.snapshot; });
    done(std::move(targets));
    return;
  }
  catalog.when_ready(*replaying, [&catalog, targets = std::move(targets), done = std::move(done)](const auto& ready) {
    ready || ready.error().kind == ErrorKind::not_found ? pin_targets(catalog, targets, done)
                                                        : done(fail(ready.error()));
  });
}

}  // namespace millrace::search
