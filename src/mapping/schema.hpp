#pragma once

#include <string>
#include <utility>
#include <vector>

#include "mapping/mapping_pointer.hpp"
#include "query/schema.hpp"

namespace millrace::mapping {

/// The fields of an index as its mapping has them. Those that it says nothing of are as in an index with no mapping.
class MappedSchema final : public query::Schema {
 public:
  MappedSchema(MappingPointer mapping, const std::vector<std::string>& time_fields)
      : mapping_(std::move(mapping)), unmapped_(query::unmapped_schema(time_fields)) {}

  [[nodiscard]] Result<query::Field> find(std::string_view name) const override;
  [[nodiscard]] Result<std::vector<query::Field>> find_all(std::string_view pattern) const override;
  [[nodiscard]] std::vector<query::Field> default_fields() const override;
  [[nodiscard]] std::vector<query::Field> time_fields() const override;

 private:
  MappingPointer mapping_;
  std::shared_ptr<const query::Schema> unmapped_;
};

}  // namespace millrace::mapping
