#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cli/input/readers.hpp"

namespace millrace::cli {

/// The path that stands for standard input.
inline constexpr std::string_view standard_input = "-";

struct FileSettings {
  enum class Format : std::uint8_t { json, csv, text };

  std::optional<Format> format{};  ///< Otherwise each file's name and first lines tell.
  std::optional<std::string> encoding{};
  CsvSettings csv{};
  TimeSettings times{};

  static Parameters parameters();
  static Result<FileSettings> read(const Arguments& arguments);
};

/// Where the documents of files go.
struct Destination {
  std::function<Result<>(Place, std::string_view json)> take;
  /// Called several times a second while a pipe is read, whether or not anything comes.
  std::function<Result<>()> tend;
};

/// Fails unless each can be read. Gives the sum of their sizes, unless one is a pipe.
Result<std::optional<std::uint64_t>> measure_files(std::span<const std::string> paths);

/// The path outlives the destination's work. A failure names the line from which the file was not read.
Result<> read_file(const std::string& path, const FileSettings& settings, Report& report,
                   const Destination& destination);

}  // namespace millrace::cli
