#include <algorithm>

#include "api/administration.hpp"
#include "api/quickwit/index_replies.hpp"
#include "api/routes.hpp"
#include "base/join.hpp"
#include "metastore/deletion.hpp"

namespace millrace::api {
namespace {

using metastore::DeleteTask;
using metastore::IndexMetadata;
using metastore::MetadataPointer;
using query::Json;

struct AddedTask {
  DeleteTask task;
  MetadataPointer index;  ///< As it was stored with the task.
};

Result<> check(DeleteTask task, const NamedIndex& index) {
  task.mapping = index.metadata->settings.mapping;
  task.time_fields = index.metadata->settings.time_fields();
  TRY(query_of(task, index.name));
  return {};
}

/// A task covers what is published, so all that has been acknowledged is published first.
void add_task(const Services& services, const std::string& index, const DeleteTask& task, Callback<AddedTask> done) {
  const auto find_own = [task](const MetadataPointer& stored) -> Result<AddedTask> {
    const auto own = std::find_if(stored->delete_tasks.rbegin(), stored->delete_tasks.rend(), [&](const auto& other) {
      return other.created_at == task.created_at && other.request == task.request;
    });
    return AddedTask{own != stored->delete_tasks.rend() ? *own : task, stored};
  };
  services.ingest.flush(index, [&services, index, task, find_own, done = std::move(done)](const Result<>& flushed) {
    if (!flushed) {
      done(fail(flushed.error()));
      return;
    }
    services.metastore.commit(
        index, metastore::AddDeleteTask{task},
        [find_own, done](const Result<MetadataPointer>& stored) { done(stored.and_then(find_own)); });
  });
}

/// Searches the splits that the task covers, as they were without it, for what it deletes.
Result<search::Target> what_is_deleted(const std::string& name, const AddedTask& added) {
  auto before = std::make_shared<IndexMetadata>(*added.index);
  std::erase_if(before->splits, [&](const auto& split) { return split.purged_up_to >= added.task.number; });
  std::erase_if(before->delete_tasks, [&](const DeleteTask& task) { return task.number >= added.task.number; });
  const auto spec = std::make_shared<splitindex::SearchSpec>();
  if (!before->splits.empty()) {
    spec->query = TRY(query_of(added.task, name));
  }
  metastore::Catalog catalog;
  catalog.set_metadata(name, std::move(before));
  return search::Target{name, true, TRY(catalog.snapshot(name)), spec};
}

void write_outcome(JsonWriter& json, const Call& call, std::uint64_t deleted) {
  json.member("took", call.took());
  json.member("timed_out", false);
  json.member("total", deleted);
  json.member("deleted", deleted);
  json.member("batches", deleted > 0 ? 1 : 0);
  for (const char* never : {"version_conflicts", "noops", "throttled_millis", "throttled_until_millis"}) {
    json.member(never, 0);
  }
  json.key("retries").raw(R"({"bulk":0,"search":0})");
  json.member("requests_per_second", -1.0);
  json.key("failures").raw("[]");
}

/// The body's query, or the URL's `q` as one.
Result<Json> take_query(Call& call) {
  const Json body = TRY(call.take_json());
  query::Options options = TRY(query::Options::of(body));
  const Json* given = options.take("query");
  options.ignore({"conflicts"});
  TRY(options.finish());
  Json text{Json::Kind::object, "query_string"};
  for (const auto& [parameter, key] :
       {std::pair("q", "query"), {"df", "default_field"}, {"default_operator", "default_operator"}}) {
    if (const Json* value = call.url().take(parameter)) {
      text.children.push_back({Json::Kind::string, key, value->text});
    }
  }
  if ((given == nullptr) == text.children.empty()) {
    return fail(ErrorKind::invalid_argument, "[_delete_by_query] needs either a [query] in the body or [q] in the URL");
  }
  return given != nullptr ? *given : Json{Json::Kind::object, "query", "", {text}};
}

Result<> delete_by_query(Call& call) {
  const DeleteTask task{.request = to_json(TRY(take_query(call))), .created_at = call.services.clock.now()};
  TRY(call.url().choice("wait_for_completion", {"true"}));
  // It is one step, whose effect shows at once.
  call.url().ignore({"conflicts", "refresh", "slices", "scroll", "scroll_size", "requests_per_second", "routing"});
  const std::vector<NamedIndex> indexes = TRY(take_indexes(call, call.path("index")));
  for (const NamedIndex& index : indexes) {
    TRY(check(task, index));
  }
  const auto reply = call.then<search::SearchResult>([&call](const search::SearchResult& deleted) {
    return call.reply_with([&](JsonWriter& json) { write_outcome(json, call, deleted.match_count); });
  });
  const auto count = call.then<std::vector<AddedTask>>([&call, indexes, reply](const auto& added) -> Result<> {
    search::Search search{{}, std::make_shared<const splitindex::SearchSpec>()};
    for (std::size_t place = 0; place < indexes.size(); ++place) {
      search.targets.push_back(TRY(what_is_deleted(indexes[place].name, added[place])));
    }
    call.services.search.search(std::move(search), reply);
    return {};
  });
  const Join<AddedTask> all(indexes.size(), [&pool = call.services.parsing, count](auto outcomes) {
    pool.post(std::bind_front(count, all_values(std::move(outcomes))));
  });
  for (std::size_t place = 0; place < indexes.size(); ++place) {
    add_task(call.services, indexes[place].name, task, all.place(place));
  }
  return {};
}

void write_task(JsonWriter& json, const std::string& name, const DeleteTask& task, const IndexMetadata& index) {
  json.member("create_timestamp", quickwit::in_seconds(task.created_at));
  json.member("opstamp", task.number);
  json.key("delete_query").object([&] {
    json.member("index_uid", quickwit::uid_of(name, index));
    const Json request = query::parse_body(task.request).value_or(Json());
    if (task.language == DeleteTask::Language::elastic) {
      json.member("query", request);
      return;
    }
    for (const Json& member : request.children) {
      json.member(member.key, member);
    }
  });
  json.member("num_splits_left", splits_left_for(task, index));
  json.key("finish_timestamp");
  task.finished_at ? json.value(quickwit::in_seconds(*task.finished_at)) : json.null();
}

Result<> create_task(Call& call) {
  const Json body = TRY(call.take_json());
  query::Options options = TRY(query::Options::of(body));
  options.ignore({"query", "search_field", "search_fields", "start_timestamp", "end_timestamp"});
  TRY(options.finish());
  TRY(call.url().finish());
  const DeleteTask task{DeleteTask::Language::quickwit, to_json(body), 0, call.services.clock.now()};
  const std::string name(call.path("index"));
  TRY(check(task, {name, TRY(call.services.catalog.metadata(name))}));
  add_task(call.services, name, task, call.then<AddedTask>([&call, name](const AddedTask& added) {
    return call.reply_with([&](JsonWriter& json) { write_task(json, name, added.task, *added.index); });
  }));
  return {};
}

Result<> list_tasks(Call& call) {
  TRY(call.url().finish());
  const std::string name(call.path("index"));
  const MetadataPointer index = TRY(call.services.catalog.metadata(name));
  call.reply(json_array([&](JsonWriter& json) {
    for (const DeleteTask& task : index->delete_tasks) {
      json.object([&] { write_task(json, name, task, *index); });
    }
  }));
  return {};
}

}  // namespace

void add_delete_routes(Router& router) {
  router.elastic("POST", "{index}/_delete_by_query", Need::admin, "Delete the documents that match", delete_by_query);
  router.quickwit("POST", "{index}/delete-tasks", Need::admin, "Create a delete task", create_task);
  router.quickwit("GET", "{index}/delete-tasks", Need::read, "List delete tasks", list_tasks);
}

}  // namespace millrace::api
