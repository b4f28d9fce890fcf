#pragma once

#include "splitindex/file/page_loader.hpp"
#include "splitindex/match/matcher.hpp"

namespace millrace::splitindex {

/// With no parts it matches everything.
MatcherPointer all_of(Matchers parts, PageLoader& loader);
MatcherPointer at_least(std::uint32_t minimum, Matchers parts, PageLoader& loader);
MatcherPointer none_of(Matchers parts, PageLoader& loader);

}  // namespace millrace::splitindex
