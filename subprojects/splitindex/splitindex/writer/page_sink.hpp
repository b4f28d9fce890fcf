#pragma once

#include <string>
#include <string_view>

#include "base/bytes.hpp"
#include "splitindex/writer/split_writer.hpp"

namespace millrace::splitindex {

/// Lays pages end to end, each with its checksum.
class PageSink {
 public:
  PageSink(const ByteSink& sink, std::stop_token stop) : sink_(sink), stop_(std::move(stop)) {}

  ByteRange add(std::string_view contents);

  /// Ends the file, and gives the place of the footer.
  ByteRange finish(std::string_view footer);

 private:
  void flush();

  const ByteSink& sink_;
  std::stop_token stop_;
  std::string waiting_;
  std::uint64_t offset_ = 0;
};

}  // namespace millrace::splitindex
