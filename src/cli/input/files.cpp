#include "cli/input/files.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>

#include "cli/interruption.hpp"
#include "storage/file.hpp"

namespace millrace::cli {
namespace {

using Format = FileSettings::Format;
using namespace std::chrono_literals;

constexpr std::array<std::string_view, 3> format_names{"json", "csv", "text"};

/// Passes over the endings that compression and rotation add, as in `app.json.2.gz`.
std::string extension_of(const std::string& path) {
  std::filesystem::path name = absl::AsciiStrToLower(path);
  while (name.has_extension()) {
    std::string extension = name.extension();
    if (extension != ".gz" && extension != ".zst" && extension != ".zstd" && !absl::ascii_isdigit(extension.back())) {
      return extension;
    }
    name.replace_extension();
  }
  return {};
}

Format guess_format(const std::string& path, std::string_view sample) {
  const std::string extension = extension_of(path);
  if (extension == ".csv" || extension == ".tsv") {
    return Format::csv;
  }
  if (extension == ".json" || extension == ".jsonl" || extension == ".ndjson" || looks_like_json(sample)) {
    return Format::json;
  }
  return extension != ".log" && looks_like_csv(sample) ? Format::csv : Format::text;
}

/// A file, a pipe or a terminal.
class Source {
 public:
  static Result<Source> open(const std::string& path) {
    Source source;
    if (path != standard_input) {
      source.file_.reset(std::fopen(path.c_str(), "rbe"));
      source.descriptor_ = source.file_ ? fileno(source.file_.get()) : -1;
    }
    struct stat status{};
    if (source.descriptor_ < 0 || fstat(source.descriptor_, &status) != 0) {
      return storage::system_failure("open", "the file");
    }
    if (S_ISREG(status.st_mode)) {
      source.modified_ = Time(std::chrono::seconds(status.st_mtime));
    }
    return source;
  }

  /// Only a regular file has it.
  [[nodiscard]] std::optional<Time> modified() const { return modified_; }

  [[nodiscard]] bool is_ready_within(Duration wait) const {
    pollfd wanted{descriptor_, POLLIN, 0};
    return poll(&wanted, 1, static_cast<int>(std::max(wait, Duration()) / 1ms)) > 0;
  }

  Result<std::size_t> read(std::span<char> into, const std::function<Result<>()>& tend) const {
    for (bool is_ready = false; !is_ready; is_ready = modified_ || is_ready_within(50ms)) {
      TRY(check_interruption());
      TRY(modified_ ? Result<>() : tend());
    }
    const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_, into.data(), into.size()));
    if (count < 0) {
      return storage::system_failure("read", "the file");
    }
    return count;
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  int descriptor_ = STDIN_FILENO;
  std::optional<Time> modified_;
};

Result<TextInput> open_text(const Source& source, const FileSettings& settings, Report& report,
                            const Destination& destination) {
  const auto read = [&](std::span<char> into) -> Result<std::size_t> {
    const std::size_t count = TRY(source.read(into, destination.tend));
    report.count_read(count);
    return count;
  };
  std::unique_ptr<sources::ByteStream> stream = TRY(sources::open_stream(read));
  // The first lines of a slow pipe are held back no longer than this.
  const auto deadline = std::chrono::steady_clock::now() + 500ms;
  return TextInput::open(std::move(stream), settings.encoding, [&] {
    const Duration left = deadline - std::chrono::steady_clock::now();
    return source.modified() || (left > Duration() && source.is_ready_within(left));
  });
}

Result<> read_documents(Format format, Reading& reading, const FileSettings& settings) {
  switch (format) {
    case Format::json:
      return read_json_documents(reading);
    case Format::csv:
      return read_csv_documents(reading, settings.csv);
    case Format::text:
      break;
  }
  return read_text_documents(reading);
}

}  // namespace

Parameters FileSettings::parameters() {
  const Parameters own{
      {"--format", "FORMAT", "json, csv or text [by each file's name and first lines]"},
      {"--encoding", "NAME", "Of the text, as windows-1252 or utf-16 [utf-8]"},
      {"--columns", "A,B", "The names of the columns, for CSV that has no header"},
      {"--decimal-comma", "", "Read 1.234,5 in CSV as a number"},
  };
  return own + TimeSettings::parameters();
}

Result<FileSettings> FileSettings::read(const Arguments& arguments) {
  FileSettings settings{.encoding = arguments.find("--encoding"), .times = TRY(TimeSettings::read(arguments))};
  TRY(settings.encoding ? check_encoding(*settings.encoding) : Result<>());
  settings.csv.decimal_comma = arguments.has("--decimal-comma");
  if (const auto columns = arguments.find("--columns")) {
    settings.csv.columns = absl::StrSplit(*columns, ',');
    settings.format = Format::csv;
  }
  if (const auto format = arguments.find("--format")) {
    const auto* found = std::ranges::find(format_names, *format);
    if (found == format_names.end()) {
      return fail(ErrorKind::invalid_argument, "--format must be json, csv or text, not [{}]", *format);
    }
    settings.format = static_cast<Format>(found - format_names.begin());
  }
  return settings;
}

Result<std::optional<std::uint64_t>> measure_files(std::span<const std::string> paths) {
  std::optional<std::uint64_t> total = 0;
  for (const std::string& path : paths) {
    struct stat status{};
    if (path == standard_input ? fstat(STDIN_FILENO, &status) != 0
                               : stat(path.c_str(), &status) != 0 || access(path.c_str(), R_OK) != 0) {
      return storage::system_failure("open", path);
    }
    if (S_ISDIR(status.st_mode)) {
      return fail(ErrorKind::io, "{} is a folder; name the files in it", path);
    }
    total = total && S_ISREG(status.st_mode) ? std::optional(*total + status.st_size) : std::nullopt;
  }
  return total;
}

Result<> read_file(const std::string& path, const FileSettings& settings, Report& report,
                   const Destination& destination) {
  const std::string_view name = path == standard_input ? std::string_view("stdin") : path;
  const auto of_file = [&](const Error& error) {
    return Error{ErrorKind::io, fmt::format("{}: {}", name, error.message)};
  };
  const Source source = TRY(Source::open(path).transform_error(of_file));
  TextInput input = TRY(open_text(source, settings, report, destination).transform_error(of_file));
  Reading reading{name, input, Times(settings.times, source.modified()), report, destination.take};
  const Format format = settings.format ? *settings.format : guess_format(path, input.sample());
  if (const Result<> read = read_documents(format, reading, settings); !read) {
    return fail(ErrorKind::io, "{}: {}; nothing is read from this line on", Place{name, reading.line}.text(),
                read.error().message);
  }
  return {};
}

}  // namespace millrace::cli
