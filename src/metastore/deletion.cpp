#include "metastore/deletion.hpp"

#include <algorithm>

#include "mapping/schema.hpp"
#include "query/elastic/query_dsl.hpp"
#include "query/logic.hpp"
#include "query/quickwit/search_request.hpp"

namespace millrace::metastore {

using splitindex::Query;

Result<Query> query_of(const DeleteTask& task, std::string_view index) {
  const mapping::MappedSchema schema(task.mapping, task.time_fields);
  query::Context context(schema, index, absl::FromUnixNanos(task.created_at.time_since_epoch().count()));
  const query::Json request = TRY(query::parse_json(task.request, "query"));
  if (task.language == DeleteTask::Language::elastic) {
    return query::elastic::parse_query(request, context);
  }
  query::Options options = TRY(query::Options::of(request));
  return TRY(query::quickwit::take_search(options, context)).spec.query;
}

Result<Query> deleted_after(std::uint64_t task, std::string_view index, const IndexMetadata& metadata) {
  std::vector<Query> queries;
  for (const DeleteTask& later : metadata.delete_tasks) {
    if (later.number > task && !later.finished_at) {
      queries.push_back(TRY(query_of(later, index)));
    }
  }
  return query::any_of(std::move(queries));
}

std::shared_ptr<const Deletions> pending_deletions(std::string_view index, const IndexMetadata& metadata) {
  Deletions deletions;
  std::map<std::uint64_t, Deletions::mapped_type> queries;
  for (const SplitMetadata& split : metadata.splits) {
    if (metadata.awaits_purge(split)) {
      Deletions::mapped_type& query = queries[split.purged_up_to];
      if (!query) {
        query = std::make_shared<const Result<Query>>(deleted_after(split.purged_up_to, index, metadata));
      }
      deletions.emplace(split.id, query);
    }
  }
  return deletions.empty() ? nullptr : std::make_shared<const Deletions>(std::move(deletions));
}

std::size_t splits_left_for(const DeleteTask& task, const IndexMetadata& metadata) {
  return std::ranges::count_if(metadata.splits, [&](const SplitMetadata& split) {
    return split.is_published() && split.purged_up_to < task.number;
  });
}

void finish_delete_tasks(IndexMetadata& metadata, Time now) {
  std::vector<DeleteTask>& tasks = metadata.delete_tasks;
  auto pending = std::ranges::find_if(tasks, [](const DeleteTask& task) { return !task.finished_at; });
  for (; pending != tasks.end() && splits_left_for(*pending, metadata) == 0; ++pending) {
    pending->finished_at = now;
    pending->mapping = {};
  }
  tasks.erase(tasks.begin(), pending - std::min<std::ptrdiff_t>(pending - tasks.begin(), max_finished_delete_tasks));
}

}  // namespace millrace::metastore
