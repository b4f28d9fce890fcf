#include "storage/storage.hpp"

namespace millrace::storage {

Result<std::string> Object::read_bytes(ByteRange range) const {
  std::string bytes(range.size, '\0');
  TRY(read(range, bytes.data()));
  return bytes;
}

void Object::read_costed(ByteRange range, Callback<CostedBytes> done) const {
  read_async(range, [range, done = std::move(done)](Result<std::string> read) {
    done(std::move(read).transform([&](std::string&& bytes) { return CostedBytes{std::move(bytes), 1, range.size}; }));
  });
}

Result<> Storage::remove_all(const std::vector<std::string>& keys) {
  for (const std::string& key : keys) {
    TRY(remove(key));
  }
  return {};
}

Result<> check_key(std::string_view key) {
  const std::string enclosed = fmt::format("/{}/", key);
  const auto holds = [&](auto part) { return enclosed.contains(part); };
  if (holds("//") || holds("/.") || holds('\0')) {
    return fail(ErrorKind::invalid_argument, "'{}' is not a storage key", key);
  }
  return {};
}

}  // namespace millrace::storage
