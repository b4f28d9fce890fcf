#include <algorithm>

#include "cli/input/json_time.hpp"
#include "cli/input/readers.hpp"
#include "sources/chunk.hpp"
#include "splitindex/document/batch_builder.hpp"

namespace millrace::cli {
namespace {

constexpr std::string_view white_space = " \t\r\n";
constexpr std::size_t none = std::string_view::npos;

bool is_space(char byte) {
  return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(white_space), text.size()));
  return text.substr(0, text.find_last_not_of(white_space) + 1);
}

/// Tells `[{` from a log line such as `[INFO]`, and likewise `{"`.
bool opens(std::string_view text, char bracket, std::string_view followers) {
  if (!text.starts_with(bracket)) {
    return false;
  }
  const std::size_t next = text.find_first_not_of(" \t\r", 1);
  return next == none || text[next] == '\n' || followers.find(text[next]) != none;
}

/// Finds where a value ends by its quotes and brackets alone. It can be given a longer text again and again.
class ValueScanner {
 public:
  enum class State : std::uint8_t { unfinished, finished, broken };

  State scan(std::string_view text) {
    State state = State::unfinished;
    while (state == State::unfinished && size_ < text.size()) {
      state = in_string_ ? pass_string(text) : take(text[size_]);
    }
    return state;
  }

  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  State pass_string(std::string_view text) {
    for (; size_ < text.size() && text[size_] != '"'; ++size_) {
      if (text[size_] == '\n') {
        return State::broken;
      }
      if (text[size_] == '\\' && (size_ + 1 == text.size() || text[size_ + 1] != '\n')) {
        ++size_;
      }
    }
    if (size_ >= text.size()) {
      return State::unfinished;
    }
    ++size_;
    in_string_ = false;
    return closers_.empty() ? State::finished : State::unfinished;
  }

  State take(char byte) {
    if (closers_.empty() && size_ > 0 && (byte == ',' || byte == ']' || is_space(byte))) {
      return State::finished;
    }
    ++size_;
    if (is_space(byte)) {
      return State::unfinished;
    }
    const char before = std::exchange(previous_, byte);
    in_string_ = byte == '"';
    if (byte == '{' || byte == '[') {
      // An object that was cut short is known by the next one starting where no value may.
      const bool value_may_start =
          closers_.empty() || closers_.back() == ']' ? before == '[' || before == ',' : before == ':';
      closers_.push_back(byte == '{' ? '}' : ']');
      return value_may_start && closers_.size() <= splitindex::max_document_depth ? State::unfinished : State::broken;
    }
    if (byte != '}' && byte != ']') {
      return State::unfinished;
    }
    if (!closers_.ends_with(byte)) {
      return State::broken;
    }
    closers_.pop_back();
    return closers_.empty() ? State::finished : State::unfinished;
  }

  std::size_t size_ = 0;
  std::string closers_;
  char previous_ = ',';
  bool in_string_ = false;
};

class JsonReader {
 public:
  explicit JsonReader(Reading& reading) : reading_(reading), input_(reading.input), time_(reading) {}

  Result<> read() {
    for (;;) {
      reading_.line = input_.line();
      if (one_a_line_ && TRY(read_whole_line())) {
        continue;
      }
      if (!TRY(skip_to_value())) {
        break;
      }
      TRY(in_array_ || input_.ahead().starts_with('{') ? read_value() : reject_line());
    }
    if (in_array_) {
      reading_.reject("the array is never closed, so the file may have been cut short");
    }
    return {};
  }

 private:
  /// The fast way, which looks only at the two ends of a line.
  Result<bool> read_whole_line() {
    const std::optional<TextInput::Line> line = TRY(input_.take_line());
    if (!line) {
      return false;
    }
    if (line->is_too_long) {
      reading_.reject(too_long_reason());
    } else if (line->text.starts_with('{') && line->text.ends_with('}')) {
      TRY(add(line->text));
    } else if (!line->text.empty()) {
      input_.put_back(*line);
      indent_ = 0;
      in_indent_ = true;
      return false;
    }
    return true;
  }

  /// Passes white space, and the brackets and commas of an array of documents. Gives false at the end.
  Result<bool> skip_to_value() {
    constexpr std::size_t lookahead = 64;
    for (;;) {
      reading_.line = input_.line();
      const std::string_view text = TRY(input_.peek(lookahead));
      if (text.empty()) {
        return false;
      }
      const char byte = text.front();
      if (text.starts_with(byte_order_mark)) {
        input_.skip(byte_order_mark.size());
        continue;
      }
      indent_ = byte == '\n' ? 0 : indent_ + (in_indent_ && is_space(byte) ? 1 : 0);
      in_indent_ = byte == '\n' || (in_indent_ && is_space(byte));
      if (in_array_ ? byte == ']' : opens(text, '[', "{]")) {
        in_array_ = !in_array_;
        one_a_line_ = false;
      } else if (!is_space(byte) && byte != ',') {
        return true;
      }
      input_.skip(1);
    }
  }

  Result<> read_value() {
    ValueScanner scanner;
    ValueScanner::State state = scanner.scan(input_.ahead());
    while (state == ValueScanner::State::unfinished && scanner.size() <= sources::max_record_bytes &&
           TRY(input_.read_more())) {
      state = scanner.scan(input_.ahead());
    }
    if (scanner.size() > sources::max_record_bytes) {
      return skip_broken(too_long_reason());
    }
    if (state != ValueScanner::State::finished) {
      return skip_broken("the document is not valid JSON: it is cut short, or its quotes or brackets do not match");
    }
    const std::string_view json = input_.ahead().substr(0, scanner.size());
    const std::string_view after = input_.ahead().substr(json.size());
    input_.skip(json.size());
    const bool has_lines = input_.line() > reading_.line;
    one_a_line_ = !in_array_ && !has_lines && (after.starts_with('\n') || after.starts_with("\r\n"));
    return add(has_lines ? on_one_line(json) : json);
  }

  std::string_view on_one_line(std::string_view json) {
    joined_.clear();
    joined_.reserve(json.size() + splitindex::json_padding);
    for (std::string_view rest = json; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      joined_.append(trimmed(line)).push_back(' ');
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    }
    joined_.pop_back();
    return joined_;
  }

  Result<> reject_line() {
    TRY(input_.take_line());
    reading_.reject("the line is not a JSON object");
    indent_ = 0;
    in_indent_ = true;
    return {};
  }

  /// Goes on at the next line that opens an object and is indented no more than the broken one.
  Result<> skip_broken(const std::string& reason) {
    TRY(input_.take_line());
    std::uint64_t last = reading_.line;
    std::optional<TextInput::Line> line;
    while ((line = TRY(input_.take_line()))) {
      const std::size_t indent = line->text.find_first_not_of(" \t");
      if (indent <= indent_ && line->text[indent] == '{') {
        input_.put_back(*line);
        break;
      }
      last = indent == none && !line->is_too_long ? last : line->number;
    }
    const bool loses_rest = in_array_ && !line;
    reading_.reject(loses_rest              ? reason + "; the rest of the array is skipped"
                    : last == reading_.line ? reason
                                            : fmt::format("{}; skipped up to line {}", reason, last));
    in_array_ = in_array_ && line;
    indent_ = 0;
    in_indent_ = true;
    return {};
  }

  Result<> add(std::string_view padded_json) { return reading_.add(TRY(time_.mend(padded_json))); }

  Reading& reading_;
  TextInput& input_;
  JsonTime time_;
  bool in_array_ = false;
  bool one_a_line_ = false;  ///< Whether the last document was alone on its line.
  std::size_t indent_ = 0;   ///< Of the current line.
  bool in_indent_ = true;
  std::string joined_;
};

}  // namespace

Result<> read_json_documents(Reading& reading) {
  return JsonReader(reading).read();
}

/// It starts as JSON does, or at least half of its lines are objects.
bool looks_like_json(std::string_view sample) {
  sample = trimmed(sample);
  if (opens(sample, '{', "\"}") || opens(sample, '[', "{") || sample == "[]") {
    return true;
  }
  std::ptrdiff_t lead = 0;
  while (!sample.empty()) {
    const std::string_view line = sample.substr(0, sample.find('\n'));
    lead += opens(line, '{', "\"") && trimmed(line).ends_with('}') ? 1 : -1;
    sample = trimmed(sample.substr(line.size()));
  }
  return lead >= 0;
}

}  // namespace millrace::cli
