#include "splitindex/writer/page_sink.hpp"

#include "splitindex/codec/footer.hpp"
#include "splitindex/failure.hpp"

namespace millrace::splitindex {

ByteRange PageSink::add(std::string_view contents) {
  stop_if_asked(stop_);
  const ByteRange page{offset_, contents.size() + page_checksum_bytes};
  waiting_.append(contents);
  put_fixed(waiting_, page_checksum(contents, offset_));
  offset_ = page.end();
  if (waiting_.size() >= 1 << 20) {
    flush();
  }
  return page;
}

ByteRange PageSink::finish(std::string_view footer) {
  waiting_.append(footer);
  flush();
  return {offset_, footer.size()};
}

void PageSink::flush() {
  value_or_throw(sink_(waiting_));
  waiting_.clear();
}

}  // namespace millrace::splitindex
