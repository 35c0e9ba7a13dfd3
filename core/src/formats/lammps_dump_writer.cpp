#include <algorithm>

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "formats/escaped_names.hpp"
#include "formats/lammps_dump.hpp"
#include "formats/restricted_triclinic.hpp"
#include "formats/row_writer.hpp"
#include "system/box.hpp"
#include "system/elements.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

std::string_view column_for(const std::string& attribute) {
  const auto* const alias = std::ranges::find(dump_aliases, attribute, &DumpAlias::attribute);
  if (alias != dump_aliases.end()) return alias->column;
  if (attribute == "radius" || std::ranges::count(standard_dump_columns, attribute) > 0 ||
      std::ranges::count(dump_aliases, attribute, &DumpAlias::column) > 0) {
    throw ArgumentError("file", fmt::format("the attribute {} has the name of a standard column of a LAMMPS "
                                            "dump; rename it, or write .gsd",
                                            quote(attribute)));
  }
  return attribute;
}

/// A tilted box is given by the bounds of its corners, and its tilts.
void write_bounds(RowWriter& out, const Box& box) {
  // In two dimensions, LAMMPS wants z to be periodic.
  const auto boundary = [&](int k) { return box.periodic[k] || k == box.dimensions ? "pp" : "ff"; };
  out.row(is_tilted(box) ? "ITEM: BOX BOUNDS xy xz yz" : "ITEM: BOX BOUNDS", boundary(0), boundary(1),
          boundary(2));
  const Vector tilts{box.edges[1][0], box.edges[2][0], box.edges[2][1]};
  for (std::size_t k = 0; k < 3; ++k) {
    double low = box.origin[k];
    double high = low;
    for (const Vector& edge : box.edges) (edge[k] < 0 ? low : high) += edge[k];
    out.add(low, high);
    if (is_tilted(box)) out.add(tilts[k]);
    out.row();
  }
}

void write_dump(std::ostream& file, const System& system, std::uint64_t step) {
  const RestrictedTriclinic view(system);
  std::vector<std::string_view> further;
  for (const auto& [name, values] : view.attributes()) further.push_back(column_for(name));
  std::vector<std::string> labels;
  bool are_numbers = true;
  bool are_elements = true;
  bool has_elements = true;
  for (std::size_t type = 0; type < system.type_names.size(); ++type) {
    labels.push_back(percent_encoded(system.type_names[type]));
    are_numbers &= labels.back() == std::to_string(type + 1);
    are_elements &= atomic_number(labels.back()) > 0;
    has_elements &= atomic_number(element_or_name(system, type)) > 0;
  }
  // ASE refuses labels that are not numbers, so they are left out where the names follow from the rest.
  const bool has_labels = has_elements ? !are_elements : !are_numbers;
  const bool has_charges = std::ranges::any_of(system.charges, [](double q) { return q != 0; });
  const bool has_molecules = std::ranges::any_of(system.molecules, [](std::int64_t m) { return m != 0; });

  RowWriter out(file);
  out.row("ITEM: TIMESTEP");
  out.row(step);
  out.row("ITEM: NUMBER OF ATOMS");
  out.row(system.ids.size());
  write_bounds(out, view.box());
  out.add("ITEM: ATOMS id type x y z ix iy iz vx vy vz mass");
  if (has_charges) out.add("q");
  if (has_molecules) out.add("mol");
  if (has_elements) out.add("element");
  if (has_labels) out.add("typelabel");
  out.row(further);
  for (std::size_t i = 0; i < system.ids.size(); ++i) {
    const std::uint32_t type = system.types[i];
    out.add(system.ids[i], type + 1, view.position(i), view.image(i), view.velocity(i), system.masses[i]);
    if (has_charges) out.add(system.charges[i]);
    if (has_molecules) out.add(system.molecules[i]);
    if (has_elements) out.add(element_or_name(system, type));
    if (has_labels) out.add(labels[type]);
    for (const auto& [name, values] : view.attributes()) out.add(values[i]);
    out.row();
  }
}

/// Other readers count on a header of nine lines, so it has no items for the time and the units.
class DumpWriter final : public TextFrameWriter {
  bool skip_frame(std::istream& file) const override { return skip_counted_lines(file, 3, 5); }

  void write_frame(std::ostream& file, const System& system, std::uint64_t step,
                   double /*time*/) const override {
    write_dump(file, system, step);
  }
};

}  // namespace

std::unique_ptr<FrameWriter> make_dump_writer() { return std::make_unique<DumpWriter>(); }

}  // namespace forcelink
