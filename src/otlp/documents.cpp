#include "otlp/documents.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <iterator>
#include <utility>

#include "splitindex/document/date_text.hpp"

namespace millrace::otlp {
namespace {

void append_key(std::string& out, std::string_view key) {
  out.push_back('"');
  out.append(key).append("\":");
}

void append_member(std::string& out, std::string_view key, std::string_view json) {
  if (!json.empty() && json != R"("")") {
    append_key(out, key);
    out.append(json).push_back(',');
  }
}

void append_count(std::string& out, std::string_view key, std::uint64_t count) {
  if (count != 0) {
    const fmt::format_int digits(count);
    append_member(out, key, {digits.data(), digits.size()});
  }
}

void append_attributes(std::string& out, std::string_view key, std::string_view members) {
  if (!members.empty()) {
    append_key(out, key);
    out.push_back('{');
    close_list(out.append(members), '}');
    out.push_back(',');
  }
}

/// An id of zeros means that there is none.
void append_id(std::string& out, std::string_view key, std::string_view json) {
  if (json.find_first_not_of("\"0") != std::string_view::npos) {
    append_member(out, key, json);
  }
}

bool is_time(std::uint64_t nanoseconds) {
  constexpr std::uint64_t year_2262 = 9'214'646'400'000'000'000;
  return nanoseconds != 0 && nanoseconds < year_2262;
}

void append_time(std::string& out, std::string_view key, std::uint64_t nanoseconds) {
  static const std::uint32_t style = splitindex::read_date("1970-01-01T00:00:00.000000000Z")->style;
  append_key(out, key);
  out.push_back('"');
  splitindex::append_date({{static_cast<std::int64_t>(nanoseconds)}, style}, out);
  out.append("\",");
}

/// The sender's own word, or else the name of the number's range.
std::string_view severity_of(const Record& record) {
  constexpr std::array<std::string_view, 6> names{R"("TRACE")", R"("DEBUG")", R"("INFO")",
                                                  R"("WARN")",  R"("ERROR")", R"("FATAL")"};
  const std::uint64_t range = (record.severity_number - 1) / 4;
  const bool has_text = record.severity_text.size() > 2;
  return has_text || range >= names.size() ? record.severity_text : names.at(range);
}

}  // namespace

void Record::clear() {
  time = observed_time = severity_number = flags = dropped_attributes = 0;
  for (std::string* text : {&severity_text, &event_name, &body, &attributes, &trace_id, &span_id}) {
    text->clear();
  }
}

Result<> Documents::add(const Record& record) {
  const bool was_observed = is_time(record.observed_time);
  records_.push_back('{');
  append_time(records_, "@timestamp", is_time(record.time) ? record.time : was_observed ? record.observed_time : now_);
  if (was_observed) {
    append_time(records_, "observed_timestamp", record.observed_time);
  }
  append_member(records_, "severity_text", severity_of(record));
  append_count(records_, "severity_number", record.severity_number);
  append_member(records_, "event_name", record.event_name);
  if (!record.body.empty() && record.body != "null") {
    append_key(records_, record.body.starts_with('"') ? "message" : "body");
    records_.append(record.body).push_back(',');
  }
  append_attributes(records_, "attributes", record.attributes);
  append_count(records_, "dropped_attributes_count", record.dropped_attributes);
  append_id(records_, "trace_id", record.trace_id);
  append_id(records_, "span_id", record.span_id);
  append_count(records_, "trace_flags", record.flags);
  pending_.push_back({records_.size(), scopes_.size()});
  return check_limits();
}

void Documents::end_scope(const Scope& scope) {
  if (pending_.empty() || pending_.back().scope < scopes_.size()) {
    return;
  }
  std::string& members = scopes_.emplace_back();
  append_member(members, "scope_name", scope.name);
  append_member(members, "scope_version", scope.version);
  append_attributes(members, "scope_attributes", scope.attributes);
  append_count(members, "scope_dropped_attributes_count", scope.dropped_attributes);
}

Result<> Documents::end_resource(const Resource& resource) {
  std::string members;
  append_member(members, "service_name", resource.service_name);
  append_attributes(members, "resource_attributes", resource.attributes);
  append_count(members, "resource_dropped_attributes_count", resource.dropped_attributes);
  const std::string records = std::exchange(records_, {});
  for (std::size_t start = 0; const Pending& record : std::exchange(pending_, {})) {
    text_.append(records, start, record.end - start).append(scopes_[record.scope]).append(members);
    close_list(text_, '}');
    ends_.push_back(text_.size());
    start = record.end;
    TRY(check_limits());
  }
  scopes_.clear();
  return {};
}

std::vector<std::string_view> Documents::finish() {
  text_.append(splitindex::json_padding, ' ');
  std::vector<std::string_view> documents;
  documents.reserve(ends_.size());
  for (std::size_t start = 0; const std::size_t end : ends_) {
    documents.push_back(std::string_view(text_).substr(start, end - start));
    start = end;
  }
  return documents;
}

Result<> Documents::check_limits() const {
  if (ends_.size() + pending_.size() > limits_.records) {
    return fail(ErrorKind::too_large, "the request has more than the limit of {} records", limits_.records);
  }
  if (text_.size() + records_.size() > limits_.bytes) {
    return fail(ErrorKind::too_large,
                "the records, each with its scope and resource, are larger than the limit of {} bytes", limits_.bytes);
  }
  return {};
}

void append_double(std::string& out, double number) {
  if (std::isfinite(number)) {
    fmt::format_to(std::back_inserter(out), "{}", number);
  } else {
    out.append(std::isnan(number) ? R"("NaN")" : number > 0 ? R"("Infinity")" : R"("-Infinity")");
  }
}

void close_list(std::string& out, char bracket) {
  if (out.ends_with(',')) {
    out.pop_back();
  }
  out.push_back(bracket);
}

void note_service_name(Resource& resource, std::string_view member) {
  if (constexpr std::string_view key = R"("service.name":)"; member.starts_with(key)) {
    resource.service_name = member.substr(key.size(), member.size() - key.size() - 1);
  }
}

}  // namespace millrace::otlp
