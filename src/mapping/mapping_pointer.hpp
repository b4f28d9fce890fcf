#pragma once

#include <memory>

namespace millrace::mapping {

struct Mapping;

/// A mapping that is cheap to copy. It is never null, and compares by value.
class MappingPointer {
 public:
  /// The mapping that declares nothing.
  MappingPointer();
  explicit MappingPointer(Mapping mapping);

  const Mapping& operator*() const { return *mapping_; }
  const Mapping* operator->() const { return mapping_.get(); }

  [[nodiscard]] bool is_empty() const;

  bool operator==(const MappingPointer& other) const;

 private:
  std::shared_ptr<const Mapping> mapping_;
};

}  // namespace millrace::mapping
