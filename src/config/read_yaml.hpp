#pragma once

#include <yaml-cpp/yaml.h>

#include <string>

#include "base/result.hpp"

namespace millrace::config {

/// Gives the result of `read` on the root of a document. What yaml-cpp throws meanwhile becomes an error with its line.
template <class Read>
auto read_yaml(const std::string& text, Read read) -> decltype(read(YAML::Node())) {
  try {
    return read(YAML::Load(text));
  } catch (const YAML::Exception& error) {
    return fail(ErrorKind::invalid_argument, "line {}: {}", error.mark.line + 1, error.msg);
  }
}

}  // namespace millrace::config
