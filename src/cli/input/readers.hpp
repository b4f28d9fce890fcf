#pragma once

// Each reader turns a text into JSON documents of one line. What is not valid JSON or UTF-8 is left for the node to
// reject, since it parses every document anyway.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/input/text_input.hpp"
#include "cli/input/times.hpp"
#include "cli/output/report.hpp"

namespace millrace::cli {

/// One file on its way into documents.
struct Reading {
  std::string_view file;
  TextInput& input;
  Times times;
  Report& report;
  const std::function<Result<>(Place, std::string_view json)>& take;
  std::uint64_t line = 1;  ///< Where the record that is being read starts.
  bool has_noted_time = false;

  Result<> add(std::string_view json) const { return take({file, line}, json); }
  void reject(std::string_view reason) const { report.reject({file, line}, reason); }

  void note(std::string_view text) const { report.note(fmt::format("{}: note: {}", Place{file, line}.text(), text)); }

  /// The time in a time field. The first value that is none gets a note.
  Result<std::optional<Time>> time_of(std::string_view value) {
    const std::optional<Time> time = TRY(times.of_value(value));
    if (!time && !std::exchange(has_noted_time, true)) {
      note(
          fmt::format("[{}] is no known spelling of a time; such records are stored without one", value.substr(0, 80)));
    }
    return time;
  }
};

/// JSON lines, arrays of objects, and objects over many lines, in any mixture.
Result<> read_json_documents(Reading& reading);
bool looks_like_json(std::string_view sample);

struct CsvSettings {
  std::vector<std::string> columns{};  ///< For a file that has no header.
  bool decimal_comma = false;
};

Result<> read_csv_documents(Reading& reading, const CsvSettings& settings);
bool looks_like_csv(std::string_view sample);

/// A document for each line, with its `message` and its time.
Result<> read_text_documents(Reading& reading);

}  // namespace millrace::cli
