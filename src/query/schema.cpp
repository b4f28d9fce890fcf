#include "query/schema.hpp"

#include "splitindex/query/field_names.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::query {
namespace {

class UnmappedSchema final : public Schema {
 public:
  explicit UnmappedSchema(const std::vector<std::string>& time_fields) {
    for (const std::string& path : time_fields) {
      time_fields_.push_back({path});
    }
  }

  [[nodiscard]] Result<Field> find(std::string_view name) const override {
    if (name.ends_with(".keyword")) {
      return Field{std::string(name), Field::Kind::keyword};
    }
    return Field{std::string(name), name == "message" ? Field::Kind::text : Field::Kind::dynamic};
  }

  [[nodiscard]] Result<std::vector<Field>> find_all(std::string_view pattern) const override {
    if (pattern == "*") {
      return default_fields();
    }
    const Field::Kind kind = pattern.ends_with(".keyword") ? Field::Kind::keyword : Field::Kind::dynamic;
    return std::vector{Field{splitindex::fields_like(pattern), kind}};
  }

  [[nodiscard]] std::vector<Field> default_fields() const override { return {{std::string(splitindex::every_field)}}; }

  [[nodiscard]] std::vector<Field> time_fields() const override { return time_fields_; }

 private:
  std::vector<Field> time_fields_;
};

}  // namespace

std::shared_ptr<const Schema> unmapped_schema(const std::vector<std::string>& time_fields) {
  return std::make_shared<const UnmappedSchema>(time_fields);
}

}  // namespace millrace::query
