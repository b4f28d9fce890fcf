#pragma once

// Lets a caller say what the values of some fields mean. The columns of a path hold meanings, since that is where every
// question looks. A value that is not its own meaning is set aside, in a column that only `_source` reads.

#include <optional>
#include <string_view>

#include "base/result.hpp"
#include "splitindex/document/column_type.hpp"

namespace millrace::splitindex {

/// A value and its spelling, which must be one that the parser would take for that type. Any text may be a `string`.
struct Scalar {
  ColumnType type = ColumnType::string;
  std::string_view text;
};

/// Takes the values that a document is to be found by although they are no part of it.
class DerivedValues {
 public:
  virtual ~DerivedValues() = default;

  /// Copies both texts.
  virtual void add(std::string_view path, Scalar value) = 0;
};

/// Sees everything that documents have at one path. A failure refuses the document.
class FieldRule {
 public:
  enum class Other : char { object = '{', array = '[', null = 'n' };

  virtual ~FieldRule() = default;

  /// Gives the type that the value has as it is spelled, or nothing to set it aside. Only a date may change its type,
  /// and only to `string`.
  virtual Result<std::optional<ColumnType>> on_value(Scalar sent, DerivedValues& derived) = 0;

  virtual Result<> on_other(Other sent, DerivedValues& derived) = 0;
};

/// The rules of one `BatchBuilder`.
class DocumentRules {
 public:
  virtual ~DocumentRules() = default;

  /// Null if the path needs none. The rule lives as long as this object.
  virtual FieldRule* rule_of(std::string_view path) = 0;

  virtual void begin_document() = 0;
  virtual Result<> end_document(std::string_view json, DerivedValues& derived) = 0;
};

}  // namespace millrace::splitindex
