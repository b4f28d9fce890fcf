#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace millrace::query {

class Answers;

/// A field as questions see it. `leaves.hpp` has what each question means for each kind.
struct Field {
  enum class Kind : std::uint8_t {
    dynamic,     ///< It may hold any type. Strings answer terms by their whole value, and matches by their words.
    text,        ///< The same, but a term or a pattern may also be one word.
    keyword,     ///< The same, but strings answer only by their whole value.
    id,          ///< `_id`.
    index_name,  ///< `_index`, for which `path` is the name of the index.
  };

  /// What a mapping allows in it.
  enum class Contents : std::uint8_t { anything, strings, addresses, nothing };

  std::string path;
  Kind kind = Kind::dynamic;
  float boost = 1;                              ///< As in `title^2`.
  std::shared_ptr<const Answers> answers = {};  ///< If set, it answers in place of `leaves.hpp`.
  std::string column = {};                      ///< What to sort and aggregate by, if not `path`.
  Contents contents = Contents::anything;
};

/// What is known of the fields of an index. Every name in a request is looked up here. Immutable.
class Schema {
 public:
  virtual ~Schema() = default;

  [[nodiscard]] virtual Result<Field> find(std::string_view name) const = 0;

  /// The fields that a name with `*` in it stands for.
  [[nodiscard]] virtual Result<std::vector<Field>> find_all(std::string_view pattern) const = 0;

  /// Where a word is looked for if the request names no field.
  [[nodiscard]] virtual std::vector<Field> default_fields() const = 0;

  /// A document's time is in the first of these that it has.
  [[nodiscard]] virtual std::vector<Field> time_fields() const = 0;
};

/// The schema of an index with no mapping.
std::shared_ptr<const Schema> unmapped_schema(const std::vector<std::string>& time_fields);

}  // namespace millrace::query
