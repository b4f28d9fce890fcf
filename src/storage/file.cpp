#include "storage/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

namespace millrace::storage {
namespace {

template <class WriteSome>
Result<> write_all(std::string_view bytes, std::string_view path, WriteSome write_some) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write_some(bytes));
    if (count < 0) {
      return system_failure("write", path);
    }
    bytes.remove_prefix(count);
  }
  return {};
}

}  // namespace

std::unexpected<Error> system_failure(std::string_view verb, std::string_view path) {
  const int code = errno;
  const ErrorKind kind = code == ENOENT || code == ENOTDIR ? ErrorKind::not_found : ErrorKind::io;
  return fail(kind, "cannot {} {}: {}", verb, path, std::generic_category().message(code));
}

Result<File> File::open(std::string path, int flags) {
  const int descriptor = TEMP_FAILURE_RETRY(::open(path.c_str(), flags | O_CLOEXEC, 0640));
  if (descriptor < 0) {
    return system_failure("open", path);
  }
  return File(std::move(path), descriptor);
}

File::File(File&& other) noexcept : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File::~File() {
  if (descriptor_ >= 0) {
    ::close(descriptor_);
  }
}

Result<> File::read(ByteRange range, char* into) const {
  for (std::uint64_t done = 0; done < range.size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(::pread(descriptor_, into + done, range.size - done, range.offset + done));
    if (count < 0) {
      return system_failure("read", path_);
    }
    if (count == 0) {
      return fail(ErrorKind::damaged, "{} ends before byte {}", path_, range.end());
    }
    done += count;
  }
  return {};
}

bool File::read_cached(ByteRange range, char* into) const {
  const iovec buffer{into, range.size};
  return std::cmp_equal(::preadv2(descriptor_, &buffer, 1, range.offset, RWF_NOWAIT), range.size);
}

Result<std::string> File::read_all() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) {
    return system_failure("measure", path_);
  }
  if (!S_ISREG(status.st_mode)) {
    return read_stream();
  }
  std::string bytes(status.st_size, '\0');
  TRY(read({0, bytes.size()}, bytes.data()));
  return bytes;
}

Result<std::string> File::read_stream() const {
  std::string bytes;
  std::array<char, 4096> piece{};
  while (const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_, piece.data(), piece.size()))) {
    if (count < 0) {
      return system_failure("read", path_);
    }
    bytes.append(piece.data(), count);
  }
  return bytes;
}

Result<> File::append(std::string_view bytes) const {
  return write_all(bytes, path_,
                   [this](std::string_view rest) { return ::write(descriptor_, rest.data(), rest.size()); });
}

Result<> File::write(std::uint64_t offset, std::string_view bytes) const {
  return write_all(bytes, path_, [&](std::string_view rest) {
    return ::pwrite(descriptor_, rest.data(), rest.size(), offset + bytes.size() - rest.size());
  });
}

Result<> File::sync() const {
  if (TEMP_FAILURE_RETRY(::fsync(descriptor_)) != 0) {
    return system_failure("sync", path_);
  }
  return {};
}

Result<> File::lock() const {
  if (TEMP_FAILURE_RETRY(::flock(descriptor_, LOCK_EX)) != 0) {
    return system_failure("lock", path_);
  }
  return {};
}

Result<bool> File::try_lock() const {
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) {
    return true;
  }
  if (errno == EWOULDBLOCK) {
    return false;
  }
  return system_failure("lock", path_);
}

Result<std::string> read_file(std::string path) {
  return TRY(File::open(std::move(path), O_RDONLY)).read_all();
}

}  // namespace millrace::storage
