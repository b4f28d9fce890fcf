#include "search/local_part.hpp"

#include <algorithm>

#include "base/catching.hpp"
#include "search/fetches.hpp"

namespace millrace::search {

void LocalPart::search(PartOrder order, std::stop_token stop, Callback<PartReport> done) {
  auto snapshot = std::make_shared<metastore::IndexSnapshot>();
  snapshot->name = order.index;
  snapshot->splits = std::make_shared<const std::vector<metastore::PublishedSplit>>(std::move(order.splits));
  snapshot->deletions = std::make_shared<const metastore::Deletions>(std::move(order.deletions));
  for (const std::uint32_t number : order.runs) {
    if (number >= pinned_.size()) {
      done(fail(ErrorKind::unavailable, "the fresh documents of [{}] are no longer pinned", order.index));
      return;
    }
    snapshot->runs.push_back(pinned_[number]);
  }
  spec_ = order.spec;
  stop_ = stop;
  const LeafTerms terms{std::make_shared<Permits::Share>(Deadline::max()), std::move(stop)};
  const auto search = std::make_shared<IndexSearch>(resources_, terms, std::move(snapshot), spec_);
  search->start([self = shared_from_this(), search, demands = std::move(order.demands), reads = terms.reads,
                 done = std::move(done)](const Result<>& outcome) {
    if (!outcome) {
      done(fail(outcome.error()));
      return;
    }
    self->findings_ = search->take_findings();
    done(catching([&] { return self->report(demands, reads); }));
  });
}

Result<PartReport> LocalPart::report(const std::vector<splitindex::TermsDemand>& demands, const ReadMeter& reads) {
  splitindex::LeafExcerpt excerpt = TRY(make_excerpt(*spec_, findings_.leaves, demands, rows_));
  has_more_ = !rows_.entries.empty() ||
              std::ranges::any_of(excerpt.aggregations, [](const auto& terms) { return terms.omitted_bound > 0; });
  return PartReport{std::move(excerpt), reads.total()};
}

void LocalPart::refine(splitindex::TermsDemand demand, Callback<splitindex::Excerpt> done) {
  resources_.pool.post([self = shared_from_this(), demand = std::move(demand), done = std::move(done)] {
    done(catching([&] {
      const std::scoped_lock lock(self->mutex_);
      return make_excerpt(*self->spec_, self->findings_.leaves, demand, self->rows_);
    }));
  });
}

void LocalPart::fetch(std::vector<std::uint32_t> rows, Callback<PartDocuments> done) {
  const auto fetched = std::make_shared<PartDocuments>(std::vector<splitindex::Document>(rows.size()));
  Fetches fetches;
  const Result<> planned = catching([&]() -> Result<> {
    const std::scoped_lock lock(mutex_);
    for (std::size_t place = 0; place < rows.size(); ++place) {
      const auto [leaf, row] = rows_.entries.at(rows[place]);
      fetches.want(findings_, leaf, row, fetched->documents[place]);
    }
    return {};
  });
  if (!planned) {
    done(fail(planned.error()));
    return;
  }
  const ReadMeter reads;
  fetches.start(resources_.pool, stop_, reads, [fetched, reads, done = std::move(done)](const Result<>& outcome) {
    fetched->reads = reads.total();
    done(outcome.transform([&] { return std::move(*fetched); }));
  });
}

}  // namespace millrace::search
