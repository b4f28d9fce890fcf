#pragma once

#include <string_view>
#include <vector>

#include "access/caller.hpp"
#include "base/result.hpp"
#include "metastore/catalog.hpp"
#include "search/search_service.hpp"

namespace millrace::search {

struct Leniency {
  bool missing_names = false;
  bool empty_patterns = true;
};

/// The indexes that an expression such as `app,logs-*,-logs-old` names, ascending. `_all` and nothing mean every index.
/// What `leniency` does not allow to be missing fails as `not_found`. A pattern takes in only what the caller reaches;
/// a plain name that it does not reach, or an alias of such an index, fails as `forbidden`.
Result<std::vector<Target>> select_targets(const metastore::Catalog& catalog, const access::Caller& caller,
                                           std::string_view expression, Leniency leniency = {});

/// Gives each target its snapshot, and drops those that have gone and are not required. `done` runs within this call,
/// unless it has to wait for an index to replay its log.
void pin_targets(metastore::Catalog& catalog, std::vector<Target> targets, Callback<std::vector<Target>> done);

}  // namespace millrace::search
