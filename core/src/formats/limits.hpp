// The limits of particle files, beyond those of any System. docs/files.md lists them all.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <forcelink/system.hpp>

namespace forcelink {

/// The most particle types, and the most types of each kind of bonded group.
inline constexpr std::size_t max_types_in_file = 1'000'000;

/// The longest name of a type or an attribute.
inline constexpr std::size_t max_name_bytes_in_file = 1'000;

/// Which limit the system is past, if any. Nothing is written that could not be read.
std::optional<std::string> broken_limit(const System& system);

}  // namespace forcelink
