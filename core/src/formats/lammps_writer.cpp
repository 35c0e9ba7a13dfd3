#include <algorithm>

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "formats/escaped_names.hpp"
#include "formats/group_kinds.hpp"
#include "formats/lammps_atoms.hpp"
#include "formats/lammps_data.hpp"
#include "formats/lammps_header.hpp"
#include "formats/restricted_triclinic.hpp"
#include "formats/row_writer.hpp"
#include "system/attributes.hpp"
#include "system/box.hpp"
#include "system/elements.hpp"
#include "text/names.hpp"
#include "text/units_name.hpp"

namespace forcelink {
namespace {

/// LAMMPS refuses a mass of 0, and its users write this instead.
constexpr double no_mass = 1e-100;

double written_mass(double mass) { return mass == 0 ? no_mass : mass; }

/// The mass of each type. An unused type gets the mass 1, because LAMMPS needs a mass for every type.
std::vector<double> masses_by_type(const System& system) {
  std::vector<double> masses(system.type_names.size(), 0);
  for (std::size_t i = 0; i < system.masses.size(); ++i) {
    double& mass = masses[system.types[i]];
    if (mass != 0 && mass != written_mass(system.masses[i])) {
      throw ArgumentError(
          "file", fmt::format("LAMMPS data has one mass for each type, but type {} has both {} and {}; "
                              "write .gsd or .xyz",
                              quote(system.type_names[system.types[i]]), mass, system.masses[i]));
    }
    mass = written_mass(system.masses[i]);
  }
  std::ranges::replace(masses, 0.0, 1.0);
  return masses;
}

std::string_view least_uncharged_style(const System& system) {
  if (!system.dihedrals.type_names.empty() || !system.impropers.type_names.empty()) return "molecular";
  if (!system.angles.type_names.empty()) return "angle";
  const bool has_molecules = std::ranges::any_of(system.molecules, [](std::int64_t m) { return m != 0; });
  return has_molecules || !system.bonds.type_names.empty() ? "bond" : "atomic";
}

bool has_charges(const System& system) {
  return std::ranges::any_of(system.charges, [](double q) { return q != 0; });
}

class DataWriter {
 public:
  DataWriter(std::ostream& out, const System& system) : out_(out), system_(system), view_(system) {}

  void write() {
    write_title();
    write_counts(0, system_.ids.size(), system_.type_names.size());
    for_each_group_kind(system_, [&](const auto& groups, std::size_t kind) {
      write_counts(kind, groups.members.size(), groups.type_names.size());
    });
    write_box();
    write_labels(0, system_.type_names);
    for_each_group_kind(system_,
                        [&](const auto& groups, std::size_t kind) { write_labels(kind, groups.type_names); });
    if (is_written_as_spheres(system_)) {
      write_spheres();
    } else {
      write_points();
    }
    for_each_group_kind(system_, [&](const auto& groups, std::size_t kind) { write_groups(kind, groups); });
  }

 private:
  /// The id to write for particle `i`. LAMMPS takes only positive ids.
  [[nodiscard]] std::int64_t id(std::size_t i) const {
    return system_.ids.front() > 0 ? system_.ids[i] : static_cast<std::int64_t>(i + 1);
  }

  void start_section(std::string_view heading) {
    out_.row();
    out_.row(heading);
    out_.row();
  }

  void write_title() {
    const Box& box = view_.box();
    // In two dimensions, LAMMPS wants z to be periodic.
    const auto boundary = [&](int k) { return box.periodic[k] || k == box.dimensions ? "p" : "f"; };
    out_.row(own_lammps_title, fmt::format("units = {},", units_name(system_.units)), "dimension",
             box.dimensions, "boundary", boundary(0), boundary(1), boundary(2));
    out_.row();
  }

  void write_counts(std::size_t kind, std::size_t count, std::size_t types) {
    if (types == 0) return;
    out_.row(count, lammps_kinds[kind].plural);
    out_.row(types, lammps_kinds[kind].name, "types");
  }

  void write_box() {
    const Box& box = view_.box();
    constexpr std::array keywords = {"xlo xhi", "ylo yhi", "zlo zhi"};
    out_.row();
    for (std::size_t k = 0; k < 3; ++k) out_.row(box.origin[k], box.origin[k] + box.edges[k][k], keywords[k]);
    if (is_tilted(box)) out_.row(box.edges[1][0], box.edges[2][0], box.edges[2][1], "xy xz yz");
  }

  void write_labels(std::size_t kind, const std::vector<std::string>& names) {
    bool are_numbers = true;
    for (std::size_t type = 0; type < names.size(); ++type)
      are_numbers &= names[type] == std::to_string(type + 1);
    if (are_numbers) return;
    start_section(lammps_kinds[kind].label_section);
    for (std::size_t type = 0; type < names.size(); ++type)
      out_.row(type + 1, percent_encoded(names[type], "0123456789+-.*'"));
  }

  void write_spheres() {
    const Attributes& attributes = view_.attributes();
    const std::vector<double>& diameters = attributes.at(diameter_name);
    start_section("Atoms # sphere");
    for (std::size_t i = 0; i < system_.ids.size(); ++i) {
      out_.row(id(i), system_.types[i] + 1, diameters[i],
               written_mass(system_.masses[i]) / lammps_sphere_volume(diameters[i]), view_.position(i),
               view_.image(i));
    }
    start_section("Velocities");
    const bool has_spin = attributes.contains(spin_names[0]);
    for (std::size_t i = 0; i < system_.ids.size(); ++i) {
      out_.add(id(i), view_.velocity(i));
      for (const char* const name : spin_names) out_.add(has_spin ? attributes.at(name)[i] : 0);
      out_.row();
    }
  }

  void write_points() {
    const std::vector<double> masses = masses_by_type(system_);
    start_section("Masses");
    for (std::size_t type = 0; type < masses.size(); ++type) {
      out_.add(type + 1, masses[type]);
      if (const std::string_view element = element_or_name(system_, type);
          element != system_.type_names[type])
        out_.add("#", element);
      out_.row();
    }
    write_atoms();
    start_section("Velocities");
    for (std::size_t i = 0; i < system_.ids.size(); ++i) out_.row(id(i), view_.velocity(i));
  }

  void write_atoms() {
    std::string_view style = least_uncharged_style(system_);
    const bool has_molecule = style != "atomic";
    const bool has_charge = has_charges(system_);
    if (has_charge) style = has_molecule ? "full" : "charge";
    start_section(fmt::format("Atoms # {}", style));
    for (std::size_t i = 0; i < system_.ids.size(); ++i) {
      out_.add(id(i));
      if (has_molecule) out_.add(system_.molecules[i]);
      out_.add(system_.types[i] + 1);
      if (has_charge) out_.add(system_.charges[i]);
      out_.row(view_.position(i), view_.image(i));
    }
  }

  template <std::size_t size> void write_groups(std::size_t kind, const Groups<size>& groups) {
    if (groups.members.empty()) return;
    start_section(lammps_kinds[kind].section);
    for (std::size_t k = 0; k < groups.members.size(); ++k) {
      out_.add(k + 1, groups.types[k] + 1);
      for (const std::uint32_t member : groups.members[k]) out_.add(id(member));
      out_.row();
    }
  }

  RowWriter out_;
  const System& system_;
  RestrictedTriclinic view_;
};

}  // namespace

bool is_written_as_spheres(const System& system) {
  return system.attributes.contains(diameter_name) && least_uncharged_style(system) == "atomic" &&
         !has_charges(system);
}

void write_lammps_data(std::ostream& out, const System& system) { DataWriter(out, system).write(); }

}  // namespace forcelink
