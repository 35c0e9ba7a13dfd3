#include "formats/xyz_velocities.hpp"

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "formats/xyz.hpp"
#include "system/elements.hpp"
#include "text/names.hpp"
#include "text/units_name.hpp"

namespace forcelink {

Vector read_xyz_vector(const LineReader& reader, const XyzColumns::VectorColumns& columns,
                       std::string_view what) {
  Vector vector{};
  for (std::size_t k = 0; k < 3; ++k) {
    if (const auto column = columns[k]) vector[k] = reader.number(*column, what);
  }
  return vector;
}

XyzVelocities::XyzVelocities(const LineReader& reader, const ReadRequest& request, const XyzColumns& columns,
                             bool has_units)
    : reader_(reader),
      request_(request),
      columns_(columns),
      has_units_(has_units),
      // libAtoms and GPUMD write Å/fs, and what comes from LAMMPS in metal units is in Å/ps.
      velocity_unit_is_known_(request.units != Units::metal || has_units ||
                              columns.has_lammps_velocity_names || !request.options.velocity_unit.empty()) {
  const std::string& unit = request.options.velocity_unit;
  if (unit.empty()) return;
  if (has_units || columns.momentum[0])
    throw ArgumentError("velocity_unit", "the file has momenta or records its units, so the unit is known");
  velocity_factor_ = (request.units == Units::metal ? 1000.0 : 1.0) / (unit == "A/ps" ? 1000 : 1);
}

/// ASE leaves the masses out if they are the atomic weights, and gives its X the mass 1.
double XyzVelocities::mass_in_momentum(std::string_view species) const {
  if (columns_.mass) return reader_.number(*columns_.mass, "the mass");
  const Units units = request_.units;
  const std::optional<double> weight = atomic_weight(species, units);
  if (units == Units::lj && (!weight || has_units_)) return 1;
  if (weight && (shares_ase_lengths(units) || has_units_)) return *weight;
  if (weight) {
    reader_.fail(fmt::format(
        R"(momenta of elements with no masses column are in ASE's units, and the file is read in {}; set )"
        R"("units" to "metal" or "real", or draw new velocities with "temperature")",
        quote(units_name(units))));
  }
  if (species == "X" && shares_ase_lengths(units)) return 1;
  reader_.fail(fmt::format("the species {} is not an element's symbol, so its momenta need a masses column",
                           quote(species)));
}

Vector XyzVelocities::read(std::string_view species) const {
  if (request_.ignores("velocities")) return {};
  Vector velocity = read_xyz_vector(reader_, columns_.velocity, "a velocity");
  if (!columns_.momentum[0]) {
    if (!velocity_unit_is_known_ && velocity != Vector{}) {
      reader_.fail(
          R"(the unit of the velocities is not known: libAtoms and GPUMD write Å/fs, and metal units have )"
          R"(Å/ps. Give "velocity_unit" as "A/fs" or "A/ps", or draw new velocities with "temperature")");
    }
    for (double& component : velocity) component *= velocity_factor_;
    return velocity;
  }
  const Vector momentum = read_xyz_vector(reader_, columns_.momentum, "a momentum");
  if (momentum == Vector{}) return {};
  // Where the two disagree, ASE has changed the momenta and carried the velocities along unread.
  const double factor = mass_in_momentum(species) * ase_momentum_factor(request_.units);
  if (factor == 0) reader_.fail("a particle with no mass cannot have a momentum");
  for (std::size_t k = 0; k < 3; ++k) {
    if (factor * velocity[k] != momentum[k]) velocity[k] = momentum[k] / factor;
  }
  return velocity;
}

}  // namespace forcelink
