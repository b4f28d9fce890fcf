#include "api/quickwit/index_replies.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "api/quickwit/index_config.hpp"
#include "api/quickwit/source_routes.hpp"
#include "metastore/layout.hpp"

namespace millrace::api::quickwit {
namespace {

using metastore::IndexMetadata;
using metastore::SplitMetadata;
using metastore::SplitState;

constexpr std::array<std::string_view, 3> state_names{"Staged", "Published", "MarkedForDeletion"};

void write_checkpoint(JsonWriter& json, const metastore::Checkpoint& checkpoint) {
  json.object([&] {
    for (const auto& [partition, position] : checkpoint) {
      json.member(partition, fmt::format("{}{:020}", position.at_end ? "~" : "", position.offset));
    }
  });
}

void write_split(JsonWriter& json, const SplitMetadata& split, const IndexMetadata& index) {
  json.member("split_id", split.id);
  json.member("split_state", state_names.at(static_cast<std::size_t>(split.state)));
  json.member("source_id", split.provenance.source_id);
  json.member("node_id", split.provenance.node_id);
  json.member("partition_id", split.provenance.partition);
  json.member("num_docs", split.document_count);
  json.member("num_merge_ops", split.provenance.merge_count);
  json.member("create_timestamp", in_seconds(split.provenance.last_arrival));
  json.member("update_timestamp", in_seconds(split.state_since));
  json.key("time_range");
  if (const splitindex::TimeBounds* bounds = time_range_of(split, index)) {
    json.object([&] {
      json.member("start", in_seconds(bounds->min));
      json.member("end", in_seconds(bounds->max));
    });
  } else {
    json.null();
  }
  json.key("tags").array([&] {
    for (const auto& [field, values] : split.tags) {
      json.value(field + '!');
      for (const std::string& value : values) {
        json.value(fmt::format("{}:{}", field, value));
      }
    }
  });
  json.key("footer_offsets").object([&] {
    json.member("start", split.footer.offset);
    json.member("end", split.footer.end());
  });
}

}  // namespace

Result<SplitState> parse_split_state(std::string_view name) {
  const auto* found = std::ranges::find(state_names, name);
  if (found == state_names.end()) {
    return fail(ErrorKind::invalid_argument, "[{}] is not Staged, Published or MarkedForDeletion", name);
  }
  return static_cast<SplitState>(found - state_names.begin());
}

const splitindex::TimeBounds* time_range_of(const SplitMetadata& split, const IndexMetadata& index) {
  for (const std::string& field : index.settings.time_fields()) {
    const auto found = std::ranges::find(split.time_bounds, field, &splitindex::TimeBounds::field);
    if (found != split.time_bounds.end()) {
      return &*found;
    }
  }
  return nullptr;
}

std::int64_t in_seconds(Time time) {
  return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}

std::int64_t in_seconds(splitindex::Instant instant) {
  return in_seconds(Time(Duration(instant.nanoseconds)));
}

Result<std::string> metadata_reply(const std::string& name, const IndexMetadata& index) {
  std::vector<std::string> sources;
  sources.reserve(index.sources.size());
  for (const auto& [id, source] : index.sources) {
    sources.push_back(TRY(describe_source(id, source)));
  }
  return json_object([&](JsonWriter& json) {
    json.member("version", "0.9");
    json.member("index_uid", uid_of(name, index));
    write_index_config(json.key("index_config"), name, index.settings);
    json.key("checkpoint").object([&] {
      for (const auto& [id, source] : index.sources) {
        write_checkpoint(json.key(id), source.checkpoint);
      }
    });
    json.member("create_timestamp", in_seconds(index.created_at));
    json.key("sources").array([&] { std::ranges::for_each(sources, std::bind_front(&JsonWriter::raw, &json)); });
  });
}

std::string description_reply(const std::string& name, const IndexMetadata& index) {
  std::optional<std::string> time_field = index.settings.timestamp_field;
  std::optional<std::int64_t> first;
  std::optional<std::int64_t> last;
  for (const SplitMetadata& split : index.splits) {
    if (const splitindex::TimeBounds* bounds = time_range_of(split, index); bounds != nullptr && split.is_published()) {
      time_field = bounds->field;
      first = std::min(first.value_or(INT64_MAX), in_seconds(bounds->min));
      last = std::max(last.value_or(INT64_MIN), in_seconds(bounds->max));
    }
  }
  const metastore::PublishedTotals totals = index.published_totals();
  return json_object([&](JsonWriter& json) {
    json.member("index_id", name);
    json.member("num_published_splits", totals.splits);
    json.member("size_published_splits", totals.bytes);
    json.member("num_published_docs", totals.documents);
    json.member("timestamp_field_name", time_field);
    json.member("min_timestamp", first);
    json.member("max_timestamp", last);
  });
}

std::string splits_reply(const std::string& name, const IndexMetadata& index, SplitList splits, std::uint64_t offset) {
  return json_object([&](JsonWriter& json) {
    json.member("offset", offset);
    json.member("size", splits.size());
    json.key("splits").array([&] {
      for (const SplitMetadata* split : splits) {
        json.object([&] {
          json.member("index_uid", uid_of(name, index));
          write_split(json, *split, index);
        });
      }
    });
  });
}

std::string files_reply(const IndexMetadata& index) {
  return json_array([&](JsonWriter& json) {
    for (const SplitMetadata& split : index.splits) {
      json.object([&] {
        json.member("split_id", split.id);
        json.member("num_docs", split.document_count);
        json.member("file_name", split.id + std::string(metastore::split_suffix));
        json.member("file_size_bytes", split.size());
      });
    }
  });
}

std::string uid_of(std::string_view name, const IndexMetadata& index) {
  return fmt::format("{}:{}", name, index.incarnation);
}

}  // namespace millrace::api::quickwit
