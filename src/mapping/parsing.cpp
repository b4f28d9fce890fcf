#include "mapping/parsing.hpp"

#include <deque>
#include <utility>

#include "mapping/converter.hpp"
#include "splitindex/query/field_names.hpp"

namespace millrace::mapping {
namespace {

using splitindex::ColumnType;
using splitindex::DerivedValues;
using splitindex::FieldRule;
using splitindex::Scalar;
using Placement = std::optional<ColumnType>;

constexpr std::string_view failure_opening = "failed to parse field";

std::unexpected<Error> broken(std::string_view path, std::string_view cause) {
  return fail(ErrorKind::invalid_argument, "{} [{}]: {}", failure_opening, path, cause);
}

/// The name that a dynamic field's condition has for a value's type.
std::string_view value_type_of(Scalar value) {
  if (is_numeric(value.type)) {
    return value.text.find_first_of(".eE") == std::string_view::npos ? "long" : "double";
  }
  return value.type == ColumnType::boolean ? "boolean" : value.type == ColumnType::date ? "date" : "string";
}

/// What one field does with the values at one path.
class Reading {
 public:
  /// The mapping has been checked, so each converter can be made.
  Reading(const Mapping& mapping, const Field& field, const std::string& path) : field_(field), path_(path) {
    add_outputs(mapping, field, path, path);
    for (const Field& subfield : field.subfields) {
      if (const std::string name = path + '.' + subfield.name; !shares_column(subfield, field)) {
        add_outputs(mapping, subfield, name, hidden_path(name));
      }
    }
    for (const std::string& target : field.copy_to) {
      static const Field undeclared;
      const Field* declared = mapping.find(target);
      add_outputs(mapping, declared != nullptr ? *declared : undeclared, target, target);
    }
  }

  /// Unless the value `is_sent`, it is no part of the document, so its own column needs a copy of it too.
  Result<Placement> take(Scalar value, bool is_sent, DerivedValues& derived) {
    Placement placement;
    for (Output& output : outputs_) {
      const Result<std::optional<Scalar>> converted = output.converter.convert(value);
      if (!converted) {
        return broken(output.name, converted.error().message);
      }
      if (!*converted) {
        continue;
      }
      const Scalar meaning = **converted;
      const bool same_kind = meaning.type == value.type || (value.type == ColumnType::date);
      if (is_above(output.overflow_limit, meaning.text)) {
        derived.add(splitindex::overflow_of(output.path), meaning);
      } else if (is_sent && &output == &outputs_.front() && same_kind && meaning.text == value.text) {
        placement = meaning.type;
      } else if (output.in_lowercase && meaning.type == ColumnType::string) {
        derived.add(output.path, {meaning.type, to_lowercase(meaning.text)});
      } else {
        derived.add(output.path, meaning);
      }
    }
    return placement;
  }

  Result<> take(FieldRule::Other sent, DerivedValues& derived) {
    if (sent == FieldRule::Other::null && field_.null_value) {
      TRY(take({ColumnType::string, *field_.null_value}, false, derived));
    } else if (sent == FieldRule::Other::array && !field_.takes_arrays) {
      return broken(path_, "it takes one value, not an array");
    } else if (sent == FieldRule::Other::object && field_.searchable && field_.type != Type::object &&
               field_.type != Type::any && !field_.ignore_malformed) {
      return broken(path_, fmt::format("an object is not of type [{}]", elastic_name(field_.type)));
    }
    return {};
  }

 private:
  struct Output {
    std::string name;
    std::string path;
    Converter converter;
    std::optional<std::uint64_t> overflow_limit;
    bool in_lowercase = false;
  };

  void add_outputs(const Mapping& mapping, const Field& field, const std::string& name, const std::string& path) {
    const Converter converter = Converter::of(mapping, field).value();
    outputs_.push_back({name, path, converter, overflow_limit(field)});
    if (field.lowercase_keys) {
      outputs_.push_back({name, hidden_path(name), converter, std::nullopt, true});
    }
  }

  const Field& field_;
  std::string path_;
  std::vector<Output> outputs_;  ///< The field's own column comes first.
};

class PathRule final : public FieldRule {
 public:
  /// `seen` is null, or is set by each value.
  PathRule(const Mapping& mapping, std::string_view path, bool* seen) : path_(path), seen_(seen) {
    if (const Field* declared = mapping.find(path)) {
      readings_.emplace_back(nullptr, Reading(mapping, *declared, path_));
      return;
    }
    undeclared_ = mapping.undeclared_at(path);
    for (const DynamicField& dynamic : mapping.dynamic_fields) {
      if (undeclared_ == Undeclared::searchable && dynamic.fits_path(path)) {
        readings_.emplace_back(&dynamic, Reading(mapping, dynamic.field, path_));
      }
    }
  }

  [[nodiscard]] bool is_idle() const { return readings_.empty() && undeclared_ == Undeclared::searchable; }

  Result<Placement> on_value(Scalar sent, DerivedValues& derived) override {
    if (seen_ != nullptr) {
      *seen_ = true;
    }
    for (auto& [condition, reading] : readings_) {
      if (condition == nullptr || condition->value_types.empty() || condition->fits_type(value_type_of(sent))) {
        return reading.take(sent, true, derived);
      }
    }
    if (undeclared_ == Undeclared::refused) {
      return broken(path_, "the mapping is strict, and does not declare it");
    }
    return undeclared_ == Undeclared::searchable ? Placement(sent.type) : std::nullopt;
  }

  /// A dynamic field maps only values, so that one whose pattern also fits the objects around them does no harm.
  Result<> on_other(Other sent, DerivedValues& derived) override {
    return readings_.empty() || readings_.front().first != nullptr ? Result<>()
                                                                   : readings_.front().second.take(sent, derived);
  }

 private:
  std::string path_;
  bool* seen_;
  std::vector<std::pair<const DynamicField*, Reading>> readings_;  ///< The first whose condition holds applies.
  Undeclared undeclared_ = Undeclared::searchable;
};

class MappingRules final : public splitindex::DocumentRules {
 public:
  explicit MappingRules(MappingPointer mapping) : mapping_(std::move(mapping)) {}

  FieldRule* rule_of(std::string_view path) override {
    PathRule& rule = rules_.emplace_back(*mapping_, path, path == mapping_->required_field ? &has_required_ : nullptr);
    if (rule.is_idle()) {
      rules_.pop_back();
      return nullptr;
    }
    return &rule;
  }

  void begin_document() override { has_required_ = false; }

  Result<> end_document(std::string_view json, DerivedValues& derived) override {
    if (mapping_->required_field && !has_required_) {
      return broken(*mapping_->required_field, "every document must have the time field");
    }
    if (mapping_->measures_documents) {
      derived.add(hidden_path(length_field), {ColumnType::number, std::to_string(json.size())});
    }
    return {};
  }

 private:
  MappingPointer mapping_;
  std::deque<PathRule> rules_;
  bool has_required_ = false;
};

}  // namespace

splitindex::BatchBuilder make_batch_builder(const MappingPointer& mapping) {
  return splitindex::BatchBuilder(mapping.is_empty() ? nullptr : std::make_unique<MappingRules>(mapping));
}

bool is_mapping_failure(const Error& failure) {
  return failure.message.starts_with(failure_opening);
}

}  // namespace millrace::mapping
