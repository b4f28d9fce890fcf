#pragma once

#include <optional>
#include <utility>

#include "sources/file/file_store.hpp"
#include "sources/file/line_cutter.hpp"
#include "sources/reader.hpp"

namespace millrace::sources {

/// Reads one file once, as it was when the source first opened it.
class FileReader final : public Reader {
 public:
  FileReader(FileAddress address, FileStore& store, Outlet& outlet)
      : address_(std::move(address)), store_(store), outlet_(outlet) {}

  Result<Reading> step() override;

 private:
  Result<Reading> open();

  FileAddress address_;
  FileStore& store_;
  Outlet& outlet_;
  std::optional<LineCutter> lines_;
};

}  // namespace millrace::sources
