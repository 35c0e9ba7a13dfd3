// The chemical elements, which give types their default masses and their functions in potential files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <forcelink/system.hpp>

namespace forcelink {

/// 0 if `symbol` is not an element's, letter for letter.
int atomic_number(std::string_view symbol);

/// "X" for 0, and empty if there is no such element.
std::string_view element_symbol(std::int64_t number);

/// In kg for `si`, and otherwise in g/mol. None if `symbol` is not an element's, letter for letter.
std::optional<double> atomic_weight(std::string_view symbol, Units units);

/// The type's element where `system.elements` has one for it, and otherwise the type's name. A name that is
/// itself an element's symbol comes first.
std::string_view element_or_name(const System& system, std::size_t type);

}  // namespace forcelink
