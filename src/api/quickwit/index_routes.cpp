#include "api/quickwit/index_routes.hpp"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <functional>

#include "api/administration.hpp"
#include "api/quickwit/config_body.hpp"
#include "api/quickwit/index_config.hpp"
#include "api/quickwit/index_replies.hpp"
#include "search/targets.hpp"

namespace millrace::api::quickwit {
namespace {

using metastore::IndexMetadata;
using metastore::MetadataPointer;
using metastore::SplitMetadata;
using metastore::SplitState;
using IfExists = metastore::CreateIndex::IfExists;

/// Which splits a listing asks for. Times are in seconds; a split with no time range passes those on documents.
struct SplitFilter {
  static Result<SplitFilter> take(query::Options& url) {
    SplitFilter filter;
    const std::string names = TRY(url.text("split_states", "Staged,Published,MarkedForDeletion"));
    for (const absl::string_view name : absl::StrSplit(names, ',')) {
      filter.states.push_back(TRY(parse_split_state({name.data(), name.size()})));
    }
    filter.start = TRY(take_seconds(url, "start_timestamp", INT64_MIN));
    filter.end = TRY(take_seconds(url, "end_timestamp", INT64_MAX));
    filter.created_before = TRY(take_seconds(url, "end_create_timestamp", INT64_MAX));
    return filter;
  }

  static Result<std::int64_t> take_seconds(query::Options& url, std::string_view key, std::int64_t otherwise) {
    const query::Json* value = url.take(key);
    return value == nullptr ? otherwise : std::min<std::uint64_t>(TRY(query::as_count(*value)), INT64_MAX);
  }

  [[nodiscard]] bool passes(const SplitMetadata& split, const IndexMetadata& index) const {
    const splitindex::TimeBounds* bounds = time_range_of(split, index);
    return std::ranges::contains(states, split.state) && in_seconds(split.provenance.last_arrival) < created_before &&
           (bounds == nullptr || (in_seconds(bounds->max) >= start && in_seconds(bounds->min) < end));
  }

  std::vector<SplitState> states;
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::int64_t created_before = 0;
};

Result<std::string> empty_reply(const std::string& /*name*/, const IndexMetadata& /*index*/) {
  return "null";
}

struct IndexEndpoints {
  using MakeReply = std::function<Result<std::string>(const std::string& name, const IndexMetadata& index)>;

  metastore::MetastoreService& metastore;

  Result<> create(Call& call) const {
    const IfExists if_exists = TRY(call.url().flag("overwrite", false)) ? IfExists::replace : IfExists::fail;
    IndexConfig config = TRY(parse_index_config(TRY(take_config(call, "the index config"))));
    TRY(call.caller().check_name(config.index));
    metastore::CreateIndex create{call.services.randomness.unique_id(), std::move(config.settings), if_exists};
    return commit(call, config.index, std::move(create), metadata_reply);
  }

  Result<> update(Call& call) const {
    IndexConfig config = TRY(parse_index_config(TRY(take_config(call, "the index config"))));
    if (config.index != call.path("index")) {
      return fail(ErrorKind::invalid_argument, "the config is of index [{}], and the URL of [{}]", config.index,
                  call.path("index"));
    }
    if (TRY(call.url().flag("create", false))) {
      metastore::CreateIndex create{call.services.randomness.unique_id(), std::move(config.settings), IfExists::update};
      return commit(call, std::move(create), metadata_reply);
    }
    return commit(call, metastore::UpdateIndex{std::move(config.settings)}, metadata_reply);
  }

  Result<> get(Call& call) const { return commit(call, metastore::Read{}, metadata_reply); }
  Result<> describe(Call& call) const { return commit(call, metastore::Read{}, description_reply); }

  Result<> clear(Call& call) const {
    return commit(call, metastore::ClearIndex{call.services.randomness.unique_id()}, empty_reply);
  }

  Result<> remove(Call& call) const {
    if (TRY(call.url().flag("dry_run", false))) {
      return commit(call, metastore::Read{},
                    [](const std::string& /*name*/, const IndexMetadata& index) { return files_reply(index); });
    }
    TRY(call.url().finish());
    const std::string name(call.path("index"));
    const Result<MetadataPointer> before = call.services.catalog.metadata(name);
    commit_each(call, {{name, metastore::DeleteIndex{}}}, [&call, before]() -> Result<> {
      call.reply(before ? files_reply(**before) : "[]");
      return {};
    });
    return {};
  }

  Result<> list_splits(Call& call) const {
    const std::uint64_t offset = TRY(call.url().count("offset", 0));
    const std::uint64_t limit = TRY(call.url().count("limit", UINT64_MAX));
    const SplitFilter filter = TRY(SplitFilter::take(call.url()));
    return commit(call, metastore::Read{}, [=](const std::string& name, const IndexMetadata& index) {
      std::vector<const SplitMetadata*> page;
      for (std::uint64_t passed = 0; const SplitMetadata& split : index.splits) {
        if (page.size() < limit && filter.passes(split, index) && passed++ >= offset) {
          page.push_back(&split);
        }
      }
      return splits_reply(name, index, page, offset);
    });
  }

  Result<> mark_splits(Call& call) const {
    const query::Json body = TRY(query::parse_json(TRY(call.take_body()), "the body"));
    query::Options options = TRY(query::Options::of(body));
    metastore::MarkSplits mark;
    for (const query::Json& id : query::as_list(*TRY(options.require("split_ids")))) {
      mark.split_ids.push_back(TRY(query::as_text(id)));
    }
    TRY(options.finish());
    return commit(call, std::move(mark), empty_reply);
  }

  Result<> commit(Call& call, metastore::Operation operation, const MakeReply& make_reply) const {
    return commit(call, std::string(call.path("index")), std::move(operation), make_reply);
  }

  /// A reply can list every split, so it is written on a pool.
  Result<> commit(Call& call, const std::string& name, metastore::Operation operation,
                  const MakeReply& make_reply) const {
    TRY(call.url().finish());
    const auto reply = call.then<MetadataPointer>([&call, name, make_reply](const MetadataPointer& index) -> Result<> {
      if (!index->exists()) {
        return fail(ErrorKind::not_found, "no such index [{}]", name);
      }
      call.reply(TRY(make_reply(name, *index)));
      return {};
    });
    metastore.commit(name, std::move(operation), [&pool = call.services.parsing, reply](Result<MetadataPointer> index) {
      pool.post(std::bind_front(reply, std::move(index)));
    });
    return {};
  }
};

Result<> list_indexes(Call& call) {
  const std::string patterns = TRY(call.url().text("index_id_patterns", "*"));
  TRY(call.url().finish());
  std::vector<std::string> replies;
  for (const search::Target& target :
       TRY(search::select_targets(call.services.catalog, call.caller(), patterns, {true, true}))) {
    const Result<MetadataPointer> index = call.services.catalog.metadata(target.name);
    if (index || index.error().kind != ErrorKind::not_found) {
      replies.push_back(TRY(metadata_reply(target.name, *TRY(index))));
    }
  }
  call.reply(fmt::format("[{}]", absl::StrJoin(replies, ",")));
  return {};
}

}  // namespace

void add_index_routes(Router& router, metastore::MetastoreService& metastore) {
  const auto add = [&](std::string_view method, std::string_view pattern, Need need, std::string_view summary,
                       auto endpoint) {
    router.quickwit(method, pattern, need, summary, std::bind_front(endpoint, IndexEndpoints{metastore}));
  };
  router.quickwit("GET", "indexes", Need::read, "List indexes", list_indexes);
  add("POST", "indexes", Need::admin, "Create an index from its config", &IndexEndpoints::create);
  add("GET", "indexes/{index}", Need::read, "Get an index's metadata", &IndexEndpoints::get);
  add("PUT", "indexes/{index}", Need::admin, "Update an index's config", &IndexEndpoints::update);
  add("DELETE", "indexes/{index}", Need::admin, "Delete an index", &IndexEndpoints::remove);
  add("GET", "indexes/{index}/describe", Need::read, "Get an index's totals", &IndexEndpoints::describe);
  add("PUT", "indexes/{index}/clear", Need::admin, "Delete all documents of an index", &IndexEndpoints::clear);
  add("GET", "indexes/{index}/splits", Need::read, "List splits", &IndexEndpoints::list_splits);
  add("PUT", "indexes/{index}/splits/mark-for-deletion", Need::admin, "Mark splits for deletion",
      &IndexEndpoints::mark_splits);
}

}  // namespace millrace::api::quickwit
