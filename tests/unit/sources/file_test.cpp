#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <filesystem>
#include <fstream>

#include "sources/file/file_reader.hpp"
#include "sources/file/local_files.hpp"
#include "support/seeded_randomness.hpp"
#include "test_pipeline.hpp"

namespace millrace::testing {
namespace {

using namespace sources;
namespace fs = std::filesystem;

std::string gzip(std::string_view text) {
  z_stream stream{};
  REQUIRE(deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY) == Z_OK);
  std::string packed(deflateBound(&stream, text.size()) + 32, '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  REQUIRE(deflate(&stream, Z_FINISH) == Z_STREAM_END);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string zstd(std::string_view text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  return packed;
}

std::string as_is(std::string_view text) {
  return std::string(text);
}

struct Cut {
  Lines lines;
  std::vector<std::uint64_t> offsets;
  std::vector<std::uint64_t> checkpoints;
  std::vector<DeadLetter> dead_letters;
};

Cut cut(const std::string& stored, std::uint64_t from = 0, std::size_t chunk_size = chunk_bytes) {
  TestFiles files;
  files.contents["/f"] = stored;
  LineCutter cutter = LineCutter::open(files, files.look_up({"", "/f"}).value(), from, chunk_size).value();
  Cut all;
  for (Progress progress{from}; !progress.finished;) {
    const Chunk chunk = cutter.next().value();
    REQUIRE(chunk.from == progress.offset);
    REQUIRE(chunk.to.offset >= chunk.from);
    progress = chunk.to;
    all.checkpoints.push_back(progress.offset);
    for (const Chunk::Record& record : chunk.records) {
      all.lines.emplace_back(chunk.text(record));
      all.offsets.push_back(record.offset);
    }
    all.dead_letters.insert(all.dead_letters.end(), chunk.dead_letters.begin(), chunk.dead_letters.end());
  }
  return all;
}

TEST_CASE("any packing and chunk size gives the same lines, from the start and from any checkpoint") {
  for (std::uint64_t seed = 1; seed <= 300; ++seed) {
    CAPTURE(seed);
    SeededRandomness random(seed);
    Lines lines(random.below(30));
    for (std::string& line : lines) {
      line = std::string(random.below(40), static_cast<char>('a' + random.below(26))) + '\n';
    }
    if (random.below(2) == 0) {
      lines.emplace_back("no final line feed");
    }
    const std::string text = joined(lines);

    // Members end anywhere, even inside a line, and may be empty.
    const auto pack = std::array{as_is, gzip, zstd}[seed % 3];
    std::string stored;
    for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
      size = random.below(200);
      stored += pack(std::string_view(text).substr(at, size));
    }

    const Cut whole = cut(stored, 0, 1 + random.below(100));
    REQUIRE(whole.lines == lines);
    REQUIRE(whole.dead_letters.empty());
    REQUIRE(whole.checkpoints.back() == text.size());
    for (std::size_t i = 0; i < lines.size(); ++i) {
      REQUIRE(text.substr(whole.offsets[i], lines[i].size()) == lines[i]);
    }
    const std::uint64_t checkpoint = whole.checkpoints[random.below(whole.checkpoints.size())];
    REQUIRE(joined(cut(stored, checkpoint, 1 + random.below(100)).lines) == text.substr(checkpoint));
  }
}

TEST_CASE("a packed file that is cut anywhere keeps its whole lines and says what is wrong") {
  const std::string text = "first line\nsecond line\nthird line\n";
  for (const std::string& stored : {gzip(text), zstd(text)}) {
    for (std::size_t size = 4; size < stored.size(); ++size) {
      const Cut kept = cut(stored.substr(0, size));
      REQUIRE(kept.dead_letters.size() == 1);
      CHECK(mentions(kept.dead_letters[0].reason, "ends too soon"));
      CHECK(text.starts_with(joined(kept.lines) + kept.dead_letters[0].record));
      CHECK((kept.lines.empty() || kept.lines.back().ends_with('\n')));
    }
  }
}

TEST_CASE("zeros after gzip are padding, and other bytes are damage") {
  CHECK(cut(gzip("a\n") + std::string(512, '\0')).dead_letters.empty());
  const Cut damaged = cut(gzip("a\n") + "b\nc\n");
  CHECK(damaged.lines == Lines{"a\n"});
  CHECK(damaged.dead_letters.size() == 1);
}

TEST_CASE("a file in another encoding is one dead letter that names it") {
  const std::string utf16("\xFF\xFE{\0}\0\n\0{\0}\0\n\0", 14);
  for (const std::string& stored : {utf16, gzip(utf16)}) {
    const Cut refused = cut(stored);
    CHECK(refused.lines.empty());
    REQUIRE(refused.dead_letters.size() == 1);
    CHECK(mentions(refused.dead_letters[0].reason, "UTF-16"));
  }
}

TEST_CASE("lines that end in a carriage return alone are not taken for one line") {
  CHECK(mentions(cut("one\rtwo\r").dead_letters.at(0).reason, "carriage return"));
  CHECK(cut("10%\r20%\rdone\n").lines.size() == 1);
  CHECK(cut("one\r").lines.size() == 1);
}

TEST_CASE("an endless line is not held whole, and no checkpoint falls inside it") {
  const std::string text = "a\n" + std::string(4 * max_record_bytes, 'x') + "\nb\n";
  const Cut all = cut(zstd(text));
  REQUIRE(all.lines.size() == 3);
  CHECK(all.lines[1].size() > max_record_bytes);
  CHECK(all.lines[1].size() <= 2 * max_record_bytes);
  CHECK(all.lines[2] == "b\n");
  for (const std::uint64_t checkpoint : all.checkpoints) {
    CHECK(text[checkpoint - 1] == '\n');
  }
}

TEST_CASE("a chunk of tiny lines holds a bounded number of them") {
  const Cut all = cut(joined(Lines(100'000, "x\n")));
  CHECK(all.lines.size() == 100'000);
  CHECK(all.checkpoints.front() == 2 * chunk_bytes / min_record_weight);
}

struct FileSource {
  /// Runs one generation for some steps, and publishes what it has read.
  Result<Reading> run(int steps = 100) {
    TestPipeline pipeline(index);
    FileReader reader({"", "/f"}, files, pipeline);
    Reading reading = Reading::goes_on;
    for (; steps > 0 && reading == Reading::goes_on; --steps) {
      reading = TRY(reader.step());
    }
    TRY(pipeline.flush());
    return reading;
  }

  TestIndex index{metastore::SourceType::file};
  TestFiles files;
};

TEST_CASE_FIXTURE(FileSource, "a file is resumed in its middle, and once read is never opened again") {
  const Lines lines = long_lines(2);
  files.contents["/f"] = gzip(joined(lines));
  CHECK(run(2) == Reading::goes_on);
  CHECK((!index.records.empty() && index.records.size() < lines.size()));
  CHECK(run() == Reading::finished);
  files.contents.clear();
  CHECK(run() == Reading::finished);
  CHECK((index.records == lines));
}

TEST_CASE_FIXTURE(FileSource, "a file replaced in mid-read is a failure, not a mixture of the two") {
  files.contents["/f"] = joined(long_lines(2));
  REQUIRE(run(2) == Reading::goes_on);
  files.contents["/f"].front() = 'x';
  CHECK(mentions(run().error().message, "was replaced"));
}

struct Folder {
  Folder() {
    fs::create_directories(top / "root");
    fs::create_directories(top / "root-beside");
    std::ofstream(top / "root-beside/secret") << "secret\n";
    std::ofstream(inside) << "one\n";
  }
  ~Folder() { fs::remove_all(top); }

  fs::path top = fs::temp_directory_path() / fmt::format("millrace-file-test-{}", getpid());
  fs::path inside = top / "root/log";
};

TEST_CASE_FIXTURE(Folder, "no path leads out of the source roots") {
  fs::create_directory_symlink(top / "root-beside", top / "root/link");
  LocalFiles files(SourceRoots::of({top / "root"}).value());
  CHECK(files.look_up({"", inside}));
  CHECK_FALSE(LocalFiles({}).look_up({"", inside}));
  CHECK(files.look_up({"", top / "root/absent"}).error().kind == ErrorKind::not_found);
  for (const char* path : {"root-beside/secret", "root-beside/absent", "root/../root-beside/secret", "root/link/secret",
                           "root/absent/../link/secret"}) {
    CAPTURE(path);
    CHECK(mentions(files.look_up({"", top / path}).error().message, "--source-root"));
  }
}

TEST_CASE_FIXTURE(Folder, "a local version survives lines added to the end, but not a rewrite") {
  LocalFiles files(SourceRoots::of({top}).value());
  const FileVersion version = files.look_up({"", inside}).value();
  CHECK(FileVersion::of_partition(version.partition()) == version);
  const auto read = [&] {
    std::string bytes(version.size, '\0');
    return files.open(version).value()({0, bytes.size()}, bytes.data()).transform([&] { return bytes; });
  };
  std::ofstream(inside, std::ios::app) << "two\n";
  CHECK(read().value() == "one\n");
  for (const char* replacement : {"six\n", "x"}) {
    std::ofstream(inside) << replacement;
    CHECK(read().error().kind == ErrorKind::conflict);
  }
}

}  // namespace
}  // namespace millrace::testing
