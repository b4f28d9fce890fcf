#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace millrace::access {

/// The kind of failure of a caller who may not do what it asks. The libraries know nothing of callers, so it lies
/// beyond the kinds that they name.
inline constexpr ErrorKind forbidden{0x80};

/// What a route asks of its caller.
enum class Need : std::uint8_t {
  nothing,     ///< Not even a credential, so it must tell nothing of any index.
  credential,  ///< Of any scope.
  read,        ///< This and the next two: that scope, on the indexes that the request names.
  write,
  admin,
  read_all,  ///< This and the next: that scope on every index, for what concerns the whole node.
  admin_all,
};

/// Who is asking, and what its credential allows. As it is first made, it allows nothing.
struct Caller {
  /// The one caller of a node that has no credentials, who may do anything.
  static Caller anyone();

  /// Fails as `forbidden` if its scopes fall short.
  [[nodiscard]] Result<> check(Need need) const;

  /// Whether the name of an index or alias fits its patterns.
  [[nodiscard]] bool reaches(std::string_view index) const;

  /// Fails as `forbidden` unless it `reaches` the name, whether or not there is such an index.
  [[nodiscard]] Result<> check_name(std::string_view index) const;

  /// The same for an index that was asked for by an alias. The failure does not give the index's name away.
  [[nodiscard]] Result<> check_alias(std::string_view alias, std::string_view index) const;

  [[nodiscard]] bool reaches_all() const;

  std::string name;  ///< No two credentials share one.
  bool reads = false;
  bool writes = false;
  bool administers = false;
  std::vector<std::string> index_patterns = {};
};

using CallerPointer = std::shared_ptr<const Caller>;

}  // namespace millrace::access
