#pragma once

#include <pugixml.hpp>
#include <string>

#include "base/result.hpp"

namespace millrace::storage::s3 {

/// Gives the root element, which lives as long as `document`. It fails unless the root has the name, so that a page
/// from something that is not S3 never passes for an empty listing.
Result<pugi::xml_node> parse_xml(pugi::xml_document& document, const std::string& text, const char* root_name);

std::string to_text(const pugi::xml_document& document);

}  // namespace millrace::storage::s3
