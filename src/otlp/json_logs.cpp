#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <simdjson.h>

#include <array>

#include "otlp/logs.hpp"

namespace millrace::otlp {
namespace {

namespace ondemand = simdjson::ondemand;
using Key = ondemand::raw_json_string;
using Value = ondemand::value;

/// A scalar as it was sent. A string is copied on in this form, so a bad escape in it rejects only its own record.
std::string_view token_of(Value& value) {
  const std::string_view token = value.raw_json_token();
  return token.substr(0, token.find_last_not_of(" \t\r\n") + 1);
}

/// A number may be sent as a string.
absl::string_view unquoted(std::string_view token) {
  const std::size_t quote = token.starts_with('"') ? 1 : 0;
  return {token.data() + quote, token.size() - (2 * quote)};
}

/// The specification wants the number, but protobuf's own JSON writers give names such as `SEVERITY_NUMBER_WARN2`.
std::uint64_t severity_named(std::string_view token) {
  constexpr std::array<std::string_view, 6> names{"_TRACE", "_DEBUG", "_INFO", "_WARN", "_ERROR", "_FATAL"};
  for (std::uint64_t range = 0; range < names.size(); ++range) {
    if (token.contains(names.at(range))) {
      const char step = token[token.size() - 2];
      return (4 * range) + (step >= '2' && step <= '4' ? step - '0' : 1);
    }
  }
  return 0;
}

/// The first failure is kept, and ends every loop. A null counts as absent.
class Reader {
 public:
  explicit Reader(Documents& documents) : documents_(documents) {}

  Result<> read_request(std::string_view request) && {
    ondemand::parser parser;
    ondemand::document document;
    Value root;
    if (check(parser.iterate(request.data(), request.size(), request.size() + splitindex::json_padding).get(document),
              "the body") &&
        check(document.get_value().get(root), "the body")) {
      for_each_member(root, "the body", [&](Key key, Value& value) {
        if (key == "resourceLogs") {
          for_each_element(value, "resourceLogs", [&](Value& logs) { read_resource_logs(logs); });
        } else if (key == "resource_logs") {
          // Passing over it as unknown would drop every record, and answer that all is well.
          outcome_ = fail(ErrorKind::invalid_argument, "keys of OTLP JSON are in camel case, as in [resourceLogs]");
        }
      });
    }
    if (outcome_ && document.current_location().error() != simdjson::OUT_OF_BOUNDS) {
      check(simdjson::TRAILING_CONTENT, "the body");
    }
    return std::move(outcome_);
  }

 private:
  bool check(simdjson::error_code code, std::string_view name) {
    if (code != simdjson::SUCCESS && outcome_) {
      outcome_ = fail(ErrorKind::invalid_argument, "the request is not valid OTLP JSON, in [{}]: {}", name,
                      simdjson::error_message(code));
    }
    return outcome_.has_value();
  }

  template <class Visit>
  void for_each_member(Value& value, std::string_view name, const Visit& visit) {
    ondemand::object object;
    if (!outcome_ || !check(value.get_object().get(object), name)) {
      return;
    }
    for (auto member : object) {
      if (!check(member.error(), name)) {
        return;
      }
      if (ondemand::field& field = member.value_unsafe(); !field.value().raw_json_token().starts_with("null")) {
        visit(field.key(), field.value());
      }
      if (!outcome_) {
        return;
      }
    }
  }

  template <class Visit>
  void for_each_element(Value& value, std::string_view name, const Visit& visit) {
    ondemand::array array;
    if (!outcome_ || !check(value.get_array().get(array), name)) {
      return;
    }
    for (auto element : array) {
      if (check(element.error(), name)) {
        visit(element.value_unsafe());
      }
      if (!outcome_) {
        return;
      }
    }
  }

  std::string_view string_of(Value& value, std::string_view name) {
    const std::string_view token = token_of(value);
    return check(value.get_raw_json_string().error(), name) ? token : R"("")";
  }

  double double_of(Value& value, std::string_view name) {
    double number = 0;
    check(absl::SimpleAtod(unquoted(token_of(value)), &number) ? simdjson::SUCCESS : simdjson::NUMBER_ERROR, name);
    return number;
  }

  /// JavaScript writes a large integer with an exponent.
  std::uint64_t count_of(Value& value, std::string_view name) {
    if (std::uint64_t count = 0; absl::SimpleAtoi(unquoted(token_of(value)), &count)) {
      return count;
    }
    const double number = double_of(value, name);
    const bool fits = number >= 0 && number < 0x1p64;
    return check(fits ? simdjson::SUCCESS : simdjson::NUMBER_OUT_OF_RANGE, name) ? static_cast<std::uint64_t>(number)
                                                                                 : 0;
  }

  /// What is not hexadecimal is kept as it is.
  std::string id_of(Value& value, std::string_view name) {
    std::string id(string_of(value, name));
    if (id.find_first_not_of("\"0123456789abcdefABCDEF") == std::string::npos) {
      absl::AsciiStrToLower(&id);
    }
    return id;
  }

  void read_resource_logs(Value& logs) {
    Resource resource;
    for_each_member(logs, "resourceLogs", [&](Key key, Value& value) {
      if (key == "resource") {
        for_each_member(value, "resource", [&](Key name, Value& part) { read_into(resource, name, part); });
      } else if (key == "scopeLogs") {
        for_each_element(value, "scopeLogs", [&](Value& element) { read_scope_logs(element); });
      }
    });
    if (outcome_) {
      outcome_ = documents_.end_resource(resource);
    }
  }

  void read_into(Resource& resource, Key key, Value& value) {
    if (key == "attributes") {
      for_each_element(value, "attributes", [&](Value& pair) {
        const std::size_t start = resource.attributes.size();
        append_member(resource.attributes, pair, 0);
        note_service_name(resource, std::string_view(resource.attributes).substr(start));
      });
    } else if (key == "droppedAttributesCount") {
      resource.dropped_attributes = count_of(value, "droppedAttributesCount");
    }
  }

  void read_scope_logs(Value& logs) {
    Scope scope;
    for_each_member(logs, "scopeLogs", [&](Key key, Value& value) {
      if (key == "scope") {
        for_each_member(value, "scope", [&](Key name, Value& part) { read_into(scope, name, part); });
      } else if (key == "logRecords") {
        for_each_element(value, "logRecords", [&](Value& element) { read_record(element); });
      }
    });
    documents_.end_scope(scope);
  }

  void read_into(Scope& scope, Key key, Value& value) {
    if (key == "name") {
      scope.name = string_of(value, "name");
    } else if (key == "version") {
      scope.version = string_of(value, "version");
    } else if (key == "attributes") {
      append_members(scope.attributes, value, 0);
    } else if (key == "droppedAttributesCount") {
      scope.dropped_attributes = count_of(value, "droppedAttributesCount");
    }
  }

  void read_record(Value& record) {
    record_.clear();
    for_each_member(record, "logRecords", [&](Key key, Value& value) { read_into(record_, key, value); });
    if (outcome_) {
      outcome_ = documents_.add(record_);
    }
  }

  void read_into(Record& record, Key key, Value& value) {
    if (key == "timeUnixNano") {
      record.time = count_of(value, "timeUnixNano");
    } else if (key == "observedTimeUnixNano") {
      record.observed_time = count_of(value, "observedTimeUnixNano");
    } else if (key == "severityNumber") {
      const std::string_view token = token_of(value);
      record.severity_number =
          token.starts_with("\"SEVERITY_NUMBER_") ? severity_named(token) : count_of(value, "severityNumber");
    } else if (key == "severityText") {
      record.severity_text = string_of(value, "severityText");
    } else if (key == "body") {
      record.body.clear();
      append_value(record.body, value, 0);
    } else if (key == "attributes") {
      append_members(record.attributes, value, 0);
    } else if (key == "droppedAttributesCount") {
      record.dropped_attributes = count_of(value, "droppedAttributesCount");
    } else if (key == "flags") {
      record.flags = count_of(value, "flags");
    } else if (key == "traceId") {
      record.trace_id = id_of(value, "traceId");
    } else if (key == "spanId") {
      record.span_id = id_of(value, "spanId");
    } else if (key == "eventName") {
      record.event_name = string_of(value, "eventName");
    }
  }

  void append_members(std::string& out, Value& pairs, std::size_t depth) {
    for_each_element(pairs, "attributes", [&](Value& pair) { append_member(out, pair, depth); });
  }

  /// Of a `KeyValue`, whose key may come last.
  void append_member(std::string& out, Value& pair, std::size_t depth) {
    const std::size_t start = out.size();
    std::string_view name = R"("")";
    for_each_member(pair, "attributes", [&](Key key, Value& value) {
      if (key == "key") {
        name = string_of(value, "key");
      } else if (key == "value") {
        out.resize(start);
        append_value(out.append(1, ':'), value, depth);
      }
    });
    out.append(out.size() == start ? ":null," : ",").insert(start, name);
  }

  /// Of an `AnyValue`.
  void append_value(std::string& out, Value& any, std::size_t depth) {
    const std::size_t start = out.size();
    if (depth <= max_value_depth) {
      for_each_member(any, "value", [&](Key key, Value& value) {
        if (out.size() == start) {
          append_kind(out, key, value, depth);
        }
      });
    }
    if (out.size() == start) {
      out.append("null");
    }
  }

  void append_kind(std::string& out, Key kind, Value& value, std::size_t depth) {
    if (kind == "stringValue" || kind == "bytesValue") {
      out.append(string_of(value, "stringValue"));
    } else if (std::int64_t integer = 0; kind == "intValue" && absl::SimpleAtoi(unquoted(token_of(value)), &integer)) {
      out.append(fmt::format_int(integer).c_str());
    } else if (kind == "intValue" || kind == "doubleValue") {
      append_double(out, double_of(value, "value"));
    } else if (bool flag = false; kind == "boolValue" && check(value.get_bool().get(flag), "boolValue")) {
      out.append(flag ? "true" : "false");
    } else if (kind == "arrayValue") {
      out.push_back('[');
      for_each_value(value, "arrayValue", [&](Value& element) {
        append_value(out, element, depth + 1);
        out.push_back(',');
      });
      close_list(out, ']');
    } else if (kind == "kvlistValue") {
      out.push_back('{');
      for_each_value(value, "kvlistValue", [&](Value& pair) { append_member(out, pair, depth + 1); });
      close_list(out, '}');
    }
  }

  template <class Visit>
  void for_each_value(Value& list, std::string_view name, const Visit& visit) {
    for_each_member(list, name, [&](Key key, Value& values) {
      if (key == "values") {
        for_each_element(values, name, visit);
      }
    });
  }

  Documents& documents_;
  Record record_;
  Result<> outcome_;
};

}  // namespace

Result<> read_json_logs(std::string_view padded_request, Documents& documents) {
  return padded_request.empty() ? Result<>() : Reader(documents).read_request(padded_request);
}

}  // namespace millrace::otlp
