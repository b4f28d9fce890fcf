#include "splitindex/text/glob.hpp"

namespace millrace::splitindex {

bool fits_glob(std::string_view pattern, std::string_view text) {
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) {
    return pattern == text;
  }
  if (!text.starts_with(pattern.substr(0, star))) {
    return false;
  }
  text.remove_prefix(star);
  pattern.remove_prefix(star + 1);
  // The earliest place for each piece leaves the most room for the rest.
  for (; (star = pattern.find('*')) != std::string_view::npos; pattern.remove_prefix(star + 1)) {
    const std::size_t found = text.find(pattern.substr(0, star));
    if (found == std::string_view::npos) {
      return false;
    }
    text.remove_prefix(found + star);
  }
  return text.ends_with(pattern);
}

}  // namespace millrace::splitindex
