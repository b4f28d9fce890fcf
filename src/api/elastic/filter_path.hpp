#pragma once

#include <string>
#include <string_view>

namespace millrace::api::elastic {

/// Keeps of a reply what `filter_path` names, as in `took,hits.hits._*,-**.sort`. `*` stands within one key, `**` for
/// any number of keys, and `-` leaves a path out.
std::string apply_filter_path(std::string json, std::string_view filter_path);

}  // namespace millrace::api::elastic
