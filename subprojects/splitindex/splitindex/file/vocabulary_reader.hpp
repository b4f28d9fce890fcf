#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "splitindex/codec/prose.hpp"
#include "splitindex/file/dictionary_reader.hpp"

namespace millrace::splitindex {

/// Reads the tokens of a column of prose. What it gives is valid until the next call.
class VocabularyReader {
 public:
  VocabularyReader(PageLoader& loader, const VocabularyHead& head)
      : loader_(loader), head_(head), rare_(loader, head.rare) {}

  [[nodiscard]] std::uint32_t size() const { return head_.common.count + rare_.size(); }

  const StringsPage& common();
  DictionaryReader& rare() { return rare_; }

  /// The template that an entry of the dictionary stands for.
  std::string_view spell(std::string_view entry);

  /// Wishes for the common tokens, and for the rare ones if they are few.
  void wish();

 private:
  PageLoader& loader_;
  const VocabularyHead& head_;
  std::shared_ptr<const StringsPage> common_;
  DictionaryReader rare_;
  CodeReader codes_;
  ByteBuffer spelling_;
};

}  // namespace millrace::splitindex
