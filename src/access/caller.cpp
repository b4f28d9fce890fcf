#include "access/caller.hpp"

#include <algorithm>

#include "query/glob.hpp"

namespace millrace::access {

Caller Caller::anyone() {
  return {.name = "", .reads = true, .writes = true, .administers = true, .index_patterns = {"*"}};
}

Result<> Caller::check(Need need) const {
  const auto require = [this](bool held, std::string_view scope, std::string_view where = "") -> Result<> {
    if (!held) {
      return fail(forbidden, "credential [{}] lacks the [{}] scope{}", name, scope, where);
    }
    return {};
  };
  switch (need) {
    case Need::nothing:
    case Need::credential:
      return {};
    case Need::read:
      return require(reads, "read");
    case Need::write:
      return require(writes, "write");
    case Need::admin:
      return require(administers, "admin");
    case Need::read_all:
      return require(reads && reaches_all(), "read", " on all indexes");
    case Need::admin_all:
      break;
  }
  return require(administers && reaches_all(), "admin", " on all indexes");
}

bool Caller::reaches(std::string_view index) const {
  return query::fits_any_glob(index_patterns, index);
}

Result<> Caller::check_name(std::string_view index) const {
  if (!reaches(index)) {
    return fail(forbidden, "credential [{}] has no access to [{}]", name, index);
  }
  return {};
}

Result<> Caller::check_alias(std::string_view alias, std::string_view index) const {
  TRY(check_name(alias));
  if (!reaches(index)) {
    return fail(forbidden, "credential [{}] has no access to an index behind the alias [{}]", name, alias);
  }
  return {};
}

bool Caller::reaches_all() const {
  return std::ranges::contains(index_patterns, "*");
}

}  // namespace millrace::access
