#pragma once

#include <memory>
#include <string>

#include "base/bytes.hpp"
#include "base/result.hpp"

namespace millrace::splitindex {

/// The bytes of one split. Thread-safe.
class SplitFile {
 public:
  virtual ~SplitFile() = default;

  /// Fills `into` with the range and gives true, or gives false if that would mean waiting.
  virtual Result<bool> try_read(ByteRange range, char* into) const = 0;

  /// Whether waiting once more costs less than many reads in vain, as on a local disk.
  [[nodiscard]] virtual bool is_near() const { return false; }
};

/// A split that is all in memory, and never has to wait.
std::shared_ptr<const SplitFile> memory_file(std::shared_ptr<const std::string> bytes);

}  // namespace millrace::splitindex
