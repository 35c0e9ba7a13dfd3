#include "formats/lammps_masses.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "system/elements.hpp"
#include "text/letter_case.hpp"

namespace forcelink {
namespace {

/// The element that `word` names in any letter case, if the mass is about its weight. Force fields have types
/// such as CA and HG, which are not calcium and mercury.
std::string element_with_mass(std::string_view word, double mass, Units units) {
  for (int number = 1; !element_symbol(number).empty(); ++number) {
    const std::string_view symbol = element_symbol(number);
    if (equal_in_any_case(word, symbol) &&
        std::abs(mass / atomic_weight(symbol, units).value_or(0) - 1) < 0.05)
      return std::string(symbol);
  }
  return {};
}

}  // namespace

void MassesSection::read_row(const LineReader& reader, const LammpsTypes& types) {
  reader.expect_fields(2, "type mass");
  const std::uint32_t type = types.read(reader, 0);
  const double mass = reader.number(1, "the mass");
  if (mass < 0) reader.fail(fmt::format("the mass must be 0 or more, not {}", mass));
  if (!rows_.emplace(type, Row{mass, std::string(reader.first_comment_word())}).second)
    reader.fail(fmt::format("atom type {} has a mass already", type + 1));
}

void MassesSection::apply_to(System& system) const {
  if (rows_.empty()) return;
  if (system.masses.empty()) {
    system.masses.reserve(system.types.size());
    for (const std::uint32_t type : system.types) system.masses.push_back(rows_.at(type).mass);
  }
  // If every row names an element's symbol, any masses are accepted, such as those of isotopes.
  const bool all_are_symbols =
      std::ranges::all_of(rows_, [](const auto& row) { return atomic_number(row.second.comment) > 0; });
  for (const auto& [type, row] : rows_) {
    std::string element =
        all_are_symbols ? row.comment : element_with_mass(row.comment, row.mass, system.units);
    if (element.empty() || element == system.type_names[type]) continue;
    system.elements.resize(system.type_names.size());
    system.elements[type] = std::move(element);
  }
}

}  // namespace forcelink
