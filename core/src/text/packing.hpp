// Values as the bytes of a checkpoint's section: numbers as they are in memory, with no padding, and a
// vector, a string or a map as a 64-bit count and then its elements.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <forcelink/error.hpp>

namespace forcelink {

static_assert(std::endian::native == std::endian::little);

/// Packer and Unpacker are called alike, so that one function template can list the fields for both.
class Packer {
 public:
  template <class... Values> void operator()(const Values&... values) { (put(values), ...); }

  std::string bytes;

 private:
  template <class Key, class Value> void put(const std::map<Key, Value>& map) {
    put(static_cast<std::uint64_t>(map.size()));
    for (const auto& [key, value] : map) (*this)(key, value);
  }

  template <class T> void put(const T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      using Element = typename T::value_type;
      put(static_cast<std::uint64_t>(value.size()));
      if constexpr (std::is_trivially_copyable_v<Element>) {
        bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(Element));
      } else {
        for (const Element& element : value) put(element);
      }
    }
  }
};

/// Reads values from borrowed bytes. Throws an InputError if the bytes run out.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  template <class... Values> void operator()(Values&... values) { (get(values), ...); }

  [[nodiscard]] bool at_end() const { return rest_.empty(); }

 private:
  const char* take(std::uint64_t count, std::size_t size) {
    if (count > rest_.size() / size) throw InputError("a part of the saved state ends too soon");
    const char* const start = rest_.data();
    rest_.remove_prefix(count * size);
    return start;
  }

  void get(bool& value) { value = *take(1, 1) != 0; }

  template <class Key, class Value> void get(std::map<Key, Value>& map) {
    std::uint64_t left = 0;
    get(left);
    for (map.clear(); left > 0; --left) {
      Key key;
      get(key);
      get(map[key]);
    }
  }

  template <class T> void get(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      std::memcpy(&value, take(1, sizeof value), sizeof value);
    } else {
      using Element = typename T::value_type;
      std::uint64_t count = 0;
      get(count);
      value.clear();
      if constexpr (std::is_trivially_copyable_v<Element>) {
        const char* const start = take(count, sizeof(Element));
        value.resize(count);
        if (count > 0) std::memcpy(value.data(), start, count * sizeof(Element));
      } else {
        while (value.size() < count) get(value.emplace_back());
      }
    }
  }

  std::string_view rest_;
};

template <class... Values> std::string pack(const Values&... values) {
  Packer packer;
  packer(values...);
  return std::move(packer.bytes);
}

}  // namespace forcelink
