#include "formats/lammps_coeffs.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "formats/lammps_header.hpp"
#include "formats/lammps_types.hpp"
#include "formats/read_request.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

/// Starts on the heading, and stops on the next one or at the end.
CoeffsSection read_coeffs_section(LineReader& reader, const LammpsTypes& types, std::uint64_t type_count) {
  const std::string heading = reader.words();
  const bool has_pairs = heading == pair_ij_heading;
  CoeffsSection section{std::string(reader.first_comment_word()), reader.line_number(), {}};
  while (next_row_of_section(reader)) {
    if (has_pairs && reader.fields().size() < 2) reader.fail("expected two types and their coefficients");
    const std::uint32_t a = types.read(reader, 0);
    const std::uint32_t b = has_pairs ? types.read(reader, 1) : a;
    const auto fields = reader.fields().subspan(has_pairs ? 2 : 1);
    section.rows.push_back(
        {{std::min(a, b), std::max(a, b)}, {fields.begin(), fields.end()}, reader.line_number()});
  }
  const char* const thing = has_pairs ? "pair of types" : "type";
  std::ranges::stable_sort(section.rows, {}, &CoeffsSection::Row::types);
  if (const auto twice = std::ranges::adjacent_find(section.rows, {}, &CoeffsSection::Row::types);
      twice != section.rows.end())
    reader.fail_at(std::next(twice)->line_number,
                   fmt::format("this {} has coefficients already, on line {}", thing, twice->line_number));
  if (const std::uint64_t count = has_pairs ? type_count * (type_count + 1) / 2 : type_count;
      section.rows.size() != count)
    reader.fail_at(section.line_number, fmt::format("{} needs a row for each {}, which is {}, and has {}",
                                                    heading, thing, count, section.rows.size()));
  return section;
}

}  // namespace

LammpsCoeffs::LammpsCoeffs(std::filesystem::path of_file, Units units) : file(std::move(of_file)) {
  LineReader reader(file);
  const LammpsHeader header = read_lammps_header(reader);
  if (!header.units.empty()) ReadRequest{file, units, {}}.check_units(header.units);
  std::vector<LammpsTypes> types;
  for (std::size_t kind = 0; kind < lammps_kinds.size(); ++kind)
    types.emplace_back(std::string(lammps_kinds[kind].name), header.type_counts[kind]);

  while (!reader.at_end()) {
    const std::string heading = reader.words();
    const std::size_t labelled =
        std::ranges::find(lammps_kinds, heading, &LammpsKind::label_section) - lammps_kinds.begin();
    const std::size_t kind = heading == pair_ij_heading
                                 ? 0
                                 : std::ranges::find(coeffs_headings, heading) - coeffs_headings.begin();
    if (labelled < types.size()) {
      reader.allow_hash_in_words();
      if (header.type_counts[labelled] > 0) skip_captions(reader);
      while (next_row_of_section(reader)) types[labelled].read_label(reader);
    } else if (kind < types.size()) {
      if (sections.contains(heading)) reader.fail(fmt::format("a second {} section", quote(heading)));
      sections[heading] = read_coeffs_section(reader, types[kind], header.type_counts[kind]);
    } else {
      while (next_row_of_section(reader)) continue;
    }
  }
  for (const LammpsTypes& of_kind : types) type_names.push_back(of_kind.names());
}

void LammpsCoeffs::fail_at(std::uint64_t line_number, std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", file.string(), line_number, cause));
}

}  // namespace forcelink
