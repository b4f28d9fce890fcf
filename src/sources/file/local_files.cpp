#include "sources/file/local_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>

#include "base/checksum.hpp"
#include "storage/file.hpp"

namespace millrace::sources {
namespace {

using storage::File;

struct OpenFile {
  std::shared_ptr<const File> file;
  std::uint64_t size = 0;
};

Result<OpenFile> open_regular(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) {
    return storage::system_failure("open", path);
  }
  if (!S_ISREG(status.st_mode)) {
    return fail(ErrorKind::invalid_argument, "{} is not a regular file", path);
  }
  File file = TRY(File::open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK));
  return OpenFile{std::make_shared<const File>(std::move(file)), static_cast<std::uint64_t>(status.st_size)};
}

/// Of the two ends of the file's first `size` bytes.
Result<std::string> digest(const File& file, std::uint64_t size) {
  const std::uint64_t sample = std::min<std::uint64_t>(size, 16 << 10);
  std::string ends(2 * sample, '\0');
  TRY(file.read({0, sample}, ends.data()));
  TRY(file.read({size - sample, sample}, ends.data() + sample));
  return fmt::format("{:016x}", checksum(ends));
}

/// A file that ends too soon has been cut short.
Result<> check_unchanged(const File& file, const FileVersion& version) {
  const Result<std::string> tag = digest(file, version.size);
  if (!tag && tag.error().kind != ErrorKind::damaged) {
    return fail(tag.error());
  }
  return tag == version.tag ? Result<>() : file_has_changed(version.address);
}

}  // namespace

Result<FileVersion> LocalFiles::look_up(const FileAddress& address) {
  const OpenFile opened = TRY(open_regular(TRY(roots_.admit(address.path))));
  return FileVersion{address, opened.size, TRY(digest(*opened.file, opened.size))};
}

Result<ReadRange> LocalFiles::open(const FileVersion& version) {
  const OpenFile opened = TRY(open_regular(TRY(roots_.admit(version.address.path))));
  return [file = opened.file, version](ByteRange range, char* into) -> Result<> {
    Result<> read = file->read(range, into);
    TRY(check_unchanged(*file, version));
    return read;
  };
}

}  // namespace millrace::sources
