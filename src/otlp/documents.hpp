#pragma once

// The JSON documents that OpenTelemetry's log records become. Both encodings of a request are turned into them in one
// pass, with no tree of messages in between.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "splitindex/document/batch_builder.hpp"

namespace millrace::otlp {

/// Past this, a record is rejected like any document that is nested too deep.
inline constexpr std::size_t max_value_depth = splitindex::max_document_depth;

/// Each text in these is a JSON value, or empty for one that is absent. `attributes` is an object's members, each of
/// which is followed by a comma.
struct Record {
  std::uint64_t time = 0;  ///< In nanoseconds since 1970; zero is unknown.
  std::uint64_t observed_time = 0;
  std::uint64_t severity_number = 0;
  std::uint64_t flags = 0;
  std::uint64_t dropped_attributes = 0;
  std::string severity_text;
  std::string event_name;
  std::string body;
  std::string attributes;
  std::string trace_id;
  std::string span_id;

  /// Keeps the strings' memory.
  void clear();
};

struct Scope {
  std::string name;
  std::string version;
  std::string attributes;
  std::uint64_t dropped_attributes = 0;
};

struct Resource {
  std::string service_name;
  std::string attributes;
  std::uint64_t dropped_attributes = 0;
};

struct Limits {
  std::size_t bytes = 0;  ///< Of all documents, each of which repeats its scope and resource.
  std::size_t records = 0;
};

/// The documents of one request. A scope or a resource may be sent after its records, so it is given after them.
class Documents {
 public:
  /// `now` is for records that have no time at all.
  Documents(std::uint64_t now, Limits limits) : now_(now), limits_(limits) {}

  Result<> add(const Record& record);
  void end_scope(const Scope& scope);
  Result<> end_resource(const Resource& resource);

  /// In order. They live as long as this object, and a parser's padding follows each. Nothing may be added afterwards.
  std::vector<std::string_view> finish();

 private:
  struct Pending {
    std::size_t end = 0;    ///< In `records_`.
    std::size_t scope = 0;  ///< In `scopes_`.
  };

  [[nodiscard]] Result<> check_limits() const;

  std::uint64_t now_;
  Limits limits_;
  std::string text_;
  std::vector<std::size_t> ends_;

  // Of the resource that is being read.
  std::string records_;
  std::vector<Pending> pending_;
  std::vector<std::string> scopes_;
};

/// JSON has no number for an infinity or a NaN, so those become the strings that OTLP's own JSON has for them.
void append_double(std::string& out, double number);

/// Ends an array or an object whose every item is followed by a comma.
void close_list(std::string& out, char bracket);

/// Notes an attribute of a resource, given as a JSON key, a colon, a value and a comma, if it is the service's name.
void note_service_name(Resource& resource, std::string_view member);

}  // namespace millrace::otlp
