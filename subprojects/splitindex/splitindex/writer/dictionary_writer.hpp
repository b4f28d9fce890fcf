#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/codec/column_head.hpp"
#include "splitindex/codec/strings_page.hpp"
#include "splitindex/writer/page_sink.hpp"

namespace millrace::splitindex {

/// Writes a list of strings as pages.
class StringsWriter {
 public:
  explicit StringsWriter(PageSink& sink, PageStyle style = {}) : sink_(sink), page_(style) {}

  void add(std::string_view text) {
    page_.add(text);
    ++count_;
    if (page_.is_full()) {
      end_page();
    }
  }

  [[nodiscard]] std::uint32_t count() const { return count_; }
  [[nodiscard]] bool is_between_pages() const { return page_.count() == 0; }
  [[nodiscard]] std::string_view last() const { return page_.last(); }

  /// Gives the list's pages, and starts another list.
  std::vector<StringsEntry> finish();

 private:
  void end_page();

  PageSink& sink_;
  StringsPageBuilder page_;
  std::vector<StringsEntry> pages_;
  std::uint32_t count_ = 0;
};

/// Writes strings that come in rising order.
class DictionaryWriter {
 public:
  explicit DictionaryWriter(PageSink& sink) : strings_(sink) {}

  void add(std::string_view text);

  [[nodiscard]] std::uint32_t size() const { return strings_.count(); }
  [[nodiscard]] std::string_view last() const { return strings_.last(); }

  DictionaryHead finish() { return {strings_.finish(), std::move(separators_)}; }

 private:
  StringsWriter strings_;
  std::vector<std::string> separators_;
};

}  // namespace millrace::splitindex
