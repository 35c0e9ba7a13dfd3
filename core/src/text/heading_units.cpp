#include "text/heading_units.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "text/letter_case.hpp"
#include "text/line_reader.hpp"

namespace forcelink {
namespace {

/// Unit names, and whether lj, real, metal and si have those units.
struct UnitNames {
  std::string_view names;
  std::array<bool, 4> fits;
};

/// Names of one ASCII letter match only as they are written here, and the others in any letter case.
constexpr auto unit_names = std::to_array<UnitNames>({
    {"A Å \u212B å ang angs angstrom angstroms angstroem ångström Ångström", {false, true, true, false}},
    {"kcal mol mole kcalmol", {false, true, false, false}},
    {"ev", {false, false, true, false}},
    {"m J N meter meters metre metres joule joules newton newtons", {false, false, false, true}},
    {"sigma σ epsilon eps ε kt kbt", {true, false, false, false}},
    {"fm pm nm um µm μm mm cm nanometer nanometers nanometre nanometres bohr bohrs K kelvin mev kev cal kj "
     "aj zj erg ha eh hartree hartrees ry rydberg pn nn dyn dyne kjmol",
     {}},
});

/// Whether `units` has the unit `word`, or nothing if the word is no unit.
std::optional<bool> unit_fits(std::string_view word, Units units) {
  if (word == "au") return false;  // atomic units, where "Au" is gold
  for (const auto& [names, fits] : unit_names) {
    for (const std::string_view name : split(names, " ")) {
      if (word.size() == 1 ? word == name : equal_in_any_case(word, name))
        return fits.at(static_cast<std::size_t>(units));
    }
  }
  return std::nullopt;
}

/// Exponents and signs between units separate them too: "kJ mol^-1 nm^-1".
std::vector<std::string_view> words_among_units(std::string_view text) {
  std::vector<std::string_view> words = split(text, " \t#,;:\"'()[]{}/_*^-.\\$0123456789");
  for (const std::string_view sign : {"·", "⋅", "⁻¹", "−"}) {
    for (std::string_view word : std::exchange(words, {})) {
      for (std::size_t at = word.find(sign); at != std::string_view::npos; at = word.find(sign)) {
        if (at > 0) words.push_back(word.substr(0, at));
        word.remove_prefix(at + sign.size());
      }
      if (!word.empty()) words.push_back(word);
    }
  }
  return words;
}

/// A single letter may be a label, as in "U (A-B)". So a letter counts as a unit only alone in brackets, or
/// beside a longer unit.
std::string_view first_foreign(const std::vector<std::string_view>& words, bool letters_count, Units units) {
  const auto is_long_unit = [&](std::string_view word) { return word.size() > 1 && unit_fits(word, units); };
  letters_count = letters_count || std::ranges::any_of(words, is_long_unit);
  for (const std::string_view word : words) {
    if ((word.size() > 1 || letters_count) && !unit_fits(word, units).value_or(true)) return word;
  }
  return {};
}

}  // namespace

std::string_view foreign_unit_in_heading(std::string_view heading, Units units) {
  if (const std::size_t at = heading.find("a.u."); at != std::string_view::npos && units != Units::lj)
    return heading.substr(at, 4);  // atomic units, or arbitrary ones
  // Before brackets stand the column's name and any label: "U_Au (eV)".
  const std::size_t bracket = heading.find_first_of("([");
  const bool has_brackets = bracket != std::string_view::npos;
  const std::size_t start = has_brackets ? bracket : std::min(heading.find_first_of(" _"), heading.size());
  std::vector<std::string_view> words = words_among_units(heading.substr(start));
  if (has_brackets) std::erase(words, "r");  // "U(r) [J]"
  return first_foreign(words, has_brackets && words.size() == 1, units);
}

std::string_view foreign_unit_in_line(std::string_view line, bool (*names_column)(std::string_view),
                                      Units units) {
  // A line with a number, other than an exponent, gives parameters: "sigma 0.34 nm".
  for (std::size_t k = 0; k < line.size(); ++k) {
    const bool is_exponent = k > 0 && line.substr(k - 1, 2) == "-1";
    if (line[k] >= '0' && line[k] <= '9' && !is_exponent) return {};
  }
  const std::vector<std::string_view> words = words_among_units(line);
  const auto is_expected = [&](std::string_view word) {
    const auto is_word = [&](std::string_view other) { return equal_in_any_case(word, other); };
    return names_column(word) || unit_fits(word, units).has_value() ||
           std::ranges::any_of(
               split("unit units in per and are is of length lengths distances energies forces", " "),
               is_word);
  };
  return std::ranges::all_of(words, is_expected) ? first_foreign(words, false, units) : "";
}

std::string_view describe_units(Units units) {
  return std::array{"lj units (reduced)", "real units (Å and kcal/mol)", "metal units (Å and eV)",
                    "si units (m and J)"}
      .at(static_cast<std::size_t>(units));
}

}  // namespace forcelink
