#include "indexing/stored_split.hpp"

#include "splitindex/file/inspection.hpp"

namespace millrace::indexing {
namespace {

class WaitingFile final : public splitindex::SplitFile {
 public:
  WaitingFile(storage::Storage& storage, const std::string& key) : object_(storage.open(key)), key_(key) {}

  Result<bool> try_read(ByteRange range, char* into) const override {
    if (const Result<> read = object_->read(range, into); !read) {
      return read.error().kind == ErrorKind::not_found ? fail(ErrorKind::damaged, "{} is missing", key_)
                                                       : fail(read.error());
    }
    return true;
  }

 private:
  std::shared_ptr<const storage::Object> object_;
  std::string key_;
};

}  // namespace

Result<std::shared_ptr<const splitindex::Split>> open_stored(storage::Storage& storage, const std::string& key,
                                                             ByteRange footer) {
  const auto file = std::make_shared<WaitingFile>(storage, key);
  std::string bytes(footer.size, '\0');
  TRY(file->try_read(footer, bytes.data()));
  return splitindex::Split::open(key, std::move(bytes), file, nullptr);
}

Result<ByteRange> find_footer(storage::Storage& storage, const storage::ListedObject& file) {
  return splitindex::find_footer(file.key, WaitingFile(storage, file.key), file.size);
}

}  // namespace millrace::indexing
