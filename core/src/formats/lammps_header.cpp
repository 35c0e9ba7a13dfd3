#include "formats/lammps_header.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "text/names.hpp"

namespace forcelink {
namespace {

enum class Meaning { atoms, atom_types, bounds, tilt, unused_count, unsupported_count, general_box };

/// A header line is `values` numbers and then the keyword.
struct Keyword {
  std::string_view name;
  Meaning meaning;
  std::size_t values = 1;
};

constexpr auto keywords = std::to_array<Keyword>({
    {"atoms", Meaning::atoms},
    {"atom types", Meaning::atom_types},
    {"xlo xhi", Meaning::bounds, 2},
    {"ylo yhi", Meaning::bounds, 2},
    {"zlo zhi", Meaning::bounds, 2},
    {"xy xz yz", Meaning::tilt, 3},
    {"bond types", Meaning::unused_count},
    {"angle types", Meaning::unused_count},
    {"dihedral types", Meaning::unused_count},
    {"improper types", Meaning::unused_count},
    {"extra bond per atom", Meaning::unused_count},
    {"extra angle per atom", Meaning::unused_count},
    {"extra dihedral per atom", Meaning::unused_count},
    {"extra improper per atom", Meaning::unused_count},
    {"extra special per atom", Meaning::unused_count},
    {"bonds", Meaning::unsupported_count},
    {"angles", Meaning::unsupported_count},
    {"dihedrals", Meaning::unsupported_count},
    {"impropers", Meaning::unsupported_count},
    {"ellipsoids", Meaning::unsupported_count},
    {"lines", Meaning::unsupported_count},
    {"triangles", Meaning::unsupported_count},
    {"bodies", Meaning::unsupported_count},
    {"avec", Meaning::general_box, 3},
    {"bvec", Meaning::general_box, 3},
    {"cvec", Meaning::general_box, 3},
    {"abc origin", Meaning::general_box, 3},
});

bool starts_like_a_number(std::string_view field) { return field.find_first_of("0123456789+-.") == 0; }

const Keyword& find_keyword(const LineReader& reader) {
  for (const Keyword& keyword : keywords) {
    if (reader.words(keyword.values) == keyword.name) return keyword;
  }
  std::vector<std::string> names;
  names.reserve(keywords.size());
  for (const Keyword& keyword : keywords) names.emplace_back(keyword.name);
  const auto fields = reader.fields();
  const auto numbers = std::ranges::find_if_not(fields, starts_like_a_number) - fields.begin();
  const std::string& name = nearest_name(reader.words(static_cast<std::size_t>(numbers)), names);
  const std::size_t values = std::ranges::find(keywords, name, &Keyword::name)->values;
  reader.fail(
      fmt::format("{} is not a header line of a LAMMPS data file; the nearest is {} number{} and then {}",
                  quote(reader.words()), values, values == 1 ? "" : "s", quote(name)));
}

std::uint64_t read_count(const LineReader& reader, std::string_view name) {
  const std::int64_t count = reader.integer(0, fmt::format("the count of {}", name));
  if (count < 0) reader.fail(fmt::format("the count of {} is negative", name));
  return static_cast<std::uint64_t>(count);
}

std::uint64_t read_needed_count(const LineReader& reader, std::string_view name) {
  const std::uint64_t count = read_count(reader, name);
  if (count == 0) reader.fail(fmt::format("the file has no {}", name));
  if (count > max_particles) {
    reader.fail(fmt::format("{} {} are too many; the limit is {}", count, name, max_particles));
  }
  return count;
}

void read_bounds(const LineReader& reader, char axis_name, Box& box) {
  const double low = reader.number(0, fmt::format("{}lo", axis_name));
  const double length = reader.number(1, fmt::format("{}hi", axis_name)) - low;
  if (length <= 0 || !std::isfinite(length)) {
    reader.fail(fmt::format("{0}hi - {0}lo must be positive and finite, not {1}", axis_name, length));
  }
  const auto axis = static_cast<std::size_t>(axis_name - 'x');
  box.origin.at(axis) = low;
  box.edges.at(axis).at(axis) = length;
}

void read_line(const LineReader& reader, const Keyword& keyword, LammpsHeader& header) {
  switch (keyword.meaning) {
    case Meaning::atoms:
      header.atoms = read_needed_count(reader, keyword.name);
      break;
    case Meaning::atom_types:
      header.atom_types = read_needed_count(reader, keyword.name);
      break;
    case Meaning::bounds:
      read_bounds(reader, keyword.name.front(), header.box);
      break;
    case Meaning::tilt:
      header.box.edges[1][0] = reader.number(0, "xy");
      header.box.edges[2][0] = reader.number(1, "xz");
      header.box.edges[2][1] = reader.number(2, "yz");
      break;
    case Meaning::unused_count:
      read_count(reader, keyword.name);
      break;
    case Meaning::unsupported_count:
      if (read_count(reader, keyword.name) > 0) {
        reader.fail(
            fmt::format("{} are not supported; the file must hold point particles only", keyword.name));
      }
      break;
    case Meaning::general_box:
      reader.fail("a general triclinic box is not supported; write the file without triclinic/general");
  }
}

}  // namespace

bool at_section_heading(const LineReader& reader) {
  return !reader.at_end() && std::ranges::none_of(reader.fields(), starts_like_a_number);
}

LammpsHeader read_lammps_header(LineReader& reader) {
  if (!reader.next_line()) reader.fail_at(1, "the file is empty");
  LammpsHeader header;
  std::set<std::string_view> seen;
  while (reader.next_row() && !at_section_heading(reader)) {
    const Keyword& keyword = find_keyword(reader);
    if (!seen.insert(keyword.name).second)
      reader.fail(fmt::format("the header gives {} twice", quote(keyword.name)));
    read_line(reader, keyword, header);
  }
  // LAMMPS would take -0.5 to 0.5 for missing bounds, which is never what a periodic system in 3D means.
  for (const std::string_view name : {"atoms", "atom types", "xlo xhi", "ylo yhi", "zlo zhi"}) {
    if (seen.contains(name)) continue;
    reader.fail(fmt::format(
        "the header ends here with no {} line (line 1 of a LAMMPS data file is a title, and is skipped)",
        quote(name)));
  }
  return header;
}

}  // namespace forcelink
