#include "cli/input/readers.hpp"
#include "cli/output/figures.hpp"
#include "splitindex/text/json_string.hpp"

namespace millrace::cli {

Result<> read_text_documents(Reading& reading) {
  std::string json;
  // A line with no time, as in a stack trace, belongs with the last one that had one.
  std::optional<Time> last_time;
  for (;;) {
    reading.line = reading.input.line();
    const std::optional<TextInput::Line> line = TRY(reading.input.take_line());
    if (!line) {
      return {};
    }
    if (line->is_too_long) {
      reading.reject(too_long_reason());
    }
    if (line->text.find_first_not_of(" \t") == std::string_view::npos) {
      continue;
    }
    json.assign(1, '{');
    if (!reading.times.settings().leaves_alone) {
      const std::optional<Time> time = TRY(reading.times.of_line(line->text));
      last_time = time ? time : last_time;
      if (!last_time && reading.times.is_of_file() && !std::exchange(reading.has_noted_time, true)) {
        reading.note("the line does not start with a time, so it gets the present one");
      }
      json.append(R"("@timestamp":")").append(spell_time(last_time ? *last_time : SystemClock().now())).append("\",");
    }
    splitindex::append_json_string(json.append(R"("message":)"), line->text);
    TRY(reading.add(json.append("}")));
  }
}

}  // namespace millrace::cli
