#pragma once

#include <span>
#include <string_view>

namespace millrace::ui {

struct EmbeddedFile {
  std::string_view name;
  std::string_view media_type;
  std::string_view version;  ///< Changes with the content.
  std::string_view content;
};

/// The files of page/, and the chart library. The build generates the definition.
std::span<const EmbeddedFile> embedded_files();

}  // namespace millrace::ui
