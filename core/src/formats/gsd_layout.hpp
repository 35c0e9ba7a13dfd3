// The file layer of GSD: a header, which points to a list of names and to an index, whose entries point to
// chunks. A chunk is a named matrix of numbers that belongs to a frame.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <iostream>
#include <span>
#include <type_traits>

namespace forcelink::gsd {

static_assert(std::endian::native == std::endian::little, "these structs are the bytes of the file");

inline constexpr std::uint64_t magic = 0x65DF65DF65DF65DF;

/// The unit of the name list's size, and in version 1 the room for each name.
inline constexpr std::uint64_t name_bytes = 64;

constexpr std::uint32_t version(std::uint32_t major, std::uint32_t minor) { return major << 16 | minor; }

struct Header {
  std::uint64_t magic = 0;
  std::uint64_t index_location = 0;
  std::uint64_t index_capacity = 0;
  std::uint64_t names_location = 0;
  std::uint64_t names_capacity = 0;
  std::uint32_t schema_version = 0;
  std::uint32_t layer_version = 0;
  std::array<char, 64> application{};
  std::array<char, 64> schema{};
  std::array<char, 80> reserved{};
};
static_assert(sizeof(Header) == 256);

enum class Type : std::uint8_t {
  uint8 = 1,
  uint16,
  uint32,
  uint64,
  int8,
  int16,
  int32,
  int64,
  float32,
  float64,
  character
};

template <class T> constexpr Type type_of() {
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Type::float32 : Type::float64;
  return static_cast<Type>(std::bit_width(sizeof(T)) + (std::is_signed_v<T> ? 4 : 0));
}

struct Entry {
  std::uint64_t frame = 0;
  std::uint64_t rows = 0;
  std::uint64_t location = 0;  ///< 0 ends the index
  std::uint32_t columns = 0;
  std::uint16_t name = 0;
  Type type{};
  std::uint8_t flags = 0;

  /// The size of one element, or 0 if the type is unknown.
  [[nodiscard]] std::uint64_t element_bytes() const {
    constexpr std::array<std::uint64_t, 12> bytes = {0, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 1};
    return type <= Type::character ? bytes[static_cast<std::size_t>(type)] : 0;
  }
  [[nodiscard]] std::uint64_t row_bytes() const { return columns * element_bytes(); }
};
static_assert(sizeof(Entry) == 32);

/// Whether a file of `size` bytes holds `count` things of `bytes` each at `location`.
constexpr bool holds(std::uint64_t size, std::uint64_t location, std::uint64_t count, std::uint64_t bytes) {
  return location <= size && (bytes == 0 || count <= (size - location) / bytes);
}

template <class T> bool read_at(std::istream& file, std::uint64_t location, std::span<T> values) {
  file.seekg(static_cast<std::streamoff>(location));
  return !file.read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(values.size_bytes()))
              .fail();
}

/// Hands the bytes to the system before it returns, so that they reach the file in the order of the calls.
template <class T> void write_at(std::ostream& file, std::uint64_t location, std::span<T> values) {
  file.seekp(static_cast<std::streamoff>(location));
  file.write(reinterpret_cast<const char*>(values.data()), static_cast<std::streamsize>(values.size_bytes()))
      .flush();
}

}  // namespace forcelink::gsd
