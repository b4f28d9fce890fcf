#include "support/stored_splits.hpp"
#include "support/excerpts.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "support/model/random_documents.hpp"

namespace millrace::testing {
namespace {

using namespace splitindex;

class RemoteFile final : public SplitFile {
 public:
  Result<bool> try_read(ByteRange /*range*/, char* /*into*/) const override { return false; }
};

struct OpenSplit {
  std::shared_ptr<const Split> split;
  const std::string* bytes;
};

Result<std::string> read_range(const std::string& bytes, ByteRange range) {
  if (range.end() > bytes.size()) {
    return fail(ErrorKind::damaged, "the file ends before byte {}", range.end());
  }
  return bytes.substr(range.offset, range.size);
}

Result<OpenSplit> open(const StoredSplit& stored, const Access& access) {
  if (!access.remote) {
    return OpenSplit{TRY(Split::open("local", stored.bytes, access.cache)), stored.bytes.get()};
  }
  std::string footer = TRY(read_range(*stored.bytes, stored.summary.footer));
  return OpenSplit{TRY(Split::open("remote", std::move(footer), std::make_shared<RemoteFile>(), access.cache)),
                   stored.bytes.get()};
}

Result<> complete(SplitTask& task, const std::string& bytes) {
  for (int round = 0; round < 16; ++round) {
    const std::vector<ByteRange> wanted = TRY(task.advance({}));
    if (wanted.empty()) {
      return {};
    }
    for (const ByteRange range : wanted) {
      task.supply(range, TRY(read_range(bytes, range)));
    }
  }
  return fail(ErrorKind::internal, "the task keeps asking for ranges");
}

template <class Write>
Result<StoredSplit> store(const Write& write) {
  const auto bytes = std::make_shared<std::string>();
  const WriteOptions options{"", {model::field_names.begin(), model::field_names.end()}, {}};
  return StoredSplit{bytes, TRY(write(options, [&](std::string_view piece) -> Result<> {
                       bytes->append(piece);
                       return {};
                     }))};
}

/// Cuts the items at random into one to `most` runs, none of them empty.
template <class T>
std::vector<std::span<T>> cut(Dice& dice, std::span<T> items, std::size_t most) {
  std::vector<std::span<T>> runs;
  for (std::size_t left = dice.below(most); left > 0 && items.size() > 1; --left) {
    runs.push_back(items.first(1 + dice.below(items.size() - 1)));
    items = items.subspan(runs.back().size());
  }
  runs.push_back(items);
  return runs;
}

NumberedBatch make_batch(std::span<model::Document> documents, DocumentId& next_id) {
  const DocumentId first_id = next_id;
  BatchBuilder builder;
  for (model::Document& document : documents) {
    INFO(document.json);
    must(add_padded(builder, document.json, document.own_id));
    document.id = {next_id.origin, next_id.sequence++};
  }
  return {must(DocumentBatch::decode(std::string(std::move(builder).finish().encoded()))), first_id};
}

Result<std::vector<splitindex::Document>> fetch(const std::vector<RankedHit>& hits,
                                                const std::vector<std::vector<OpenSplit>>& leaf_splits) {
  std::map<std::pair<std::size_t, std::size_t>, std::vector<std::size_t>> ranks_by_leaf;
  for (std::size_t rank = 0; rank < hits.size(); ++rank) {
    ranks_by_leaf[{hits[rank].index, hits[rank].leaf}].push_back(rank);
  }
  std::vector<splitindex::Document> documents(hits.size());
  for (const auto& [leaf, ranks] : ranks_by_leaf) {
    const OpenSplit& opened = leaf_splits.at(leaf.first).at(leaf.second);
    std::vector<std::uint32_t> rows(ranks.size());
    std::ranges::transform(ranks, rows.begin(), [&](std::size_t rank) { return hits[rank].hit.row; });
    DocumentFetch task(opened.split, rows);
    TRY(complete(task, *opened.bytes));
    std::vector<splitindex::Document> fetched = task.take_documents();
    for (std::size_t place = 0; place < ranks.size(); ++place) {
      documents[ranks[place]] = std::move(fetched.at(place));
    }
  }
  return documents;
}

}  // namespace

Result<> add_padded(BatchBuilder& builder, std::string_view json, std::string_view id) {
  // The padding would complete a document that is cut short, if the parser looked at it.
  std::string padded = std::string(json) + "1\"}";
  padded.resize(json.size() + json_padding, '}');
  return builder.add(std::string_view(padded).substr(0, json.size()), id);
}

StoredSplit store_batches(std::span<const NumberedBatch> batches) {
  return must(
      store([&](const WriteOptions& options, const ByteSink& sink) { return write_split(batches, options, sink); }));
}

StoredIndex store_documents(Dice& dice, std::span<model::Document> documents, std::size_t most_splits) {
  std::array<DocumentId, 3> logs = {{{1, 0}, {2, dice.below(1000)}, {dice.bits() | 4, std::uint64_t{1} << 40}}};
  const std::size_t log_count = dice.one_of({1, 3});
  StoredIndex splits;
  for (const auto split_documents : cut(dice, documents, most_splits)) {
    std::vector<NumberedBatch> batches;
    for (const auto batch_documents : cut(dice, split_documents, 5)) {
      DocumentId& next_id = logs.at(dice.below(log_count));
      next_id.sequence += dice.one_in(4) ? dice.below(100) : 0;
      batches.push_back(make_batch(batch_documents, next_id));
    }
    splits.push_back(store_batches(batches));
  }
  return splits;
}

Result<StoredSplit> merge(std::span<const StoredSplit> splits, const Query& left_out) {
  std::vector<std::shared_ptr<const Split>> inputs;
  for (const StoredSplit& stored : splits) {
    inputs.push_back(TRY(Split::open("input", stored.bytes, nullptr)));
  }
  return store([&](WriteOptions options, const ByteSink& sink) {
    options.left_out = left_out;
    return merge_splits(inputs, options, sink);
  });
}

StoredIndex merge_some(Dice& dice, StoredIndex splits) {
  if (dice.one_in(2)) {
    dice.shuffle(splits);
  }
  StoredIndex merged;
  for (const auto group : cut(dice, std::span(splits), (splits.size() + 1) / 2)) {
    merged.push_back(must(merge(group)));
  }
  return merged;
}

Result<Answer> search(std::span<const StoredIndex> indexes, const SearchSpec& spec, const Access& access) {
  const auto shared_spec = std::make_shared<const SearchSpec>(spec);
  std::vector<std::vector<LeafResult>> leaves(indexes.size());
  std::vector<std::vector<OpenSplit>> leaf_splits(indexes.size());
  for (std::size_t index = 0; index < indexes.size(); ++index) {
    for (const StoredSplit& stored : indexes[index]) {
      if (!may_match(spec.query, stored.summary.time_bounds)) {
        continue;
      }
      const OpenSplit opened = TRY(open(stored, access));
      for (std::uint32_t slice = 0; slice < access.slices; ++slice) {
        for (std::size_t turn = 0; turn < access.rehearsals; ++turn) {
          LeafSearch rehearsal(opened.split, shared_spec, {slice, access.slices});
          TRY(complete(rehearsal, *opened.bytes));
        }
        LeafSearch task(opened.split, shared_spec, {slice, access.slices});
        TRY(complete(task, *opened.bytes));
        leaves[index].push_back(task.take_result());
        leaf_splits[index].push_back(opened);
      }
    }
  }
  Answer answer{TRY(access.excerpts == 0 ? reduce(spec, leaves) : reduce_as_excerpts(spec, leaves, access.excerpts)),
                {}};
  answer.documents = TRY(fetch(answer.outcome.hits, leaf_splits));
  return answer;
}

}  // namespace millrace::testing
