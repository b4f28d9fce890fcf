#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <google/protobuf/io/coded_stream.h>

#include <bit>

#include "otlp/logs.hpp"
#include "splitindex/text/json_string.hpp"

namespace millrace::otlp {
namespace {

using splitindex::append_json_string;

enum WireType : std::uint8_t { varint = 0, fixed64 = 1, delimited = 2, fixed32 = 5 };

constexpr std::uint32_t tag(std::uint32_t number, WireType type) {
  return number << 3 | type;
}

struct Field {
  std::uint32_t tag = 0;
  std::uint64_t number = 0;  ///< Unless it is delimited.
  std::string_view bytes{};
};

bool read_field(google::protobuf::io::CodedInputStream& input, std::string_view message, Field& field) {
  field.tag = input.ReadTag();
  std::uint32_t narrow = 0;
  switch (field.tag < tag(1, varint) ? -1 : static_cast<int>(field.tag & 7)) {
    case varint:
      return input.ReadVarint64(&field.number);
    case fixed64:
      return input.ReadLittleEndian64(&field.number);
    case fixed32:
      if (!input.ReadLittleEndian32(&narrow)) {
        return false;
      }
      field.number = narrow;
      return true;
    case delimited:
      if (!input.ReadVarint64(&field.number)) {
        return false;
      }
      field.bytes = message.substr(input.CurrentPosition(), field.number);
      return field.bytes.size() == field.number && input.Skip(static_cast<int>(field.number));
    default:
      return false;
  }
}

std::string quoted_hex(std::string_view bytes) {
  return fmt::format(R"("{}")", absl::BytesToHexString({bytes.data(), bytes.size()}));
}

void assign_string(std::string& json, std::string_view text) {
  json.clear();
  append_json_string(json, text);
}

/// The first failure is kept, and ends every loop.
class Reader {
 public:
  explicit Reader(Documents& documents) : documents_(documents) {}

  Result<> read_request(std::string_view request) && {
    for_each(request, tag(1, delimited), [&](std::string_view logs) { read_resource_logs(logs); });
    return std::move(outcome_);
  }

 private:
  template <class Visit>
  void for_each_field(std::string_view message, const Visit& visit) {
    const int size = static_cast<int>(message.size());
    google::protobuf::io::CodedInputStream input(reinterpret_cast<const std::uint8_t*>(message.data()), size);
    for (Field field; outcome_ && input.CurrentPosition() < size;) {
      if (read_field(input, message, field)) {
        visit(field);
      } else {
        outcome_ = fail(ErrorKind::invalid_argument, "the request is not valid protobuf: a field is cut short or bad");
      }
    }
  }

  template <class Visit>
  void for_each(std::string_view message, std::uint32_t wanted, const Visit& visit) {
    for_each_field(message, [&](const Field& field) {
      if (field.tag == wanted) {
        visit(field.bytes);
      }
    });
  }

  void read_resource_logs(std::string_view message) {
    Resource resource;
    for_each_field(message, [&](const Field& field) {
      if (field.tag == tag(1, delimited)) {
        read_resource(field.bytes, resource);
      } else if (field.tag == tag(2, delimited)) {
        read_scope_logs(field.bytes);
      }
    });
    if (outcome_) {
      outcome_ = documents_.end_resource(resource);
    }
  }

  void read_resource(std::string_view message, Resource& resource) {
    for_each_field(message, [&](const Field& field) {
      if (field.tag == tag(1, delimited)) {
        const std::size_t start = resource.attributes.size();
        append_member(resource.attributes, field.bytes, 0);
        note_service_name(resource, std::string_view(resource.attributes).substr(start));
      } else if (field.tag == tag(2, varint)) {
        resource.dropped_attributes = field.number;
      }
    });
  }

  void read_scope_logs(std::string_view message) {
    Scope scope;
    for_each_field(message, [&](const Field& field) {
      if (field.tag == tag(1, delimited)) {
        for_each_field(field.bytes, [&](const Field& part) { read_into(scope, part); });
      } else if (field.tag == tag(2, delimited)) {
        read_record(field.bytes);
      }
    });
    documents_.end_scope(scope);
  }

  void read_into(Scope& scope, const Field& field) {
    if (field.tag == tag(1, delimited)) {
      assign_string(scope.name, field.bytes);
    } else if (field.tag == tag(2, delimited)) {
      assign_string(scope.version, field.bytes);
    } else if (field.tag == tag(3, delimited)) {
      append_member(scope.attributes, field.bytes, 0);
    } else if (field.tag == tag(4, varint)) {
      scope.dropped_attributes = field.number;
    }
  }

  void read_record(std::string_view message) {
    record_.clear();
    for_each_field(message, [&](const Field& field) { read_into(record_, field); });
    if (outcome_) {
      outcome_ = documents_.add(record_);
    }
  }

  void read_into(Record& record, const Field& field) {
    switch (field.tag) {
      case tag(1, fixed64):
        record.time = field.number;
        break;
      case tag(2, varint):
        record.severity_number = field.number;
        break;
      case tag(3, delimited):
        assign_string(record.severity_text, field.bytes);
        break;
      case tag(5, delimited):
        record.body.clear();
        append_value(record.body, field.bytes, 0);
        break;
      case tag(6, delimited):
        append_member(record.attributes, field.bytes, 0);
        break;
      case tag(7, varint):
        record.dropped_attributes = field.number;
        break;
      case tag(8, fixed32):
        record.flags = field.number;
        break;
      case tag(9, delimited):
        record.trace_id = quoted_hex(field.bytes);
        break;
      case tag(10, delimited):
        record.span_id = quoted_hex(field.bytes);
        break;
      case tag(11, fixed64):
        record.observed_time = field.number;
        break;
      case tag(12, delimited):
        assign_string(record.event_name, field.bytes);
        break;
      default:
        break;
    }
  }

  /// Of a `KeyValue`.
  void append_member(std::string& out, std::string_view message, std::size_t depth) {
    std::string_view key;
    std::string_view value;
    for_each_field(message, [&](const Field& field) {
      key = field.tag == tag(1, delimited) ? field.bytes : key;
      value = field.tag == tag(2, delimited) ? field.bytes : value;
    });
    append_json_string(out, key);
    out.push_back(':');
    append_value(out, value, depth);
    out.push_back(',');
  }

  /// Of an `AnyValue`.
  void append_value(std::string& out, std::string_view message, std::size_t depth) {
    Field chosen;
    if (depth <= max_value_depth) {
      for_each_field(message, [&](const Field& field) { chosen = field.tag < tag(8, varint) ? field : chosen; });
    }
    switch (chosen.tag) {
      case tag(1, delimited):
        append_json_string(out, chosen.bytes);
        break;
      case tag(2, varint):
        out.append(chosen.number != 0 ? "true" : "false");
        break;
      case tag(3, varint):
        out.append(fmt::format_int(static_cast<std::int64_t>(chosen.number)).c_str());
        break;
      case tag(4, fixed64):
        append_double(out, std::bit_cast<double>(chosen.number));
        break;
      case tag(5, delimited):
        out.push_back('[');
        for_each(chosen.bytes, tag(1, delimited), [&](std::string_view element) {
          append_value(out, element, depth + 1);
          out.push_back(',');
        });
        close_list(out, ']');
        break;
      case tag(6, delimited):
        out.push_back('{');
        for_each(chosen.bytes, tag(1, delimited), [&](std::string_view pair) { append_member(out, pair, depth + 1); });
        close_list(out, '}');
        break;
      case tag(7, delimited):
        append_json_string(out, absl::Base64Escape({chosen.bytes.data(), chosen.bytes.size()}));
        break;
      default:
        out.append("null");
    }
  }

  Documents& documents_;
  Record record_;
  Result<> outcome_;
};

}  // namespace

Result<> read_protobuf_logs(std::string_view request, Documents& documents) {
  return Reader(documents).read_request(request);
}

}  // namespace millrace::otlp
