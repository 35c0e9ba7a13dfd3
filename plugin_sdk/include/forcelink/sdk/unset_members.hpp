// Finds a member of a force's struct that is left out of its macro and never gets a value. It would be 0.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

#include <forcelink/sdk/arrays.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {
namespace sdk {

/// Whether constructing a Law sets the member that is `offset` bytes into it. One that has no initialiser
/// keeps the bytes that were there before.
template <class Law> bool has_initialiser(std::size_t offset) {
  // The compiler cannot see what this does with the bytes, so it must keep them.
  void (*volatile const expose)(const void*) = [](const void*) {};
  auto* const bytes =
      static_cast<unsigned char*>(::operator new (sizeof(Law), std::align_val_t{alignof(Law)}));
  unsigned char found[2];
  for (int filling = 0; filling < 2; ++filling) {
    for (std::size_t k = 0; k < sizeof(Law); ++k) bytes[k] = static_cast<unsigned char>(filling);
    expose(bytes);
    expose(new (bytes) Law);
    found[filling] = static_cast<const volatile unsigned char*>(bytes)[offset];
  }
  ::operator delete (bytes, std::align_val_t{alignof(Law)});
  return found[0] == found[1];
}

template <class Law> std::size_t offset_in(const Law& law, const void* member) {
  return static_cast<std::size_t>(static_cast<const char*>(member) - reinterpret_cast<const char*>(&law));
}

/// These construct themselves empty, and are of no use until something fills them.
template <class T>
inline constexpr bool starts_empty = same<T, Table> || same<T, Text> || same<T, File> || same<T, Numbers>;
template <class T> inline constexpr bool starts_empty<Buffer<T>> = true;

/// Whether `member` is all zeros for want of an initialiser.
template <class Law, class T> bool is_blank(const Law& law, const T& member) {
  for (std::size_t k = 0; k < sizeof(T); ++k) {
    if (reinterpret_cast<const unsigned char*>(&member)[k] != 0) return false;
  }
  return !std::is_empty_v<T> && (starts_empty<T> || !has_initialiser<Law>(offset_in(law, &member)));
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORCELINK_MAY_BE_MEMBER(name, is_assigned)                                                    \
  if constexpr (requires { requires std::is_member_object_pointer_v<decltype(&Law::name)>; }) {       \
    if (!(is_assigned && was_prepared) && !is_listed(&law.Law::name) && is_blank(law, law.Law::name)) \
      return #name;                                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// The name of the first such member, or null. `is_listed` takes a member's address. One that `prepare` may
/// have set to 0 does not count. The plugin builder supplies the names to try.
template <class Law>
const char* unset_member([[maybe_unused]] const Law& law, [[maybe_unused]] bool was_prepared,
                         [[maybe_unused]] const auto& is_listed) {
#if __has_include(<forcelink_member_names.inc>)
#include <forcelink_member_names.inc>
#endif
  return nullptr;
}

#undef FORCELINK_MAY_BE_MEMBER

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink
