#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cli/output/output.hpp"

namespace millrace::cli {

/// Where a document comes from.
struct Place {
  std::string_view file;
  std::uint64_t line = 0;

  [[nodiscard]] std::string text() const;
};

/// Tells on standard error how a load is going: what is rejected, and on a terminal, a progress bar.
class Report {
 public:
  enum class Unit : std::uint8_t { bytes, documents };

  /// `total` is how much there is to read, if that is known.
  Report(Unit unit, std::optional<std::uint64_t> total);
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;
  ~Report() { erase_bar(); }

  void count_read(std::uint64_t amount);
  void count_stored(std::uint64_t documents) { stored_ += documents; }
  void reject(Place place, std::string_view reason);
  void note(std::string_view text);

  /// Draws the bar, unless it was drawn a moment ago.
  void show_progress();

  /// Prints the totals, and gives the exit code that they call for.
  Result<Exit> conclude(Output& output, std::string_view index);

  [[nodiscard]] Exit exit() const { return rejected_ == 0 ? Exit::success : Exit::partial; }

 private:
  using Steady = std::chrono::steady_clock;

  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Steady::now() - start_).count(); }
  [[nodiscard]] std::string rate() const;
  [[nodiscard]] std::string bar() const;
  void erase_bar();

  Unit unit_;
  std::optional<std::uint64_t> total_;
  bool on_terminal_;
  std::uint64_t read_ = 0;
  std::uint64_t stored_ = 0;
  std::uint64_t rejected_ = 0;
  Steady::time_point start_ = Steady::now();
  Steady::time_point drawn_at_ = start_;
  std::size_t drawn_width_ = 0;
};

}  // namespace millrace::cli
