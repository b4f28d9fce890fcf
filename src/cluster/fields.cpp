#include "cluster/fields.hpp"

namespace millrace::cluster {
namespace {

constexpr std::uint32_t varint_type = 0;
constexpr std::uint32_t bytes_type = 2;
constexpr std::uint32_t max_depth = 1'024;

}  // namespace

void FieldWriter::integer(std::uint32_t number, std::uint64_t value) {
  put_varint(bytes_, number << 3 | varint_type);
  put_varint(bytes_, value);
}

void FieldWriter::bytes(std::uint32_t number, std::string_view value) {
  put_varint(bytes_, number << 3 | bytes_type);
  put_sized(bytes_, value);
}

std::size_t FieldWriter::open(std::uint32_t number) {
  bytes(number, {});
  return bytes_.size();
}

/// Most lengths fit the one byte that `open` has left.
void FieldWriter::close(std::size_t start) {
  std::string length;
  put_varint(length, bytes_.size() - start);
  bytes_[start - 1] = length.front();
  bytes_.insert(start, length, 1);
}

FieldReader::FieldReader(const Field& message) : input_(message.bytes), depth_(message.depth + 1) {
  if (depth_ > max_depth) {
    throw Malformed("it is nested too deeply");
  }
}

std::optional<Field> FieldReader::next() {
  if (input_.at_end()) {
    return std::nullopt;
  }
  const std::uint64_t tag = input_.varint();
  Field field{.number = static_cast<std::uint32_t>(tag >> 3), .depth = depth_};
  if ((tag & 7) == varint_type) {
    field.integer = input_.varint();
  } else if ((tag & 7) == bytes_type) {
    field.bytes = input_.sized();
  } else {
    throw Malformed("a field has an unknown type");
  }
  if (!input_.ok()) {
    throw Malformed("it is cut short");
  }
  return field;
}

}  // namespace millrace::cluster
