#include "storage/s3/xml.hpp"

#include <algorithm>
#include <sstream>

namespace millrace::storage::s3 {

Result<pugi::xml_node> parse_xml(pugi::xml_document& document, const std::string& text, const char* root_name) {
  // S3 may send white space first, to keep the connection alive.
  const char* start = text.c_str() + std::min(text.find('<'), text.size());
  if (!document.load_string(start) || !document.child(root_name)) {
    return fail(ErrorKind::io, "the object store's reply is not a {}", root_name);
  }
  return document.child(root_name);
}

std::string to_text(const pugi::xml_document& document) {
  std::ostringstream text;
  document.save(text, "", pugi::format_raw);
  return std::move(text).str();
}

}  // namespace millrace::storage::s3
