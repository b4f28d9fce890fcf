// usage: split_reads ID_FIELD ID GROUP_FIELD NUMBER_FIELD < JSON_LINES
//
// Makes one split of the documents, as a node would, and prints what three searches of it cost: cold, in waits for
// storage, range reads and bytes; and warm, in time on one thread.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "splitindex/document/batch_builder.hpp"
#include "splitindex/search/document_fetch.hpp"
#include "splitindex/search/reduce.hpp"
#include "splitindex/writer/split_writer.hpp"

namespace {

using namespace millrace;
using namespace millrace::splitindex;

using SplitPointer = std::shared_ptr<const Split>;

template <class T>
T checked(Result<T> result) {
  if (!result) {
    throw std::runtime_error(result.error().message);
  }
  return detail::take_value(result);
}

struct Stored {
  std::shared_ptr<std::string> bytes = std::make_shared<std::string>();
  SplitSummary summary;

  [[nodiscard]] ByteSink sink() const {
    return [this](std::string_view piece) -> Result<> {
      bytes->append(piece);
      return {};
    };
  }
};

Stored index_lines(std::istream& lines) {
  constexpr std::size_t run_bytes = 32 << 20;
  std::vector<SplitPointer> runs;
  DocumentId next_id;
  while (lines.peek() != std::istream::traits_type::eof()) {
    BatchBuilder builder;
    std::string line;
    for (std::size_t bytes = 0; bytes < run_bytes && std::getline(lines, line); bytes += line.size()) {
      line.reserve(line.size() + json_padding);
      checked(builder.add(line));
    }
    const NumberedBatch batch{std::move(builder).finish(), next_id};
    next_id.sequence += batch.batch.document_count();
    const Stored run;
    checked(write_split({&batch, 1}, {}, run.sink()));
    runs.push_back(checked(Split::open("run", run.bytes, nullptr)));
  }
  Stored merged;
  merged.summary = checked(merge_splits(runs, {}, merged.sink()));
  return merged;
}

class RemoteFile final : public SplitFile {
 public:
  Result<bool> try_read(ByteRange /*range*/, char* /*into*/) const override { return false; }
};

struct Cost {
  int waits = 0;
  std::size_t reads = 0;
  std::uint64_t bytes = 0;
};

void complete(SplitTask& task, const Stored& stored, Cost& cost) {
  for (auto ranges = checked(task.advance({})); !ranges.empty(); ranges = checked(task.advance({}))) {
    ++cost.waits;
    for (const ByteRange range : ranges) {
      ++cost.reads;
      cost.bytes += range.size;
      task.supply(range, stored.bytes->substr(range.offset, range.size));
    }
  }
}

/// Gives the number of hits.
std::size_t search(const SplitPointer& split, const Stored& stored, const SearchSpec& spec, Cost& cost) {
  LeafSearch leaf(split, std::make_shared<SearchSpec>(spec), {});
  complete(leaf, stored, cost);
  std::vector<std::vector<LeafResult>> leaves(1);
  leaves.front().push_back(leaf.take_result());
  std::vector<std::uint32_t> rows;
  for (const RankedHit& ranked : checked(reduce(spec, leaves)).hits) {
    rows.push_back(ranked.hit.row);
  }
  DocumentFetch fetch(split, rows);
  complete(fetch, stored, cost);
  return fetch.take_documents().size();
}

void report(std::string_view name, const Stored& stored, const SearchSpec& spec) {
  const ByteRange footer = stored.summary.footer;
  const SplitPointer split = checked(Split::open("cold", stored.bytes->substr(footer.offset),
                                                 std::make_shared<RemoteFile>(), make_page_cache(1 << 30)));
  Cost cold{1, 1, footer.size};
  const std::size_t hits = search(split, stored, spec, cold);
  std::vector<double> times(21);
  for (double& milliseconds : times) {
    const auto start = std::chrono::steady_clock::now();
    Cost warm;
    search(split, stored, spec, warm);
    milliseconds = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  fmt::print("{:16}{:6}{:8}{:8}{:10.2f}{:10.2f}\n", name, hits, cold.waits, cold.reads, cold.bytes / 1e6,
             times[times.size() / 2]);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) {
    fmt::print(stderr, "usage: split_reads ID_FIELD ID GROUP_FIELD NUMBER_FIELD < JSON_LINES\n");
    return 2;
  }
  std::ios::sync_with_stdio(false);
  const Stored stored = index_lines(std::cin);
  fmt::print("{} documents, {:.1f} MB, of which the footer takes {:.2f}\n", stored.summary.document_count,
             stored.bytes->size() / 1e6, stored.summary.footer.size / 1e6);
  fmt::print("{:16}{:>6}{:>8}{:>8}{:>10}{:>10}\n", "", "hits", "waits", "reads", "MB", "warm ms");
  const Aggregation average_by_group{argv[3], TermsAggregation{}, {{argv[4], StatsAggregation{}, {}}}};
  report("aggregation", stored, {{MatchAll{}}, true, 0, {}, {average_by_group}});
  report("needle", stored, {{TextEquals{argv[1], argv[2]}}, true, 50, {}, {}});
  report("scattered hits", stored, {{MatchAll{}}, false, 50, {{argv[4], true}}, {}});
}
