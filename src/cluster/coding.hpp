#pragma once

// Any plain struct as a Protobuf message, so that what nodes exchange needs no second definition.
//
//   struct, pair               its members are the fields 1, 2, 3 ...
//   variant, Result            the one field that it has is its alternative, counted from 1
//   optional, pointer, range   field 1, as often as there are values; but a vector of numbers is their bytes
//   number, enum               a varint; of a real number, that of its bits as a double
//
// A reader skips the fields that it does not know, and leaves those that are absent at their defaults. So a member may
// be added at the end of a struct; any other change needs a new `protocol_version`.

#include <bit>
#include <boost/pfr/core.hpp>
#include <chrono>
#include <cmath>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "base/result.hpp"
#include "cluster/fields.hpp"

namespace millrace::cluster {

/// Specialize it for a type that is not plain, with `static Plain of(const T&)` and `static T restore(Plain)`.
template <class T>
struct StandIn {};

template <class Count, class Period>
struct StandIn<std::chrono::duration<Count, Period>> {
  static Count of(std::chrono::duration<Count, Period> span) { return span.count(); }
  static auto restore(Count count) { return std::chrono::duration<Count, Period>(count); }
};

template <class Clock, class Span>
struct StandIn<std::chrono::time_point<Clock, Span>> {
  static Span of(std::chrono::time_point<Clock, Span> time) { return time.time_since_epoch(); }
  static auto restore(Span since) { return std::chrono::time_point<Clock, Span>(since); }
};

/// The nearest double and what that lacks, since processors differ in their long doubles.
template <>
struct StandIn<long double> {
  static std::pair<double, double> of(long double number) {
    const auto nearest = static_cast<double>(number);
    return {nearest, std::isfinite(nearest) ? static_cast<double>(number - nearest) : 0};
  }
  static long double restore(std::pair<double, double> parts) {
    return parts.second == 0 ? parts.first : static_cast<long double>(parts.first) + parts.second;
  }
};

template <class T>
struct StandIn<Result<T>> {
  using Plain = std::variant<std::conditional_t<std::is_void_v<T>, std::monostate, T>, Error>;

  static Plain of(Result<T> result) {
    if constexpr (std::is_void_v<T>) {
      return result ? Plain() : Plain(std::move(result.error()));
    } else {
      return result ? Plain(std::in_place_index<0>, std::move(*result)) : Plain(std::move(result.error()));
    }
  }

  static Result<T> restore(Plain plain) {
    if (plain.index() == 1) {
      return fail(std::get<1>(std::move(plain)));
    }
    if constexpr (std::is_void_v<T>) {
      return {};
    } else {
      return std::get<0>(std::move(plain));
    }
  }
};

namespace detail {

template <class T, template <class...> class Kind>
inline constexpr bool is_a = false;

template <template <class...> class Kind, class... Arguments>
inline constexpr bool is_a<Kind<Arguments...>, Kind> = true;

template <class T>
concept HasStandIn = requires(const T& value) { StandIn<T>::of(value); };

template <class T>
concept Packed = is_a<T, std::vector> && std::is_arithmetic_v<typename T::value_type> &&
                 sizeof(typename T::value_type) <= sizeof(double);

template <class T>
auto members_of(T& value) {
  if constexpr (requires { std::remove_const_t<T>::members(value); }) {
    return std::remove_const_t<T>::members(value);
  } else if constexpr (requires { std::tuple_size<std::remove_const_t<T>>::value; }) {
    return std::apply([](auto&... members) { return std::tie(members...); }, value);
  } else {
    return boost::pfr::structure_tie(value);
  }
}

template <class T>
concept Sequence = std::ranges::range<T> && requires(T& range) { range.clear(); };

template <class T>
void put(FieldWriter& writer, std::uint32_t number, const T& value);

template <class T>
void put_fields(FieldWriter& writer, const T& value) {
  if constexpr (is_a<T, std::variant>) {
    std::visit([&](const auto& alternative) { put(writer, value.index() + 1, alternative); }, value);
  } else if constexpr (is_a<T, std::optional> || is_a<T, std::shared_ptr>) {
    if (value) {
      put(writer, 1, *value);
    }
  } else if constexpr (Sequence<T>) {
    for (const auto& element : value) {
      put(writer, 1, element);
    }
  } else {
    [[maybe_unused]] std::uint32_t number = 0;
    std::apply([&](const auto&... members) { (put(writer, ++number, members), ...); }, members_of(value));
  }
}

template <class T>
void put(FieldWriter& writer, std::uint32_t number, const T& value) {
  if constexpr (HasStandIn<T>) {
    put(writer, number, StandIn<T>::of(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    writer.integer(number, std::bit_cast<std::uint64_t>(double{value}));
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    writer.integer(number, static_cast<std::uint64_t>(value));
  } else if constexpr (std::is_same_v<T, std::string> || Packed<T>) {
    writer.bytes(number, {reinterpret_cast<const char*>(value.data()), value.size() * sizeof(*value.data())});
  } else {
    writer.message(number, [&] { put_fields(writer, value); });
  }
}

template <class T>
void get(const Field& field, T& value);

template <class Variant, std::size_t... Places>
void get_alternative(const Field& field, Variant& value, std::index_sequence<Places...> /*all*/) {
  if (!((field.number == Places + 1 && (get(field, value.template emplace<Places>()), true)) || ...)) {
    throw Malformed("it has an alternative that is not known here");
  }
}

template <class T>
void get_field(const Field& field, T& value) {
  if constexpr (is_a<T, std::variant>) {
    get_alternative(field, value, std::make_index_sequence<std::variant_size_v<T>>());
  } else if constexpr (is_a<T, std::optional>) {
    get(field, value.emplace());
  } else if constexpr (is_a<T, std::shared_ptr>) {
    auto pointee = std::make_shared<std::remove_const_t<typename T::element_type>>();
    get(field, *pointee);
    value = std::move(pointee);
  } else if constexpr (requires { typename T::mapped_type; }) {
    std::pair<typename T::key_type, typename T::mapped_type> entry;
    get(field, entry);
    value.insert(value.end(), std::move(entry));
  } else if constexpr (Sequence<T>) {
    typename T::value_type element{};
    get(field, element);
    value.insert(value.end(), std::move(element));
  } else {
    [[maybe_unused]] std::uint32_t number = 0;
    std::apply([&](auto&... members) { ((++number == field.number ? get(field, members) : void()), ...); },
               members_of(value));
  }
}

template <class T>
void get(const Field& field, T& value) {
  if constexpr (HasStandIn<T>) {
    decltype(StandIn<T>::of(value)) plain{};
    get(field, plain);
    value = StandIn<T>::restore(std::move(plain));
  } else if constexpr (std::is_floating_point_v<T>) {
    value = static_cast<T>(std::bit_cast<double>(field.integer));
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    value = static_cast<T>(field.integer);
  } else if constexpr (std::is_same_v<T, std::string> || Packed<T>) {
    value.resize(field.bytes.size() / sizeof(*value.data()));
    field.bytes.copy(reinterpret_cast<char*>(value.data()), value.size() * sizeof(*value.data()));
  } else {
    if constexpr (is_a<T, std::optional> || Sequence<T>) {
      value = T();
    }
    FieldReader reader(field);
    while (const std::optional<Field> inner = reader.next()) {
      get_field(*inner, value);
    }
  }
}

}  // namespace detail

/// A message whose field 1 is the value.
template <class T>
std::string encode(const T& value) {
  FieldWriter writer;
  detail::put(writer, 1, value);
  return writer.take();
}

/// For stand-ins: it throws `Malformed`.
template <class T>
T decode_or_throw(std::string_view bytes) {
  const std::optional<Field> field = FieldReader({.bytes = bytes}).next();
  if (!field) {
    throw Malformed("it is empty");
  }
  T value{};
  detail::get(*field, value);
  return value;
}

template <class T>
Result<T> decode(std::string_view bytes) {
  try {
    return decode_or_throw<T>(bytes);
  } catch (const Malformed& cause) {
    return fail(ErrorKind::io, "cannot read another node's message: {}", cause.what());
  }
}

}  // namespace millrace::cluster
