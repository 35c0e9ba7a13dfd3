#include "formats/lammps_header.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "formats/limits.hpp"
#include "text/letter_case.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

enum class Meaning { count, type_count, bounds, tilt, edge, origin, unused_count, unsupported_count };

/// A header line is `values` numbers and then the keyword.
struct Keyword {
  std::string_view name;
  Meaning meaning;
  std::size_t values = 1;
  std::size_t index = 0;  ///< of the kind or the edge
};

constexpr auto header_keywords = std::to_array<Keyword>({
    {"atoms", Meaning::count, 1, 0},
    {"atom types", Meaning::type_count, 1, 0},
    {"bonds", Meaning::count, 1, 1},
    {"bond types", Meaning::type_count, 1, 1},
    {"angles", Meaning::count, 1, 2},
    {"angle types", Meaning::type_count, 1, 2},
    {"dihedrals", Meaning::count, 1, 3},
    {"dihedral types", Meaning::type_count, 1, 3},
    {"impropers", Meaning::count, 1, 4},
    {"improper types", Meaning::type_count, 1, 4},
    {"xlo xhi", Meaning::bounds, 2, 0},
    {"ylo yhi", Meaning::bounds, 2, 1},
    {"zlo zhi", Meaning::bounds, 2, 2},
    {"xy xz yz", Meaning::tilt, 3},
    {"avec", Meaning::edge, 3, 0},
    {"bvec", Meaning::edge, 3, 1},
    {"cvec", Meaning::edge, 3, 2},
    {"abc origin", Meaning::origin, 3},
    {"extra bond per atom", Meaning::unused_count},
    {"extra angle per atom", Meaning::unused_count},
    {"extra dihedral per atom", Meaning::unused_count},
    {"extra improper per atom", Meaning::unused_count},
    {"extra special per atom", Meaning::unused_count},
    {"crossterms", Meaning::unsupported_count},
    {"ellipsoids", Meaning::unsupported_count},
    {"lines", Meaning::unsupported_count},
    {"triangles", Meaning::unsupported_count},
    {"bodies", Meaning::unsupported_count},
});

const Keyword& find_keyword(const LineReader& reader) {
  for (const Keyword& keyword : header_keywords) {
    if (reader.words(keyword.values) == keyword.name) return keyword;
  }
  std::vector<std::string> names;
  names.reserve(header_keywords.size());
  for (const Keyword& keyword : header_keywords) names.emplace_back(keyword.name);
  const auto fields = reader.fields();
  const auto numbers = std::ranges::find_if_not(fields, starts_like_a_number) - fields.begin();
  const std::string& name = nearest_name(reader.words(static_cast<std::size_t>(numbers)), names);
  const std::size_t values = std::ranges::find(header_keywords, name, &Keyword::name)->values;
  reader.fail(
      fmt::format("{} is not a header line of a LAMMPS data file; the nearest is {} number{} and then {}",
                  quote(reader.words()), values, values == 1 ? "" : "s", quote(name)));
}

std::uint64_t read_count(const LineReader& reader, std::string_view name) {
  const std::int64_t count = reader.integer(0, fmt::format("the count of {}", name));
  if (count < 0) reader.fail(fmt::format("the count of {} is negative", name));
  return static_cast<std::uint64_t>(count);
}

std::uint64_t read_used_count(const LineReader& reader, const Keyword& keyword, std::uint64_t limit) {
  const std::uint64_t count = read_count(reader, keyword.name);
  if (count == 0 && keyword.index == 0) reader.fail(fmt::format("the file has no {}", keyword.name));
  if (count > limit)
    reader.fail(fmt::format("{} {} are too many; the limit is {}", count, keyword.name, limit));
  return count;
}

Vector read_vector(const LineReader& reader) {
  return {reader.number(0, "x"), reader.number(1, "y"), reader.number(2, "z")};
}

void read_bounds(const LineReader& reader, std::size_t axis, Box& box) {
  const char axis_name = "xyz"[axis];
  const double low = reader.number(0, fmt::format("{}lo", axis_name));
  const double length = reader.number(1, fmt::format("{}hi", axis_name)) - low;
  if (length <= 0 || !std::isfinite(length)) {
    reader.fail(fmt::format("{0}hi - {0}lo must be positive and finite, not {1}", axis_name, length));
  }
  box.origin.at(axis) = low;
  box.edges.at(axis).at(axis) = length;
}

void read_line(const LineReader& reader, const Keyword& keyword, LammpsHeader& header) {
  switch (keyword.meaning) {
    case Meaning::count:
      header.counts[keyword.index] =
          read_used_count(reader, keyword, keyword.index == 0 ? max_particles : max_groups);
      break;
    case Meaning::type_count:
      header.type_counts[keyword.index] = read_used_count(reader, keyword, max_types_in_file);
      break;
    case Meaning::bounds:
      read_bounds(reader, keyword.index, header.box);
      break;
    case Meaning::edge:
      header.box.edges[keyword.index] = read_vector(reader);
      break;
    case Meaning::origin:
      header.box.origin = read_vector(reader);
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
      if (read_count(reader, keyword.name) > 0)
        reader.fail(fmt::format("{} are not supported", keyword.name));
      break;
  }
}

/// LAMMPS's write_data puts "units = real" in the title, and its potential files have "UNITS: real".
std::string units_in_title(std::string_view title) {
  constexpr std::array<std::string_view, 8> unit_styles = {"lj",  "real",     "metal", "si",
                                                           "cgs", "electron", "micro", "nano"};
  const std::string text = lower_case(title);
  constexpr std::string_view key = "units";
  for (std::size_t at = text.find(key); at != std::string::npos; at = text.find(key, at + 1)) {
    const std::size_t sign = text.find_first_not_of(" \t", at + key.size());
    if (sign == std::string::npos) continue;
    const std::size_t first = std::min(text.find_first_not_of(" \t\"'=:", sign), text.size());
    std::string word = text.substr(first, text.find_first_of(" \t\"',.;)", first) - first);
    if (std::ranges::count(unit_styles, word) > 0) return word;
  }
  return {};
}

void read_own_title(const LineReader& reader, Box& box) {
  const auto words = reader.fields();
  if (reader.words().find("dimension 2") != std::string::npos) box.dimensions = 2;
  const auto boundary = std::ranges::find(words, "boundary");
  if (words.end() - boundary < 4) return;
  for (std::size_t k = 0; k < 3; ++k) box.periodic[k] = boundary[static_cast<std::ptrdiff_t>(k + 1)] == "p";
}

}  // namespace

bool starts_like_a_number(std::string_view field) { return field.find_first_of("0123456789+-.") == 0; }

bool at_section_heading(const LineReader& reader) {
  return !reader.at_end() && std::ranges::none_of(reader.fields(), starts_like_a_number);
}

bool next_row_of_section(LineReader& reader) { return reader.next_row() && !at_section_heading(reader); }

void skip_captions(LineReader& reader) {
  if (std::ranges::none_of(split(reader.peek_line(), " \t"), starts_like_a_number)) reader.next_line();
}

LammpsHeader read_lammps_header(LineReader& reader) {
  if (!reader.next_line()) reader.fail_at(1, "the file is empty");
  LammpsHeader header{.units = units_in_title(reader.line())};
  if (reader.words().starts_with(own_lammps_title)) read_own_title(reader, header.box);
  std::set<std::string_view> seen;
  while (reader.next_row() && !at_section_heading(reader)) {
    const Keyword& keyword = find_keyword(reader);
    if (!seen.insert(keyword.name).second)
      reader.fail(fmt::format("the header gives {} twice", quote(keyword.name)));
    read_line(reader, keyword, header);
  }

  const auto is_seen = [&](std::string_view name) { return seen.contains(name); };
  const bool is_general = std::ranges::any_of(std::array{"avec", "bvec", "cvec", "abc origin"}, is_seen);
  if (is_general && std::ranges::any_of(std::array{"xlo xhi", "ylo yhi", "zlo zhi", "xy xz yz"}, is_seen))
    reader.fail("the header that ends here gives the box both by bounds (xlo xhi) and by edges (avec)");
  // LAMMPS would take a length of 1 for a missing edge, which is never what a periodic system means.
  for (const char* const name :
       {"atoms", "atom types", is_general ? "avec" : "xlo xhi", is_general ? "bvec" : "ylo yhi"}) {
    if (is_seen(name)) continue;
    reader.fail(fmt::format(
        "the header ends here with no {} line (line 1 of a LAMMPS data file is a title, and is skipped)",
        quote(name)));
  }
  header.has_depth = is_seen("zlo zhi") || is_seen("cvec");
  if (is_seen("cvec") && !is_seen("abc origin")) header.box.origin = {};
  if (!(header.box.volume() > 0)) reader.fail("the edges in the header that ends here enclose no volume");
  return header;
}

}  // namespace forcelink
