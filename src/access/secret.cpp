#include "access/secret.hpp"

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <re2/re2.h>

#include <array>
#include <stdexcept>

namespace millrace::access {
namespace {

using Bits = std::array<unsigned char, 32>;

constexpr std::string_view password_prefix = "scrypt:";
constexpr std::size_t salt_digits = 2 * sizeof(Bits);

void require(int status) {
  if (status != 1) {
    throw std::runtime_error("OpenSSL failed to hash or to draw a secret");
  }
}

std::string in_hexadecimal(const Bits& bits) {
  return fmt::format("{:02x}", fmt::join(bits, ""));
}

std::string random_digits() {
  Bits bits{};
  require(RAND_bytes(bits.data(), bits.size()));
  return in_hexadecimal(bits);
}

std::string salted_hash(std::string_view password, std::string_view salt) {
  constexpr std::uint64_t cost = 1 << 15;
  constexpr std::uint64_t block_size = 8;
  constexpr std::uint64_t passes = 3;
  constexpr std::uint64_t max_memory = 64 << 20;
  Bits digest{};
  require(EVP_PBE_scrypt(password.data(), password.size(), reinterpret_cast<const unsigned char*>(salt.data()),
                         salt.size(), cost, block_size, passes, max_memory, digest.data(), digest.size()));
  return fmt::format("{}{}:{}", password_prefix, salt, in_hexadecimal(digest));
}

}  // namespace

std::string make_token() {
  return "millrace_" + random_digits();
}

std::string hash_token(std::string_view token) {
  Bits digest{};
  require(EVP_Digest(token.data(), token.size(), digest.data(), nullptr, EVP_sha256(), nullptr));
  return "sha256:" + in_hexadecimal(digest);
}

std::string hash_password(std::string_view password) {
  return salted_hash(password, random_digits());
}

bool password_fits(std::string_view password, std::string_view hash) {
  return same_hash(salted_hash(password, hash.substr(password_prefix.size(), salt_digits)), hash);
}

std::optional<SecretKind> kind_of_hash(std::string_view hash) {
  static const RE2 form("(sha256|scrypt:[0-9a-f]{64}):[0-9a-f]{64}");
  if (!RE2::FullMatch(hash, form)) {
    return std::nullopt;
  }
  return hash.starts_with(password_prefix) ? SecretKind::password : SecretKind::token;
}

bool same_hash(std::string_view one, std::string_view other) {
  return one.size() == other.size() && CRYPTO_memcmp(one.data(), other.data(), one.size()) == 0;
}

}  // namespace millrace::access
