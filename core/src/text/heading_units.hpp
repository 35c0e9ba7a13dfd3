// Finds the units that the headings of a table of r, energy and force name. A unit is foreign if the run's
// units do not have it. These functions return the first foreign one, or nothing.
#pragma once

#include <string_view>

#include <forcelink/units.hpp>

namespace forcelink {

/// The first foreign unit in one column's heading, such as "U (kJ/mol)" or "r_nm".
std::string_view foreign_unit_in_heading(std::string_view heading, Units units);

/// The first foreign unit in a line of only units and column names, such as "nm, kJ/mol, kJ/mol/nm" or "# r
/// in nm". Prose is ignored, as it may tell what the numbers were converted from.
std::string_view foreign_unit_in_line(std::string_view line, bool (*names_column)(std::string_view),
                                      Units units);

/// The units in words, such as "real units (Å and kcal/mol)".
std::string_view describe_units(Units units);

}  // namespace forcelink
