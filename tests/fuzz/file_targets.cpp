// Stored files. A checksum would turn every mutation away at the door, so an input has a marker in the place of each,
// and the right checksums are put in before it is read.

#include <array>
#include <utility>

#include "base/bytes.hpp"
#include "base/checksum.hpp"
#include "fuzz/samples.hpp"
#include "fuzz/targets.hpp"
#include "ingest/segment.hpp"
#include "splitindex/codec/footer.hpp"
#include "splitindex/file/inspection.hpp"

namespace millrace::fuzz {
namespace {

constexpr std::string_view marker = "CHECKSUM";

/// The last page of a split is its footer. A segment has the checksum of a split that is all footer.
std::string checksum_of(std::string_view file, std::size_t start, std::size_t end, bool is_last) {
  std::string bytes;
  put_fixed(bytes, splitindex::page_checksum(file.substr(start, end - start), is_last ? 0 : start));
  return bytes;
}

std::string with_checksums(std::string_view input) {
  std::string file(input);
  for (std::size_t start = 0, end = input.find(marker); end != std::string_view::npos;) {
    const std::size_t next_end = input.find(marker, end + marker.size());
    file.replace(end, marker.size(), checksum_of(input, start, end, next_end == std::string_view::npos));
    start = std::exchange(end, next_end) + marker.size();
  }
  return file;
}

std::string with_markers(std::string file) {
  for (std::size_t start = 0, end = 0; end + marker.size() <= file.size(); ++end) {
    const std::string_view here = std::string_view(file).substr(end, marker.size());
    if (here == checksum_of(file, start, end, false) || here == checksum_of(file, start, end, true)) {
      file.replace(end, marker.size(), marker);
      start = end + marker.size();
      end = start - 1;
    }
  }
  return file;
}

/// One failure does not spare it the other searches.
bool search_in_every_way(const SplitPointer& split) {
  static const auto specs = [] {
    std::vector<splitindex::SearchSpec> read;
    for (const std::string& body : sample_searches()) {
      read.push_back(read_search(body).value());
    }
    return read;
  }();
  bool all_answered = true;
  for (const splitindex::SearchSpec& spec : specs) {
    all_answered = search(split, spec) && all_answered;
  }
  return all_answered;
}

bool read_split(std::string_view input) {
  const Result<SplitPointer> opened = open_split(with_checksums(input));
  if (!opened) {
    return false;
  }
  const bool is_searched = search_in_every_way(*opened);
  const bool is_checked = splitindex::check_pages(**opened).has_value();
  return merge_splits(std::array{*opened, *opened}) && is_searched && is_checked;
}

/// Each sample alone, which leaves little to compress, then all of them, then enough for a long column.
std::vector<splitindex::DocumentBatch> sample_batches() {
  std::vector<std::string> documents = sample_documents();
  std::vector<splitindex::DocumentBatch> batches;
  batches.reserve(documents.size() + 2);
  for (const std::string& document : documents) {
    batches.push_back(batch_of({&document, 1}));
  }
  batches.push_back(batch_of(documents));
  documents.clear();
  for (int number = 0; number < 40; ++number) {
    documents.push_back(fmt::format(R"({{"n":{},"m":"user {} left"}})", number * number, number));
  }
  batches.push_back(batch_of(documents));
  return batches;
}

/// Only much text is stored as prose, so this is what a delete leaves of it.
std::string split_of_prose() {
  std::vector<std::string> documents = sample_documents();
  for (std::uint64_t number = 0; number < 5'000; ++number) {
    std::string words = fmt::format("{:o}{:o}", checksum(std::to_string(number)), checksum(std::to_string(~number)));
    std::ranges::transform(words, words.begin(), [](char digit) { return "  aeinst"[digit - '0']; });
    documents.push_back(fmt::format(R"({{"m":"{}","filler":true}})", words));
  }
  const SplitPointer whole = write_split(std::array{batch_of(documents)}).and_then(open_split).value();
  return merge_splits({&whole, 1}, {splitindex::Exists{"filler"}}).value();
}

std::vector<std::string> splits() {
  std::vector<std::string> files{with_markers(split_of_prose())};
  for (const splitindex::DocumentBatch& batch : sample_batches()) {
    files.push_back(with_markers(write_split({&batch, 1}).value()));
  }
  return files;
}

bool read_segment(std::string_view input) {
  const Result<SplitPointer> replayed =
      ingest::decode_segment(with_checksums(input))
          .and_then([](const ingest::Segment& decoded) { return write_split(decoded.batches); })
          .and_then(open_split);
  return replayed && search(*replayed, {.query = {}, .hit_count = 100, .sort = {}, .aggregations = {}});
}

std::vector<std::string> segments() {
  std::vector<std::string> files;
  for (const splitindex::DocumentBatch& batch : sample_batches()) {
    files.push_back(with_markers(ingest::encode_segment({}, std::array{ingest::compress_batch(batch).value()})));
  }
  return files;
}

}  // namespace

const Target split{"split", read_split, splits};
const Target segment{"segment", read_segment, segments};

}  // namespace millrace::fuzz
