#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "storage/scratch_file.hpp"
#include "storage/storage.hpp"
#include "support/manual_executor.hpp"
#include "support/seeds.hpp"

namespace millrace::testing {

/// Storage that goes wrong in every way that its contract allows.
class UnreliableStorage final : public storage::Storage {
 public:
  UnreliableStorage(storage::Storage& real, Dice& dice) : real_(real), dice_(dice) {}

  std::size_t fault_odds = 0;  ///< One call in this many fails; with zero, none does.
  bool is_full = false;
  ManualExecutor late_writes;  ///< Their callers have given up, and they land when they are run.
  /// Runs before and after each blocking call, for the time that it spends on the way.
  std::function<void()> meanwhile = [] {};

  Result<> put(const std::string& key, std::string_view bytes) override {
    TRY(check_room());
    return write([&real = real_, key, bytes = std::string(bytes)] { return real.put(key, bytes); });
  }
  Result<> put_file(const std::string& key, const storage::ScratchFile& file) override {
    return put(key, TRY(file.file().read_all()));
  }
  Result<storage::Version> put_if(const std::string& key, std::string_view bytes,
                                  const std::optional<storage::Version>& expected) override {
    TRY(check_room());
    return write(
        [&real = real_, key, bytes = std::string(bytes), expected] { return real.put_if(key, bytes, expected); });
  }
  Result<> remove(const std::string& key) override {
    return write([&real = real_, key] { return real.remove(key); });
  }

  std::shared_ptr<const storage::Object> open(const std::string& key) override {
    return std::make_shared<RemoteObject>(*this, real_.open(key));
  }
  Result<storage::VersionedBytes> get(const std::string& key) override {
    return read([&] { return real_.get(key); });
  }
  Result<std::vector<storage::ListedObject>> list(const std::string& prefix) override {
    return read([&] { return real_.list(prefix); });
  }
  Result<std::vector<std::string>> list_folders() override {
    return read([&] { return real_.list_folders(); });
  }
  Result<> discard_unfinished_puts(Duration age) override { return real_.discard_unfinished_puts(age); }

 private:
  class RemoteObject final : public storage::Object {
   public:
    RemoteObject(UnreliableStorage& storage, std::shared_ptr<const Object> real)
        : storage_(storage), real_(std::move(real)) {}

    Result<bool> try_read(ByteRange /*range*/, char* /*into*/) const override { return false; }
    Result<> read(ByteRange range, char* into) const override {
      return storage_.read([&] { return real_->read(range, into); });
    }
    void read_async(ByteRange range, Callback<std::string> done) const override { done(read_bytes(range)); }

   private:
    UnreliableStorage& storage_;
    std::shared_ptr<const Object> real_;
  };

  bool strikes() { return fault_odds > 0 && dice_.one_in(fault_odds); }

  [[nodiscard]] Result<> check_room() const { return is_full ? fail(ErrorKind::io, "the store is full") : Result<>(); }

  template <class Call>
  auto slowly(const Call& call) -> decltype(call()) {
    meanwhile();
    auto outcome = call();
    meanwhile();
    return outcome;
  }

  template <class Call>
  auto read(const Call& call) -> decltype(call()) {
    return strikes() ? fail(ErrorKind::unavailable, "a read failed") : slowly(call);
  }

  template <class Call>
  auto write(const Call& call) -> decltype(call()) {
    if (!strikes()) {
      return slowly(call);
    }
    switch (dice_.below(4)) {
      case 0:
        return fail(ErrorKind::unavailable, "a write was refused");
      case 1:
        return fail(ErrorKind::unknown_outcome, "a write was lost");
      case 2:
        late_writes.post([call] { std::ignore = call(); });
        return fail(ErrorKind::unknown_outcome, "a write is late");
      default:
        std::ignore = slowly(call);
        return fail(ErrorKind::unknown_outcome, "the reply to a write was lost");
    }
  }

  storage::Storage& real_;
  Dice& dice_;
};

}  // namespace millrace::testing
