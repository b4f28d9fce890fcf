#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "storage/storage.hpp"

namespace millrace::testing {

/// Passes calls on to another storage, and spoils the writes that a test chooses.
class FaultyStorage final : public storage::Storage {
 public:
  enum class Fault : std::uint8_t {
    none,
    refused,       ///< Nothing happens, and the caller is told so.
    request_lost,  ///< Nothing happens, and the caller cannot tell.
    reply_lost,    ///< The write happens, and the caller cannot tell.
  };

  explicit FaultyStorage(storage::Storage& real) : real_(real) {}

  /// Asked before each put.
  std::function<Fault(std::string_view key)> choose_fault = [](std::string_view /*key*/) { return Fault::none; };
  /// Runs after a put with a fault, before its caller hears of it.
  std::function<void()> meanwhile = [] {};

  /// Spoils the next put whose key ends like this, and no other.
  void spoil_once(std::string suffix, Fault fault) {
    choose_fault = [suffix = std::move(suffix), fault](std::string_view key) mutable {
      return key.ends_with(suffix) ? std::exchange(fault, Fault::none) : Fault::none;
    };
  }

  Result<> put(const std::string& key, std::string_view bytes) override {
    return write(key, [&] { return real_.put(key, bytes); });
  }
  Result<> put_file(const std::string& key, const storage::ScratchFile& file) override {
    return write(key, [&] { return real_.put_file(key, file); });
  }
  Result<storage::Version> put_if(const std::string& key, std::string_view bytes,
                                  const std::optional<storage::Version>& expected) override {
    return write(key, [&] { return real_.put_if(key, bytes, expected); });
  }

  std::shared_ptr<const storage::Object> open(const std::string& key) override { return real_.open(key); }
  Result<storage::VersionedBytes> get(const std::string& key) override { return real_.get(key); }
  Result<std::vector<storage::ListedObject>> list(const std::string& prefix) override { return real_.list(prefix); }
  Result<std::vector<std::string>> list_folders() override { return real_.list_folders(); }
  Result<> remove(const std::string& key) override { return real_.remove(key); }
  Result<> discard_unfinished_puts(Duration age) override { return real_.discard_unfinished_puts(age); }

 private:
  template <class Put>
  auto write(const std::string& key, Put put) -> decltype(put()) {
    const Fault fault = choose_fault(key);
    if (fault == Fault::none) {
      return put();
    }
    if (fault == Fault::reply_lost) {
      std::ignore = put();
    }
    meanwhile();
    return fail(fault == Fault::refused ? ErrorKind::io : ErrorKind::unknown_outcome, "an injected fault");
  }

  storage::Storage& real_;
};

}  // namespace millrace::testing
