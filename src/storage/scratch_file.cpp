#include "storage/scratch_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace millrace::storage {

Result<std::shared_ptr<ScratchFile>> ScratchFile::create(std::string path) {
  return std::make_shared<ScratchFile>(TRY(File::open(std::move(path), O_RDWR | O_CREAT | O_EXCL)));
}

ScratchFile::~ScratchFile() {
  ::unlink(file_.path().c_str());
}

Result<> ScratchFile::append(std::string_view bytes) {
  TRY(file_.append(bytes));
  size_ += bytes.size();
  return {};
}

Result<> ScratchFile::copy_to(const std::function<Result<>(std::string_view)>& sink) const {
  std::string piece;
  for (std::uint64_t offset = 0; offset < size_; offset += piece.size()) {
    piece.resize(std::min<std::uint64_t>(size_ - offset, 1 << 20));
    TRY(file_.read({offset, piece.size()}, piece.data()));
    TRY(sink(piece));
  }
  return {};
}

}  // namespace millrace::storage
