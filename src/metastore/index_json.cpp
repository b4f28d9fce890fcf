#include "metastore/index_json.hpp"

#include <rapidjson/document.h>
#include <rapidjson/error/en.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <concepts>
#include <optional>
#include <span>

#include "base/checksum.hpp"
#include "metastore/mapping_json.hpp"
#include "metastore/record_fields.hpp"

namespace millrace::metastore {
namespace {

constexpr std::uint64_t format_version = 1;

/// The last member of `index.json`, in every format version. It covers the text before it.
std::string checksum_member(std::string_view covered) {
  return fmt::format(R"(,"checksum":"{:016x}"}})", checksum(covered));
}

/// The records that are stored by themselves.
template <class T>
concept Versioned = std::same_as<T, IndexMetadata> || std::same_as<T, SplitAnnotation> || std::same_as<T, Lease>;

template <class T>
concept Map = requires { typename T::mapped_type; };

template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

class Writer {
 public:
  /// Takes splits whose text is known, and that text.
  explicit Writer(std::span<const SplitMetadata> known = {}, std::span<const std::string_view> known_texts = {})
      : known_(known), known_texts_(known_texts) {
    buffer_.Reserve(known_texts.empty() ? 0 : (known_texts.back().end() - known_texts.front().begin()) + (1 << 16));
  }

  template <class T>
  std::string_view text(const T& value) {
    write(value);
    if constexpr (std::same_as<T, IndexMetadata>) {
      buffer_.Pop(1);
      const std::string end = checksum_member({buffer_.GetString(), buffer_.GetSize()});
      std::ranges::copy(end, buffer_.Push(end.size()));
    }
    return {buffer_.GetString(), buffer_.GetSize()};
  }

  /// Of each split that was written.
  std::vector<std::string_view> split_texts() {
    std::vector<std::string_view> texts;
    texts.reserve(split_ranges_.size());
    for (const ByteRange& range : split_ranges_) {
      texts.emplace_back(buffer_.GetString() + range.offset, range.size);
    }
    return texts;
  }

 private:
  /// Splits keep their order, apart from one that a merge moves, and deletions leave gaps.
  void write_split(const SplitMetadata& split) {
    const auto near = known_.first(std::min<std::size_t>(known_.size(), 64));
    const std::size_t skipped = std::ranges::find(near, split) - near.begin();
    const std::size_t start = buffer_.GetSize() + (split_ranges_.empty() ? 0 : 1);  // After the comma.
    if (skipped == near.size()) {
      write_object(split);
    } else {
      const std::string_view text = known_texts_[skipped];
      json_.RawValue("", 0, rapidjson::kObjectType);  // It would copy the text a byte at a time.
      std::ranges::copy(text, buffer_.Push(text.size()));
      known_ = known_.subspan(skipped + 1);
      known_texts_ = known_texts_.subspan(skipped + 1);
    }
    split_ranges_.push_back({start, buffer_.GetSize() - start});
  }

  template <class T>
  void write(const T& value) {
    if constexpr (std::convertible_to<T, std::string_view>) {
      json_.String(value.data(), value.size());
    } else if constexpr (std::same_as<T, bool>) {
      json_.Bool(value);
    } else if constexpr (std::same_as<T, std::uint64_t>) {
      json_.Uint64(value);
    } else if constexpr (std::same_as<T, std::int64_t>) {
      json_.Int64(value);
    } else if constexpr (std::same_as<T, Time>) {
      write(value.time_since_epoch());
    } else if constexpr (std::same_as<T, Duration>) {
      write(value.count());
    } else if constexpr (Optional<T>) {
      value ? write(*value) : static_cast<void>(json_.Null());
    } else if constexpr (std::same_as<T, mapping::MappingPointer>) {
      write(*value);
    } else if constexpr (std::is_enum_v<T>) {
      write(names_of(value)[static_cast<std::size_t>(value)]);
    } else if constexpr (List<T>) {
      json_.StartArray();
      for (const auto& item : value) {
        write(item);
      }
      json_.EndArray();
    } else if constexpr (std::same_as<T, SplitMetadata>) {
      write_split(value);
    } else {
      write_object(value);
    }
  }

  template <class T>
  void write_object(const T& value) {
    const auto member = [this](std::string_view name, const auto& item) {
      write(name);
      write(item);
    };
    json_.StartObject();
    if constexpr (Versioned<T>) {
      member("format_version", format_version);
    }
    if constexpr (Map<T>) {
      for (const auto& [key, item] : value) {
        member(key, item);
      }
    } else if constexpr (MappingPart<T>) {
      static const T defaults;
      for_each_member<T>([&](const char* name, auto part) {
        if (value.*part != defaults.*part) {
          member(name, value.*part);
        }
      });
    } else {
      for_each_field(value, member);
    }
    json_.EndObject();
  }

  std::span<const SplitMetadata> known_;
  std::span<const std::string_view> known_texts_;
  std::vector<ByteRange> split_ranges_;
  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> json_{buffer_};
};

/// Each `read` gives whether the JSON had the right form.
class Reader {
 public:
  /// The innermost field that was missing or wrong.
  [[nodiscard]] std::string_view bad_field() const { return bad_field_; }

  template <class T>
  bool read_field(const rapidjson::Value& object, const char* name, T& into) {
    const bool good = object.IsObject() && object.HasMember(name) && read(object[name], into);
    if (!good && bad_field_.empty()) {
      bad_field_ = name;
    }
    return good;
  }

  template <class T>
  bool read(const rapidjson::Value& json, T& into) {
    if constexpr (std::same_as<T, std::string>) {
      into = text_of(json);
      return json.IsString();
    } else if constexpr (std::integral<T>) {
      into = json.Is<T>() ? json.Get<T>() : T{};
      return json.Is<T>();
    } else if constexpr (std::same_as<T, Time> || std::same_as<T, Duration>) {
      into = T(Duration(json.IsInt64() ? json.GetInt64() : 0));
      return json.IsInt64();
    } else if constexpr (Optional<T>) {
      return json.IsNull() || read(json, into.emplace());
    } else if constexpr (std::is_enum_v<T>) {
      const auto names = names_of(into);
      const auto found = std::ranges::find(names, text_of(json));
      into = static_cast<T>(found - names.begin());
      return found != names.end();
    } else if constexpr (List<T>) {
      const auto read_item = [&](const rapidjson::Value& item) { return read(item, into.emplace_back()); };
      return json.IsArray() && std::all_of(json.Begin(), json.End(), read_item);
    } else if constexpr (Map<T>) {
      return json.IsObject() && read_entries(json, into);
    } else if constexpr (std::same_as<T, mapping::MappingPointer>) {
      mapping::Mapping parts;
      const bool good = read(json, parts);
      into = mapping::MappingPointer(std::move(parts));
      return good;
    } else if constexpr (MappingPart<T>) {
      bool good = json.IsObject();
      for_each_member<T>([&](const char* name, auto part) {
        good = good && (!json.HasMember(name) || read_field(json, name, into.*part));
      });
      return good;
    } else {
      bool good = true;
      for_each_field(into, [&](const char* name, auto& member) { good = good && read_field(json, name, member); });
      return good;
    }
  }

 private:
  static std::string_view text_of(const rapidjson::Value& json) {
    return json.IsString() ? std::string_view(json.GetString(), json.GetStringLength()) : std::string_view();
  }

  template <Map T>
  bool read_entries(const rapidjson::Value& json, T& into) {
    for (const auto& entry : json.GetObject()) {
      const auto [item, is_new] = into.try_emplace(std::string(text_of(entry.name)));
      if (!is_new || !read(entry.value, item->second)) {
        return false;
      }
    }
    return true;
  }

  std::string_view bad_field_;
};

bool ends_in_checksum(std::string_view text) {
  const std::size_t member = text.rfind(',');
  return member != std::string_view::npos && text.substr(member) == checksum_member(text.substr(0, member));
}

/// Whoever edits `index.json` takes its checksum out. A checksum whose name is damaged leaves a member too many.
bool has_no_checksum(const rapidjson::Value& json) {
  const IndexMetadata index;
  std::size_t members = 1;
  for_each_field(index, [&](const char* /*name*/, const auto& /*member*/) { ++members; });
  return json.IsObject() && !json.HasMember("checksum") && json.MemberCount() <= members;
}

template <Versioned T>
Result<T> parse(std::string_view text) {
  rapidjson::Document json;
  if (json.Parse<rapidjson::kParseIterativeFlag>(text.data(), text.size()).HasParseError()) {
    return fail(ErrorKind::damaged, "it is not JSON at byte {}: {}", json.GetErrorOffset(),
                rapidjson::GetParseError_En(json.GetParseError()));
  }
  if (std::same_as<T, IndexMetadata> && !ends_in_checksum(text) && !has_no_checksum(json)) {
    return fail(ErrorKind::damaged, "its checksum is wrong");
  }
  Reader reader;
  std::uint64_t version = 0;
  const bool has_version = reader.read_field(json, "format_version", version);
  if (has_version && version != format_version) {
    return fail(ErrorKind::unsupported, "it has format version {}, and this build reads {}", version, format_version);
  }
  T record;
  if (!has_version || !reader.read(json, record)) {
    return fail(ErrorKind::damaged, "its field '{}' is missing or malformed", reader.bad_field());
  }
  return record;
}

}  // namespace

std::string_view IndexJsonWriter::write(MetadataPointer index) {
  const auto writer = std::make_shared<Writer>(last_->splits, split_texts_);
  const std::string_view text = writer->text(*index);
  split_texts_ = writer->split_texts();
  text_ = writer;
  last_ = std::move(index);
  return text;
}

std::string to_json(const SplitAnnotation& annotation) {
  return std::string(Writer().text(annotation));
}

std::string to_json(const Lease& lease) {
  return std::string(Writer().text(lease));
}

Result<IndexMetadata> parse_index_json(std::string_view text) {
  IndexMetadata index = TRY(parse<IndexMetadata>(text));
  align_shard_table(index);
  return index;
}

Result<SplitAnnotation> parse_annotation(std::string_view text) {
  return parse<SplitAnnotation>(text);
}

Result<Lease> parse_lease(std::string_view text) {
  return parse<Lease>(text);
}

}  // namespace millrace::metastore
