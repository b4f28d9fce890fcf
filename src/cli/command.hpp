#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/executor.hpp"
#include "base/result.hpp"

namespace millrace::config {
struct NodeConfig;
}

namespace millrace::cli {

/// An action that fails ends in `misuse` if its error is an `invalid_argument`, and otherwise in `failure`.
enum class Exit : std::uint8_t {
  success = 0,
  failure = 1,
  misuse = 2,
  partial = 3,  ///< The work was done, but for some items that were reported.
};

inline Error as_misuse(Error error) {
  return {ErrorKind::invalid_argument, std::move(error.message)};
}

inline Error as_failure(Error error) {
  return {ErrorKind::io, std::move(error.message)};
}

/// Makes a failure to read the value of a flag a misuse that names the flag.
template <class T>
Result<T> about(std::string_view flag, Result<T> value) {
  return value ? std::move(value) : fail(ErrorKind::invalid_argument, "{}: {}", flag, value.error().message);
}

struct Parameter {
  std::string name;   ///< `--like-this`, or `LIKE_THIS` for one that is known by its position.
  std::string value;  ///< What the help calls the value of an option. Empty for a switch.
  std::string help;
  bool required = false;
  bool repeats = false;
  std::string variable = {};      ///< The environment variable that stands in for it.
  std::string group = "Options";  ///< The heading that the help lists it under.
};

using Parameters = std::vector<Parameter>;

inline Parameters operator+(Parameters first, const Parameters& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// What the user gave, by the names of the parameters.
class Arguments {
 public:
  void add(const std::string& name, std::string value) { values_[name].push_back(std::move(value)); }

  [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }

  [[nodiscard]] std::vector<std::string> all(std::string_view name) const {
    return has(name) ? values_.find(name)->second : std::vector<std::string>();
  }

  [[nodiscard]] std::optional<std::string> find(std::string_view name) const {
    return has(name) ? std::optional(all(name).front()) : std::nullopt;
  }

  [[nodiscard]] std::string get(std::string_view name, std::string fallback = {}) const {
    return find(name).value_or(std::move(fallback));
  }

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

/// What commands need from the layers above this one.
struct Program {
  std::string version;
  std::function<Result<>(const config::NodeConfig&)> run_node;
  std::function<std::shared_ptr<Executor>(unsigned threads)> make_pool;
};

/// It has an action or subcommands.
struct Command {
  std::string name;
  std::string summary;
  Parameters parameters = {};
  std::function<Result<Exit>(const Arguments&, const Program&)> action = {};
  std::vector<Command> subcommands = std::vector<Command>();
  std::string notes = {};  ///< Shown at the end of its help.
};

}  // namespace millrace::cli
