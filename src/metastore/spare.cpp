#include "metastore/spare.hpp"

#include <algorithm>

#include "metastore/index_json.hpp"

namespace millrace::metastore {
namespace {

constexpr int max_attempts = 3;

/// In the place of `index.json`, a spare would make garbage of every later split. These keep it from being read there.
constexpr std::string_view opening = R"({"earlier_revision":)";
constexpr std::string_view closing = "}";

Result<IndexMetadata> parse_spare(std::string_view text) {
  if (!text.starts_with(opening) || !text.ends_with(closing)) {
    return fail(ErrorKind::damaged, "it is not a spare");
  }
  return parse_index_json(text.substr(opening.size(), text.size() - opening.size() - closing.size()));
}

struct StoredSpare {
  std::optional<storage::Version> version;
  std::optional<IndexMetadata> metadata;
};

Result<StoredSpare> load(storage::Storage& storage, const std::string& key) {
  Result<storage::VersionedBytes> stored = storage.get(key);
  if (!stored) {
    return stored.error().kind == ErrorKind::not_found ? Result<StoredSpare>() : fail(stored.error());
  }
  Result<IndexMetadata> parsed = parse_spare(stored->bytes);
  if (!parsed && parsed.error().kind != ErrorKind::damaged) {
    return fail(parsed.error().kind, "cannot read {}: {}", key, parsed.error().message);
  }
  return StoredSpare{std::move(stored->version), parsed ? std::optional(std::move(*parsed)) : std::nullopt};
}

}  // namespace

std::string spare_key(std::string_view index) {
  return fmt::format("{}/spare.json", index);
}

bool same_definition(const IndexMetadata& left, const IndexMetadata& right) {
  const auto same_source = [](const auto& one, const auto& other) {
    return one.first == other.first && one.second.epoch == other.second.epoch;
  };
  return left.incarnation == right.incarnation && left.settings == right.settings && left.aliases == right.aliases &&
         left.delete_tasks == right.delete_tasks && std::ranges::equal(left.sources, right.sources, same_source);
}

Result<std::optional<IndexMetadata>> read_spare(storage::Storage& storage, std::string_view index) {
  return TRY(load(storage, spare_key(index))).metadata;
}

Result<> renew_spare(storage::Storage& storage, std::string_view index, const IndexMetadata& metadata) {
  const std::string key = spare_key(index);
  for (int attempt = 1;; ++attempt) {
    const StoredSpare spare = TRY(load(storage, key));
    if (metadata.revision <= (spare.metadata ? spare.metadata->revision : 0)) {
      return {};
    }
    const std::string text = fmt::format(
        "{}{}{}", opening, IndexJsonWriter().write(std::make_shared<const IndexMetadata>(metadata)), closing);
    const Result<storage::Version> written = storage.put_if(key, text, spare.version);
    if (written || attempt == max_attempts) {
      return written ? Result<>() : fail(written.error());
    }
  }
}

}  // namespace millrace::metastore
