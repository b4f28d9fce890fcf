#include "sources/source_roots.hpp"

#include <algorithm>
#include <filesystem>

namespace millrace::sources {

Result<SourceRoots> SourceRoots::of(const std::vector<std::string>& folders) {
  SourceRoots roots;
  for (const std::string& folder : folders) {
    std::error_code error;
    const std::filesystem::path real = std::filesystem::canonical(folder, error);
    if (error || !std::filesystem::is_directory(real, error)) {
      return fail(ErrorKind::invalid_argument, "the source root {} is not a folder", folder);
    }
    roots.prefixes_.push_back(real / "");
  }
  return roots;
}

Result<std::string> SourceRoots::admit(const std::string& path) const {
  // Only the part of a path that exists has its links followed, so a `..` after a missing folder could hide one.
  const std::filesystem::path normal = std::filesystem::path(path).lexically_normal();
  std::error_code error;
  std::string real = std::filesystem::weakly_canonical(normal, error);
  if (error || std::ranges::none_of(prefixes_, [&](const std::string& prefix) { return real.starts_with(prefix); })) {
    return fail(ErrorKind::invalid_argument, "[{}] is not in a folder that this node was given with --source-root",
                path);
  }
  return real;
}

}  // namespace millrace::sources
