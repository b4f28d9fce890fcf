#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "sources/file/byte_stream.hpp"

namespace millrace::cli {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// A window on a text, which moves through it and counts its lines. A view of it lasts until more is read, and a
/// parser's padding follows it.
class TextInput {
 public:
  struct Line {
    std::uint64_t number = 0;
    std::string_view text;     ///< Without a byte-order mark or the line break.
    bool is_too_long = false;  ///< Then it has no text.
  };

  /// Reads enough to tell the format by, but past the first line only while `more_is_coming` says so. With no
  /// `encoding` the text is taken for UTF-8, unless it is plainly something else.
  static Result<TextInput> open(std::unique_ptr<sources::ByteStream> stream, const std::optional<std::string>& encoding,
                                const std::function<bool()>& more_is_coming);

  /// What has been read and not passed.
  [[nodiscard]] std::string_view ahead() const { return {buffer_.data() + begin_, end_ - begin_}; }

  /// The whole lines at the start of that.
  [[nodiscard]] std::string_view sample() const;

  /// The number of the line that comes next.
  [[nodiscard]] std::uint64_t line() const { return line_; }

  /// Makes `ahead` longer, or gives false at the end.
  Result<bool> read_more();

  /// Reads until `size` bytes or a line break are ahead, or the text ends.
  Result<std::string_view> peek(std::size_t size);

  void skip(std::size_t size);

  /// The rest of the current line, or nothing at the end.
  Result<std::optional<Line>> take_line();

  /// Undoes the last `take_line`, whose line was not too long.
  void put_back(const Line& line);

 private:
  explicit TextInput(std::unique_ptr<sources::ByteStream> stream) : stream_(std::move(stream)) {}

  std::unique_ptr<sources::ByteStream> stream_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t line_ = 1;
  bool ended_ = false;
  bool lines_end_in_return_ = false;
  std::optional<Error> failure_;  ///< It is held back until the text before it has been taken.
};

/// Fails unless iconv knows the name.
Result<> check_encoding(const std::string& name);

/// Why a record was rejected for its size.
std::string too_long_reason();

}  // namespace millrace::cli
