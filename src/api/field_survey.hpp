#pragma once

// The fields that an index's documents have, which only its splits know.

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "api/administration.hpp"
#include "mapping/mapping.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::api {

/// The types of the values at each path. A string counts as `keyword`.
using FieldSurvey = std::map<std::string, std::set<mapping::Type>>;

/// Lets the other nodes of a cluster, if there is one, survey this one's runs.
void serve_field_surveys(const Services& services);

/// Reads the splits' footers, and goes on with a survey of each index. Where there are `filters`, one for each index,
/// it leaves out the splits that are known not to match.
void survey_fields(Call& call, const std::vector<NamedIndex>& indexes, const std::vector<splitindex::Query>& filters,
                   std::function<Result<>(const std::vector<FieldSurvey>&)> next);

/// How a field that is not declared is described, given one type of its values.
mapping::Field describe_found(const mapping::Mapping& mapping, const std::string& path, mapping::Type type);

/// The mapping with the undeclared fields too, each under the one type that suits all of its values best.
mapping::Mapping with_found_fields(mapping::Mapping mapping, const FieldSurvey& survey);

}  // namespace millrace::api
