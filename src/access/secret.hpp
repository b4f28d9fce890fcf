#pragma once

// Secrets, and the hashes that are stored in their place: `sha256:DIGEST` for a token, which is too random to guess,
// and `scrypt:SALT:DIGEST` for a password. Both are in hexadecimal.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace millrace::access {

enum class SecretKind : std::uint8_t { token, password };

/// 256 random bits, after a prefix by which a scanner can know a leaked one.
std::string make_token();

std::string hash_token(std::string_view token);

/// This and `password_fits` take a fraction of a second and 32 MiB.
std::string hash_password(std::string_view password);
bool password_fits(std::string_view password, std::string_view hash);

/// Nothing if it is neither kind of hash.
std::optional<SecretKind> kind_of_hash(std::string_view hash);

/// Its time does not depend on where they differ.
bool same_hash(std::string_view one, std::string_view other);

}  // namespace millrace::access
