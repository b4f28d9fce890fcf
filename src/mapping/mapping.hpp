#pragma once

// The one model of Elasticsearch's `mappings` and Quickwit's doc mapping.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "mapping/mapping_pointer.hpp"
#include "mapping/tokenizer.hpp"

namespace millrace::mapping {

inline constexpr std::size_t max_declared_fields = 20'000;

/// Where `measures_documents` is set, the field that holds the length of a document's JSON.
inline constexpr std::string_view length_field = "_doc_length";

enum class Type : std::uint8_t {
  any,  ///< Values keep the types that they were sent with, and so do those of the fields inside.
  text,
  keyword,
  i8,
  i16,
  i32,
  i64,
  u64,
  f64,
  boolean,
  date_millis,
  date_nanos,
  ip,
  base64,
  hex,
  object,
  alias,
};

/// What becomes of the fields that are not declared.
enum class Undeclared : std::uint8_t { as_outside, searchable, only_kept, refused };

enum class Dialect : std::uint8_t { elastic, quickwit };

/// Options as a user wrote them, which go back to whoever asks in the same dialect. Nothing else reads them.
struct Declaration {
  Dialect dialect = Dialect::elastic;
  std::string json;  ///< An object, without the fields inside.

  bool operator==(const Declaration&) const = default;
};

struct Field {
  Type type = Type::any;
  std::string tokenizer = {};   ///< Empty for the engine's own words. A keyword's only changes its letters.
  bool lowercase_keys = false;  ///< Whether sorts and aggregations see its strings in lower case.
  std::vector<std::string> date_formats = {};

  bool searchable = true;  ///< If not, it is only kept, and so is all that is inside it.
  bool coerce = true;      ///< Whether a string may be a number.
  bool truncates = false;  ///< Whether an integer may be sent with a fraction, which then does not count.
  bool takes_arrays = true;
  bool ignore_malformed = false;  ///< Whether a value of the wrong type is only kept, rather than refused.
  std::optional<std::uint64_t> ignore_above = {};  ///< Strings of more characters are only kept.
  std::optional<std::string> null_value = {};

  std::vector<std::string> copy_to = {};           ///< The fields that get its values too.
  std::vector<Field> subfields = {};               ///< Other readings of the same values, as `path.name`.
  std::string name = {};                           ///< Of a subfield.
  std::string target = {};                         ///< Of an alias.
  Undeclared undeclared = Undeclared::as_outside;  ///< Inside an object.

  Declaration declaration = {};

  [[nodiscard]] bool is_textual() const { return type == Type::text || type == Type::keyword; }
  [[nodiscard]] bool is_date() const { return type == Type::date_millis || type == Type::date_nanos; }

  bool operator==(const Field&) const = default;
};

/// Maps undeclared fields by their names. An empty list of conditions allows all; patterns have `*`.
struct DynamicField {
  std::vector<std::string> keys = {};
  std::vector<std::string> other_than_keys = {};
  std::vector<std::string> paths = {};
  std::vector<std::string> other_than_paths = {};
  std::vector<std::string> value_types = {};  ///< Of `boolean`, `long`, `double`, `date`, `string` and `object`.
  Field field = {};
  Declaration declaration = {};

  [[nodiscard]] bool fits_path(std::string_view path) const;
  [[nodiscard]] bool fits_type(std::string_view value_type) const;

  bool operator==(const DynamicField&) const = default;
};

struct Mapping {
  std::map<std::string, Field, std::less<>> fields;  ///< By path.
  Undeclared undeclared = Undeclared::as_outside;
  std::vector<DynamicField> dynamic_fields;                  ///< The first that fits a value maps it.
  std::map<std::string, Tokenizer, std::less<>> tokenizers;  ///< Besides those that are built in.
  std::vector<std::string> default_fields;                   ///< Where a bare word is looked for; none means all.
  std::optional<std::string> required_field;
  bool measures_documents = false;
  Declaration declaration;

  /// The declared field at a path, or else what an enclosing field makes of it. Null if the path is undeclared.
  [[nodiscard]] const Field* find(std::string_view path) const;

  /// Never `as_outside`.
  [[nodiscard]] Undeclared undeclared_at(std::string_view path) const;

  /// Null if there is none of that name.
  [[nodiscard]] const Tokenizer* find_tokenizer(std::string_view name) const;

  bool operator==(const Mapping&) const = default;
};

/// Elasticsearch's name for a type.
std::string_view elastic_name(Type type);

/// The path of a column that a mapping fills and bare words do not search.
std::string hidden_path(std::string_view name);

/// Whether a subfield finds its values in the column of its parent, and so costs no space.
bool shares_column(const Field& subfield, const Field& parent);

/// Strings of more characters go to the field's overflow, since a subfield that shares its column ignores them.
std::optional<std::uint64_t> overflow_limit(const Field& field);

/// Whether a string has more characters than a limit, if there is one.
bool is_above(std::optional<std::uint64_t> limit, std::string_view text);

}  // namespace millrace::mapping
