#pragma once

#include <memory>
#include <string_view>

#include "cli/input/readers.hpp"

namespace millrace::cli {

/// Sees to it that a node can read the time of a JSON document, and changes nothing else in it.
class JsonTime {
 public:
  explicit JsonTime(Reading& reading);
  JsonTime(const JsonTime&) = delete;
  JsonTime& operator=(const JsonTime&) = delete;
  ~JsonTime();

  /// Gives the document itself, unparsed, if its time is standard already. A changed one lasts until the next call.
  Result<std::string_view> mend(std::string_view padded_json);

 private:
  class Finder;

  [[nodiscard]] bool has_odd_time(std::string_view json) const;
  void suggest_time_field(std::string_view json);

  Reading& reading_;
  std::unique_ptr<Finder> finder_;
  std::string mended_;
  bool is_first_ = true;
};

}  // namespace millrace::cli
