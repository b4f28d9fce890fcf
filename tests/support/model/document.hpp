#pragma once

#include <string>
#include <vector>

#include "splitindex/document/value.hpp"

namespace millrace::model {

/// A JSON scalar together with what it means. Generators make both at once, so the model never parses JSON.
struct Scalar {
  std::string json;
  splitindex::Value value;
  std::string text;  ///< Of a string or a date, with its words below.
  std::vector<std::string> words;

  [[nodiscard]] bool is_text() const { return json.front() == '"'; }
};

struct Field {
  std::string path;
  Scalar scalar;
};

struct Document {
  std::string json;
  std::string own_id;  ///< Empty if the sender gave none.
  std::vector<Field> fields;
  splitindex::DocumentId id;
  std::size_t index = 0;
};

}  // namespace millrace::model
