// Fills a box with copies of molecules.
#include <algorithm>
#include <map>
#include <set>

#include <forcelink/molecules.hpp>

#include "start/arguments.hpp"
#include "start/molecules.hpp"
#include "start/noise_stream.hpp"
#include "start/placement.hpp"
#include "system/arrays.hpp"
#include "system/attributes.hpp"
#include "system/checked_system.hpp"
#include "text/names.hpp"
#include "text/units_name.hpp"

namespace forcelink {
namespace {

/// Returns action(), and names the kind in any error from it.
auto about_kind(std::size_t kind, const auto& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw ArgumentError(fmt::format("molecules[{}]", kind), error.what());
  }
}

/// Whether the positions cannot have been wrapped, as in a file whose box is only a formality.
bool ignores_its_box(const System& given, const System& wrapped) {
  const auto has_flags = [](const System& system) {
    return std::ranges::any_of(system.images, [](const Image& image) { return image != Image{}; });
  };
  return !has_flags(given) && has_flags(wrapped);
}

/// `molecule` is `given`, completed.
std::vector<Triple<double>> offsets_from_centre(const System& given, const System& molecule) {
  std::vector<Triple<double>> offsets;
  Triple<double> moment{};
  double total = 0;
  const bool has_masses = std::ranges::any_of(molecule.masses, has_mass);
  for (std::size_t i = 0; i < given.positions.size(); ++i) {
    offsets.push_back(as_triple(
        molecule.box.unwrapped(given.positions[i], given.images.empty() ? Image{} : given.images[i])));
    const double weight = has_masses ? molecule.masses[i] : 1;
    moment += offsets[i] * weight;
    total += weight;
  }
  if (offsets.size() == 1) return {{}};
  if (!ignores_its_box(given, molecule)) {
    for_each_link(molecule, [&](std::uint32_t i, std::uint32_t j) {
      if (shift_towards(molecule.box, as_vector(offsets[i]), as_vector(offsets[j])) == ImageShift{}) return;
      throw InputError(fmt::format(
          "its particles {} and {} are bonded, and more than half its own box apart. Give it image "
          "flags that make it whole, or if it is whole, a larger box",
          molecule.ids[i], molecule.ids[j]));
    });
  }
  for (Triple<double>& offset : offsets) offset = offset - moment * (1 / total);
  return offsets;
}

System checked_molecule(System molecule, Units units, int dimensions) {
  if (molecule.units != Units::lj && molecule.units != units)
    throw InputError(fmt::format("it is in {} units, and the system in {}", units_name(molecule.units),
                                 units_name(units)));
  molecule.units = units;
  molecule.velocities.clear();
  if (dimensions == 2 && std::ranges::any_of(molecule.positions, [](const Vector& r) { return r[2] != 0; }))
    throw InputError("in two dimensions, its positions must have z = 0");
  if (dimensions == 2) molecule.box.dimensions = 2;
  return checked_system(std::move(molecule), Precision::full);
}

/// Checks the limits on particles and groups.
std::uint64_t count_particles(const std::vector<MoleculeKind>& kinds) {
  const auto total = [&](const auto& size_of, std::uint64_t limit, const char* what) {
    double sum = 0;
    for (const MoleculeKind& kind : kinds) sum += double(kind.count) * double(size_of(kind.molecule));
    if (sum > double(limit))
      throw ArgumentError("molecules", fmt::format("too many {}: the limit is {}", what, limit));
    return std::uint64_t(sum);
  };
  const std::uint64_t particles =
      total([](const System& molecule) { return molecule.positions.size(); }, max_particles, "particles");
  if (particles == 0) throw ArgumentError("molecules", "there must be at least 1");
  for_each_kind_of_group([&](auto groups) {
    total([&](const System& molecule) { return (molecule.*groups).members.size(); }, max_groups,
          "bonded groups of one kind");
  });
  return particles;
}

/// Adds to `known` the names that it lacks, and makes `types` indices into it.
void merge_names(std::vector<std::string>& known, const std::vector<std::string>& names,
                 std::vector<std::uint32_t>& types) {
  std::map<std::string, std::uint32_t> indices;
  for (const std::string& name : known) indices.emplace(name, indices.size());
  for (const std::string& name : names) {
    if (indices.emplace(name, indices.size()).second) known.push_back(name);
  }
  for (std::uint32_t& type : types) type = indices.at(names[type]);
}

/// Files that number their types from 1 are apt to mean different atoms by one name.
void require_same_masses(const System& molecule, std::map<std::string, double>& earlier) {
  std::map<std::string, double> own;
  for (std::size_t i = 0; i < molecule.types.size(); ++i)
    own.emplace(molecule.type_names[molecule.types[i]], molecule.masses[i]);
  for (const auto& [name, mass] : own) {
    const double other = earlier.emplace(name, mass).first->second;
    if (std::abs(mass - other) <= 0.01 * mass || !has_mass(std::max(mass, other))) continue;
    throw InputError(fmt::format(
        "its type {} has the mass {:g}, and in an earlier molecule {:g}. Types are merged by name, "
        "so give different types different names or numbers",
        quote(name), mass, other));
  }
}

/// For each name of a type of group: the types of the particles in such groups.
using GroupMembers = std::map<std::string, std::set<std::multiset<std::string>>>;

/// Likewise, two files that mean one thing by the number of a type of group have some such group in common.
void require_same_groups(const System& molecule, const auto& groups, const char* kind,
                         GroupMembers& earlier) {
  GroupMembers own;
  for (std::size_t k = 0; k < groups.members.size(); ++k) {
    const std::string& name = groups.type_names[groups.types[k]];
    if (name.find_first_not_of("0123456789") != std::string::npos) continue;
    std::multiset<std::string> types;
    for (const std::uint32_t i : groups.members[k]) types.insert(molecule.type_names[molecule.types[i]]);
    own[fmt::format("{} type {}", kind, name)].insert(types);
  }
  for (auto& [name, members] : own) {
    auto& known = earlier[name];
    if (!known.empty() &&
        std::ranges::none_of(members, [&](const auto& types) { return known.contains(types); }))
      throw InputError(fmt::format(
          "its {} joins {}, and in an earlier molecule {}. Types are merged by name, so give them different "
          "numbers, or if they are the same, one label",
          name, fmt::join(*members.begin(), "-"), fmt::join(*known.begin(), "-")));
    known.merge(members);
  }
}

/// Gives the system the molecule's names, and the molecule the system's indices for them.
void merge_types(System& system, System& molecule) {
  merge_names(system.type_names, molecule.type_names, molecule.types);
  if (!system.elements.empty() || !molecule.elements.empty())
    system.elements.resize(system.type_names.size());
  for (std::size_t k = 0; k < molecule.elements.size(); ++k) {
    const auto type =
        std::ranges::find(system.type_names, molecule.type_names[k]) - system.type_names.begin();
    if (system.elements[type].empty()) system.elements[type] = molecule.elements[k];
  }
  for_each_kind_of_group([&](auto groups) {
    merge_names((system.*groups).type_names, (molecule.*groups).type_names, (molecule.*groups).types);
  });
}

/// Numbers the molecule ids from 1, and returns how many there are.
std::int64_t renumber_molecules(System& molecule) {
  std::map<std::int64_t, std::int64_t> numbers;
  for (std::int64_t& id : molecule.molecules) id = numbers.emplace(id, numbers.size() + 1).first->second;
  return std::ssize(numbers);
}

void give_attributes(System& molecule, const Attributes& wanted) {
  for (const auto& [name, unused] : wanted) {
    std::vector<double> values = values_of(molecule, name);
    if (values.empty())
      throw InputError(fmt::format("it needs the attribute {}, which another molecule has", quote(name)));
    molecule.attributes[name] = std::move(values);
  }
}

/// Rotates the orientations and the vectors of the particles from `first` on. Moments of inertia are in a
/// particle's own axes, so they stay.
void rotate_attributes(Attributes& attributes, std::size_t first, const formats::Quaternion& rotation) {
  for (auto& [name, x] : attributes) {
    if (!name.ends_with("_x") || name == inertia_names[0]) continue;
    const std::string stem = name.substr(0, name.size() - 1);
    const auto y = attributes.find(stem + "y"), z = attributes.find(stem + "z");
    if (y == attributes.end() || z == attributes.end()) continue;
    for (std::size_t i = first; i < x.size(); ++i) {
      Triple<double> v{x[i], y->second[i], z->second[i]};
      if (name == orientation_names[1]) {
        double& w = attributes.at(orientation_names[0])[i];
        const formats::Quaternion product = rotation * formats::Quaternion{w, v};
        w = product.w;
        v = product.v;
      } else {
        v = rotation.turn(v);
      }
      x[i] = v.x;
      y->second[i] = v.y;
      z->second[i] = v.z;
    }
  }
}

void add_copy(System& system, const System& molecule, const Shape& shape, const ShapePlacement& placement,
              std::int64_t last_molecule) {
  const auto append = [](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); };
  const auto first = static_cast<std::uint32_t>(system.positions.size());
  for (const Triple<double>& offset : shape.offsets) {
    Vector& position = system.positions.emplace_back(placement.position_of(offset));
    if (!wrap(system.box, position, system.images.emplace_back()))
      throw ArgumentError("molecules", "one spans more than 2^31 box lengths");
  }
  for (const std::int64_t id : molecule.molecules) system.molecules.push_back(last_molecule + id);
  append(system.types, molecule.types);
  append(system.masses, molecule.masses);
  append(system.charges, molecule.charges);
  for (auto& [name, values] : system.attributes) append(values, molecule.attributes.at(name));
  rotate_attributes(system.attributes, first, placement.rotation);
  for_each_kind_of_group([&](auto groups) {
    for (auto members : (molecule.*groups).members) {
      for (std::uint32_t& member : members) member += first;
      (system.*groups).members.push_back(members);
    }
    append((system.*groups).types, (molecule.*groups).types);
  });
}

void require_short_links(const System& molecule, const Shape& shape, const Box& box) {
  for_each_link(molecule, [&](std::uint32_t i, std::uint32_t j) {
    if (const double length = norm(shape.offsets[i] - shape.offsets[j]); 2 * length >= least_width(box))
      throw InputError(fmt::format("bonds of length {:g} need a box more than twice as long, not {:g}",
                                   length, least_width(box)));
  });
}

}  // namespace

System make_molecules(const Molecules& molecules, Units units) {
  const double min_distance =
      molecules.min_distance.value_or(units == Units::lj ? 0.9 : (units == Units::si ? 2e-10 : 2));
  expect_zero_or_more("min_distance", min_distance);
  const std::uint64_t particle_count = count_particles(molecules.kinds);
  const Room room(molecules.space, particle_count, min_distance);

  System system{.box = room.box(), .units = units};
  std::vector<System> kinds;
  std::vector<Shape> shapes;
  std::map<std::string, double> masses;
  GroupMembers members;
  for (const MoleculeKind& kind : molecules.kinds) {
    about_kind(kinds.size(), [&] {
      System& molecule = kinds.emplace_back(checked_molecule(kind.molecule, units, room.box().dimensions));
      shapes.push_back({offsets_from_centre(kind.molecule, molecule), kind.count});
      if (kind.count > 0) require_short_links(molecule, shapes.back(), room.box());
      require_same_masses(molecule, masses);
      require_same_groups(molecule, molecule.bonds, "bond", members);
      require_same_groups(molecule, molecule.angles, "angle", members);
      require_same_groups(molecule, molecule.dihedrals, "dihedral", members);
      require_same_groups(molecule, molecule.impropers, "improper", members);
      for (const auto& [name, values] : molecule.attributes) system.attributes.try_emplace(name);
    });
  }
  for (std::size_t k = 0; k < kinds.size(); ++k) {
    about_kind(k, [&] { give_attributes(kinds[k], system.attributes); });
    merge_types(system, kinds[k]);
  }

  const auto placements = place_shapes(shapes, room, min_distance, molecules.seed);
  system.positions.reserve(particle_count);
  std::int64_t last_molecule = 0;
  for (std::size_t k = 0; k < kinds.size(); ++k) {
    const std::int64_t ids_per_copy = renumber_molecules(kinds[k]);
    for (const ShapePlacement& placement : placements[k]) {
      add_copy(system, kinds[k], shapes[k], placement, last_molecule);
      last_molecule += ids_per_copy;
    }
  }
  return marked_as_generated(std::move(system));
}

}  // namespace forcelink
