#include "cli/output/report.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "api/json_writer.hpp"
#include "cli/output/figures.hpp"
#include "cli/terminal_text.hpp"

namespace millrace::cli {
namespace {

constexpr std::chrono::milliseconds redraw_interval{100};
constexpr std::size_t bar_width = 20;
constexpr std::uint64_t most_rejections_on_terminal = 50;

}  // namespace

std::string Place::text() const {
  return fmt::format("{}:{}", file, line);
}

Report::Report(Unit unit, std::optional<std::uint64_t> total)
    : unit_(unit), total_(total), on_terminal_(isatty(STDERR_FILENO) != 0) {}

void Report::count_read(std::uint64_t amount) {
  read_ += amount;
  show_progress();
}

void Report::reject(Place place, std::string_view reason) {
  if (++rejected_ <= most_rejections_on_terminal || !on_terminal_) {
    const bool is_about_encoding = reason.ends_with("not valid UTF-8");
    note(
        fmt::format("{}: {}{}", place.text(), reason,
                    is_about_encoding ? "; if the file has another encoding, give it as --encoding windows-1252" : ""));
  } else if (rejected_ == most_rejections_on_terminal + 1) {
    note("More are rejected. All are listed when standard error is not a terminal.");
  }
}

void Report::note(std::string_view text) {
  erase_bar();
  tell(text);
}

void Report::show_progress() {
  if (!on_terminal_ || Steady::now() - drawn_at_ < redraw_interval) {
    return;
  }
  const std::string text = shortened(bar(), std::max<std::size_t>(terminal_width(STDERR_FILENO), 2) - 1);
  drawn_width_ = std::max(drawn_width_, display_width(text));
  drawn_at_ = Steady::now();
  std::fputs(fmt::format("\r{:{}}", text, drawn_width_).c_str(), stderr);
}

Result<Exit> Report::conclude(Output& output, std::string_view index) {
  erase_bar();
  if (output.wants_table()) {
    const std::string rejections = rejected_ == 0 ? "" : fmt::format("; rejected {}", spell_count(rejected_));
    TRY(output.line(fmt::format("Stored {} in {} in {:.1f} s ({}){}.", counted(stored_, "document"), printable(index),
                                seconds(), rate(), rejections)));
  } else {
    TRY(output.json_line(api::json_object([&](api::JsonWriter& json) {
      json.member("index", index);
      json.member("stored", stored_);
      json.member("rejected", rejected_);
    })));
  }
  return exit();
}

std::string Report::rate() const {
  const auto each_second = static_cast<std::uint64_t>(static_cast<double>(read_) / std::max(seconds(), 1e-3));
  return (unit_ == Unit::bytes ? spell_bytes(each_second) : spell_count(each_second)) + "/s";
}

std::string Report::bar() const {
  std::string figures = fmt::format("{} stored  {}", spell_count(stored_), rate());
  if (!total_ || read_ == 0) {
    return figures;
  }
  const double share = static_cast<double>(read_) / static_cast<double>(std::max(*total_, read_));
  const std::chrono::duration<double> left(std::min(seconds() * (1 - share) / share, 1e8));
  return fmt::format("[{:{}}] {:3}%  {}  {} left", std::string(static_cast<std::size_t>(share * bar_width), '#'),
                     bar_width, static_cast<int>(100 * share), figures,
                     spell_clock(std::chrono::duration_cast<Duration>(left)));
}

void Report::erase_bar() {
  if (drawn_width_ > 0) {
    std::fputs(fmt::format("\r{:{}}\r", "", drawn_width_).c_str(), stderr);
    drawn_width_ = 0;
  }
}

}  // namespace millrace::cli
