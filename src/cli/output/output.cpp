#include "cli/output/output.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "cli/terminal_text.hpp"
#include "storage/file.hpp"

namespace millrace::cli {

Parameter Output::parameter() {
  return {"--output", "FORMAT", "table or json [a table on a terminal, JSON lines in a pipe]"};
}

Result<Output> Output::open(const Arguments& arguments) {
  const bool is_terminal = isatty(STDOUT_FILENO) != 0;
  const std::string format = arguments.get("--output", is_terminal ? "table" : "json");
  if (format != "table" && format != "json") {
    return fail(ErrorKind::invalid_argument, "--output must be table or json, not [{}]", format);
  }
  return Output(is_terminal, format == "table");
}

std::size_t Output::width() const {
  return is_terminal_ ? terminal_width(STDOUT_FILENO) : SIZE_MAX;
}

Result<> Output::line(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fputc('\n', stdout);
  return check();
}

Result<> Output::json_line(std::string_view json) {
  return is_terminal_ ? line(printable(json)) : line(json);
}

Result<> Output::flush() {
  std::fflush(stdout);
  return check();
}

Result<> Output::check() {
  if (std::ferror(stdout) == 0) {
    return {};
  }
  reader_has_left_ = reader_has_left_ || errno == EPIPE;
  return storage::system_failure("write", "standard output");
}

std::size_t terminal_width(int descriptor) {
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void tell(std::string_view text) {
  std::fputs((printable(text) + '\n').c_str(), stderr);
}

}  // namespace millrace::cli
