#pragma once

// Typed reading of a request's JSON and URL parameters. Every error names the key that it is about. As in
// Elasticsearch, a number or a boolean may be written as a string.

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "query/json.hpp"

namespace millrace::query {

using Names = std::initializer_list<std::string_view>;

Result<std::string> as_text(const Json& value);
Result<bool> as_flag(const Json& value);
Result<std::uint64_t> as_count(const Json& value);
Result<double> as_number(const Json& value);
Result<float> as_boost(const Json& value);
Result<std::uint32_t> as_slop(const Json& value);

/// An array of strings, or one string with commas between them.
Result<std::vector<std::string>> as_names(const Json& value);

/// One of `choices`, in any letter case.
Result<std::string_view> as_choice(const Json& value, Names choices);

/// The elements of an array, or else the value alone.
std::span<const Json> as_list(const Json& value);
/// The same for an option that may be absent.
inline std::span<const Json> as_list(const Json* value) {
  return value != nullptr ? as_list(*value) : std::span<const Json>();
}

/// The one member of an object such as `{"term": ...}`.
Result<const Json*> only_member(const Json& object);

/// The members of an object, which `finish` requires to have been taken: that is how no option goes unheeded.
/// A null member counts as absent.
class Options {
 public:
  /// `object` outlives the options.
  static Result<Options> of(const Json& object);

  /// Also takes the short form, in which a bare value stands for `{main_key: value}`.
  static Result<Options> of(const Json& object_or_value, std::string_view main_key);

  /// Adds the members of `other` that are not taken and that this has no value for. Their values outlive this.
  void fall_back_on(const Options& other);

  /// Null if it is absent.
  const Json* take(std::string_view key);
  Result<const Json*> require(std::string_view key);

  /// The first of these spellings that is there.
  const Json* take_any(Names keys);

  Result<std::string> text(std::string_view key, std::string_view otherwise);
  Result<bool> flag(std::string_view key, bool otherwise);
  Result<std::uint64_t> count(std::string_view key, std::uint64_t otherwise);
  Result<double> number(std::string_view key, double otherwise);

  /// Those of `as_names`, from each time that the key is given.
  Result<std::vector<std::string>> names(std::string_view key);

  /// The first of `choices` if it is absent.
  Result<std::string_view> choice(std::string_view key, Names choices);

  /// Takes options that cannot change a result.
  void ignore(Names keys);

  /// Takes options that are not built, where they are false or empty and so ask for nothing.
  void ignore_if_off(Names keys);

  /// Makes the members that are taken absent, for a further reader to which their keys mean something else.
  void drop_taken();

  /// Fails on the first member that was not taken.
  [[nodiscard]] Result<> finish() const;

 private:
  struct Member {
    std::string_view key;
    const Json* value = nullptr;
    bool taken = false;
  };

  explicit Options(std::string_view name) : name_(name) {}

  std::string_view name_;
  std::vector<Member> members_;
};

}  // namespace millrace::query
