#pragma once

#include <map>
#include <string>

#include "metastore/index_metadata.hpp"
#include "repair/repair.hpp"

namespace millrace::repair {

struct Rebuilt {
  metastore::IndexMetadata metadata;
  bool had_spare = false;
  std::map<std::string, std::string> left_out;  ///< By key, what is wrong with each split that may have been needed.
};

/// Works out what `index.json` should hold, from the spare if there is one and from the index's other files. Where
/// splits share some of their documents, it puts new ones that do not.
Result<Rebuilt> rebuild(const Job& job);

}  // namespace millrace::repair
