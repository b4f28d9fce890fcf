#include "cli/input/text_input.hpp"

#include <absl/strings/match.h>
#include <iconv.h>
#include <simdjson.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "sources/chunk.hpp"
#include "splitindex/document/batch_builder.hpp"

namespace millrace::cli {
namespace {

using sources::ByteStream;

constexpr std::size_t block_bytes = 256 << 10;
constexpr std::size_t sample_bytes = 64 << 10;

using Converter = std::unique_ptr<void, decltype(&iconv_close)>;

Result<Converter> open_converter(const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    return fail(ErrorKind::invalid_argument, "the encoding [{}] is not known; `iconv --list` has the names", encoding);
  }
  return Converter(converter, iconv_close);
}

/// Gives UTF-8 for another encoding.
class ConvertedStream final : public ByteStream {
 public:
  ConvertedStream(std::unique_ptr<ByteStream> stream, Converter converter, std::string encoding)
      : stream_(std::move(stream)), converter_(std::move(converter)), encoding_(std::move(encoding)) {}

  Result<std::size_t> read(std::span<char> into) override {
    for (;;) {
      char* from = waiting_.data();
      std::size_t unread = waiting_.size();
      char* to = into.data();
      std::size_t room = into.size();
      const bool is_illegal = iconv(converter_.get(), &from, &unread, &to, &room) == SIZE_MAX && errno == EILSEQ;
      waiting_.erase(0, waiting_.size() - unread);
      if (room < into.size()) {
        return into.size() - room;
      }
      if (is_illegal || (ended_ && unread > 0)) {
        return fail(ErrorKind::damaged, "the byte 0x{:02X} is not valid here in {}",
                    static_cast<unsigned char>(waiting_.front()), encoding_);
      }
      if (ended_) {
        return 0;
      }
      waiting_.resize(unread + sample_bytes);
      const Result<std::size_t> count = stream_->read(std::span(waiting_).subspan(unread));
      waiting_.resize(unread + count.value_or(0));
      ended_ = TRY(count) == 0;
    }
  }

 private:
  std::unique_ptr<ByteStream> stream_;
  Converter converter_;
  std::string encoding_;
  std::string waiting_;
  bool ended_ = false;
};

Result<> check_is_text(std::string_view sample) {
  const bool has_wide_letters =
      sample.size() >= 4 && (sample[0] == '\0') != (sample[1] == '\0') && (sample[0] == '\0') == (sample[2] == '\0');
  const std::optional<std::string_view> format = sources::foreign_format(sample);
  if (format && format->starts_with("UTF")) {
    return fail(ErrorKind::unsupported, "the file is {}; give --encoding utf-16", *format);
  }
  if (format) {
    return fail(ErrorKind::unsupported, "the file is {}; only text is read, as it is or in gzip or zstd", *format);
  }
  if (has_wide_letters) {
    return fail(ErrorKind::unsupported, "the file looks like UTF-16 text; give --encoding utf-16{}",
                sample[0] == '\0' ? "be" : "le");
  }
  if (sample.contains('\0') && !simdjson::validate_utf8(sample)) {
    return fail(ErrorKind::unsupported, "the file does not look like text; --encoding utf-8 reads the lines that are");
  }
  return {};
}

}  // namespace

Result<TextInput> TextInput::open(std::unique_ptr<ByteStream> stream, const std::optional<std::string>& encoding,
                                  const std::function<bool()>& more_is_coming) {
  if (encoding && !absl::EqualsIgnoreCase(*encoding, "utf-8") && !absl::EqualsIgnoreCase(*encoding, "utf8")) {
    stream = std::make_unique<ConvertedStream>(std::move(stream), TRY(open_converter(*encoding)), *encoding);
  }
  TextInput input(std::move(stream));
  const auto has_line = [&] { return input.ahead().contains('\n'); };
  while (input.end_ < sample_bytes && (!has_line() || more_is_coming())) {
    if (const Result<bool> more = input.read_more(); !more || !*more) {
      break;
    }
  }
  if (!encoding) {
    TRY(check_is_text(input.sample()));
  }
  if (input.ahead().starts_with(byte_order_mark)) {
    input.skip(byte_order_mark.size());
  }
  // As spreadsheets on a Macintosh save them.
  input.lines_end_in_return_ = !has_line() && input.ahead().find('\r') < input.ahead().size() - 1;
  if (input.lines_end_in_return_) {
    std::ranges::replace(input.buffer_, '\r', '\n');
  }
  return input;
}

std::string_view TextInput::sample() const {
  if (ended_ && ahead().size() <= sample_bytes) {
    return ahead();
  }
  const std::string_view start = ahead().substr(0, sample_bytes);
  return start.substr(0, start.rfind('\n'));
}

Result<bool> TextInput::read_more() {
  if (failure_) {
    return fail(*failure_);
  }
  if (ended_) {
    return false;
  }
  if (begin_ > 0) {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
  }
  buffer_.resize(std::max(buffer_.size(), end_ + block_bytes + splitindex::json_padding));
  const std::span<char> room(buffer_.data() + end_, block_bytes);
  const Result<std::size_t> count = stream_->read(room);
  if (!count) {
    failure_ = count.error();
    return fail(*failure_);
  }
  if (lines_end_in_return_) {
    std::ranges::replace(room.first(*count), '\r', '\n');
  }
  end_ += *count;
  ended_ = *count == 0;
  return !ended_;
}

Result<std::string_view> TextInput::peek(std::size_t size) {
  for (bool more = true; more && ahead().size() < size && !ahead().contains('\n');) {
    more = TRY(read_more());
  }
  return ahead();
}

void TextInput::skip(std::size_t size) {
  line_ += std::ranges::count(ahead().substr(0, size), '\n');
  begin_ += size;
}

Result<std::optional<TextInput::Line>> TextInput::take_line() {
  Line line{line_, {}};
  std::size_t size = ahead().find('\n');
  while (size == std::string_view::npos) {
    if (ahead().size() > sources::max_record_bytes) {
      line.is_too_long = true;
      begin_ = end_;
    }
    const std::size_t searched = ahead().size();
    size = TRY(read_more()) ? ahead().find('\n', searched) : searched;
  }
  if (ahead().empty() && !line.is_too_long) {
    return std::nullopt;
  }
  line.is_too_long = line.is_too_long || size > sources::max_record_bytes;
  line.text = ahead().substr(0, line.is_too_long ? 0 : size);
  begin_ = std::min(begin_ + size + 1, end_);
  ++line_;
  if (line.text.starts_with(byte_order_mark)) {
    line.text.remove_prefix(byte_order_mark.size());
  }
  while (line.text.ends_with('\r')) {
    line.text.remove_suffix(1);
  }
  return line;
}

void TextInput::put_back(const Line& line) {
  begin_ = line.text.data() - buffer_.data();
  line_ = line.number;
}

Result<> check_encoding(const std::string& name) {
  return open_converter(name).transform([](const Converter& /*converter*/) {});
}

std::string too_long_reason() {
  return fmt::format("the record is longer than the limit of {} bytes", sources::max_record_bytes);
}

}  // namespace millrace::cli
