#include "query/schema.hpp"

#include "splitindex/query/query.hpp"

namespace millrace::query {
namespace {

class UnmappedSchema final : public Schema {
 public:
  [[nodiscard]] Result<Field> find(std::string_view name) const override {
    if (name.ends_with(".keyword")) {
      return Field{std::string(name), Field::Kind::keyword};
    }
    return Field{std::string(name), name == "message" ? Field::Kind::text : Field::Kind::dynamic};
  }

  [[nodiscard]] Result<std::vector<Field>> find_all(std::string_view pattern) const override {
    if (pattern != "*") {
      return fail(ErrorKind::unsupported, "the field pattern [{}] is not supported; name the fields or use [*]",
                  pattern);
    }
    return default_fields();
  }

  [[nodiscard]] std::vector<Field> default_fields() const override { return {{std::string(splitindex::every_field)}}; }

  [[nodiscard]] std::vector<Field> time_fields() const override { return {{"@timestamp"}, {"timestamp"}}; }
};

}  // namespace

const Schema& unmapped_schema() {
  static const UnmappedSchema schema;
  return schema;
}

}  // namespace millrace::query
