// The chemical elements, for files that name them in place of giving masses.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <forcelink/units.hpp>

namespace forcelink {

/// 0 if `symbol` is not an element's, letter for letter.
int atomic_number(std::string_view symbol);

/// "X" for 0, and empty if there is no such element.
std::string_view element_symbol(std::int64_t number);

/// The mass of a type whose file gives none: 1 in reduced units, and otherwise that of the element.
std::optional<double> default_mass(std::string_view type_name, Units units);

}  // namespace forcelink
