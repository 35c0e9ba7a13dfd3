#include "inspect/fragment.hpp"

#include <algorithm>

#include "system/attributes.hpp"
#include "system/box.hpp"
#include "system/checked_system.hpp"

namespace forcelink {
namespace {

constexpr std::size_t neighbors_for_a_sum = 12;

Triple<double> offset(const System& system, std::size_t from, std::size_t to) {
  return as_triple(nearest_image(
      system.box, as_vector(as_triple(system.positions[to]) - as_triple(system.positions[from]))));
}

bool is_in(const SetPointer& set, std::size_t i) { return !set || set->members[i]; }

/// Nearest first. `bond_type` gets the type of a bond.
std::vector<std::size_t> partners(std::size_t i, const System& system, const Interaction& interaction,
                                  std::uint32_t& bond_type) {
  std::vector<std::size_t> found;
  for (std::size_t k = 0; interaction.scope == Scope::bond && k < system.bonds.members.size(); ++k) {
    const auto [a, b] = system.bonds.members[k];
    bond_type = system.bonds.types[k];
    if ((a == i || b == i) && std::ranges::count(interaction.group_types, bond_type) > 0)
      return {a == i ? b : a};
  }
  if (interaction.scope != Scope::pair) return found;
  const Interaction::Part& part = interaction.parts[0];
  const bool has_sum = interaction.force->is_many_body();
  std::vector<std::pair<double, std::size_t>> by_distance;
  for (std::size_t j = 0; j < system.ids.size(); ++j) {
    const bool types_fit = (is_in(part.first_type, i) && is_in(part.second_type, j)) ||
                           (is_in(part.first_type, j) && is_in(part.second_type, i));
    if (j != i && is_in(interaction.second, j) && types_fit)
      by_distance.emplace_back(norm(offset(system, i, j)), j);
  }
  const std::size_t count = std::min(by_distance.size(), has_sum ? neighbors_for_a_sum : 1);
  std::partial_sort(by_distance.begin(), by_distance.begin() + std::ptrdiff_t(count), by_distance.end());
  for (std::size_t k = 0; k < count; ++k) found.push_back(by_distance[k].second);
  return found;
}

template <class T> std::vector<T> pick(const std::vector<T>& values, const std::vector<std::size_t>& chosen) {
  std::vector<T> picked;
  picked.reserve(chosen.size());
  for (const std::size_t i : chosen) picked.push_back(values[i]);
  return picked;
}

}  // namespace

std::optional<Fragment> Fragment::around(std::size_t centre, const Model& model, std::size_t interaction,
                                         std::size_t part) {
  const System& whole = *model.system;
  const Interaction subject = model.interactions[interaction].only(part);
  std::uint32_t bond_type = 0;
  std::vector<std::size_t> chosen = partners(centre, whole, subject, bond_type);
  if (!is_in(subject.first, centre) ||
      (chosen.empty() && (subject.scope == Scope::pair || subject.is_bonded())))
    return {};
  chosen.insert(chosen.begin(), centre);

  Fragment fragment;
  fragment.interaction_ = interaction;
  System& system = fragment.system_;
  system = {.box = whole.box,
            .velocities = pick(whole.velocities, chosen),
            .ids = pick(whole.ids, chosen),
            .masses = pick(whole.masses, chosen),
            .charges = pick(whole.charges, chosen),
            .types = pick(whole.types, chosen),
            .type_names = whole.type_names,
            .molecules = pick(whole.molecules, chosen),
            .units = whole.units,
            .elements = whole.elements};
  system.box.periodic = {false, false, false};
  for (const std::size_t i : chosen)
    system.positions.push_back(as_vector(as_triple(whole.positions[centre]) + offset(whole, centre, i)));
  if (const Surface& wall = subject.surface;
      wall.shape == Surface::Shape::round) {  // a round wall acts on the nearest image
    const Triple<double> from_point = as_triple(system.positions[0]) - wall.point;
    const Triple<double> along = wall.axis * dot(from_point, wall.axis);
    system.positions[0] =
        as_vector(wall.point + along + as_triple(nearest_image(whole.box, as_vector(from_point - along))));
  }
  for (const auto& [name, values] : whole.attributes) system.attributes[name] = pick(values, chosen);
  system.images.resize(chosen.size());
  if (subject.is_bonded()) system.bonds = {{{0, 1}}, {bond_type}, whole.bonds.type_names};

  fragment.model_ = {.interactions = model.interactions, .seed = model.seed, .clock = model.clock};
  const auto narrow = [&](SetPointer& set) {
    if (set) set = std::make_shared<ParticleSet>(ParticleSet{set->name, pick(set->members, chosen)});
  };
  for (std::size_t k = 0; k < model.interactions.size(); ++k) {
    Interaction& other = fragment.model_.interactions[k];
    if (other.force != subject.force || !subject.force->is_many_body()) other.parts.clear();
    if (k == interaction) other = subject;
    if (other.is_long_range()) other.ending = Shift::no;  // a fragment has no images
    narrow(other.first);
    narrow(other.second);
    for (Interaction::Part& its : other.parts) {
      narrow(its.first_type);
      narrow(its.second_type);
    }
  }
  return fragment;
}

Fragment::Values Fragment::evaluate(Device& device, Precision precision, bool at_rest,
                                    std::uint64_t steps) const {
  Model model = model_;
  model.system = std::make_shared<System>(system_);
  model.precision = precision;
  for (Interaction& interaction : model.interactions)
    interaction = interaction.prepared(precision, model.clock.dt, model.clock.step);
  model.integrator = at_rest ? Integrator(Fire{.dt = model.clock.dt}) : Nve{model.clock.dt};
  model.clock.method = method_of(model.integrator);

  Engine engine(model, device);
  engine.advance(model.clock.dt > 0 ? steps : 0);
  const Measurement found = engine.measure({.readings = true});
  Values values{.energy = found.tally.potential_energy};
  for (const Reading& reading : found.readings.get()) {
    values.positions.push_back(reading.position);
    values.forces.push_back(reading.force);
  }
  for (const Vector& torque : engine.read_columns().torques) values.torques.push_back(as_triple(torque));
  return values;
}

double Fragment::gap() const {
  const Interaction& subject = model_.interactions[interaction_];
  if (subject.scope == Scope::wall) return subject.surface.smooth_touch(as_triple(system_.positions[0])).gap;
  return system_.ids.size() > 1 ? norm(offset(system_, 0, 1)) : 0;
}

double Fragment::cutoff() const {
  const Interaction& subject = model_.interactions[interaction_];
  const Cutoff& cutoff = subject.parts[0].cutoff;
  if (cutoff.attribute.empty()) return cutoff.distance.value_or(INFINITY);
  const std::vector<double> sizes = values_of(system_, cutoff.attribute);
  return sizes.empty() ? cutoff.distance.value_or(0)
                       : cutoff.times * (sizes[0] + (sizes.size() > 1 ? sizes[1] : 0)) / 2;
}

Fragment Fragment::with_gap(double gap) const {
  const Interaction& subject = model_.interactions[interaction_];
  if (subject.scope == Scope::wall) {
    const auto [distance, normal] = subject.surface.smooth_touch(as_triple(system_.positions[0]));
    return moved(0, normal * (gap - distance));
  }
  Fragment result = *this;
  for (std::size_t i = 1; i < system_.ids.size(); ++i)
    result.system_.positions[i] =
        as_vector(as_triple(system_.positions[0]) + offset(system_, 0, i) * (gap / this->gap()));
  return result;
}

Fragment Fragment::shaken(std::mt19937_64& bits) const {
  const bool flat = system_.box.dimensions == 2;
  const auto random = [&] { return static_cast<double>(bits() >> 11) * 0x1p-52 - 1; };
  const auto in_plane = [&] { return Triple<double>{random(), random(), flat ? 0 : random()}; };
  const auto about_axis = [&] { return Triple<double>{flat ? 0 : random(), flat ? 0 : random(), random()}; };
  const double length = std::min(gap(), cutoff());
  const double speed = model_.clock.dt > 0 ? 1e-4 * length / model_.clock.dt : 0;
  Fragment result = *this;
  for (std::size_t i = 0; i < system_.ids.size(); ++i) {
    if (i > 0) result = result.moved(i, in_plane() * (0.03 * gap()));
    Vector& velocity = result.system_.velocities[i];
    velocity = as_vector(as_triple(velocity) + in_plane() * speed);
    if (!needs_rotation(*model_.interactions[interaction_].force)) continue;
    result = result.turned(i, about_axis() * 3);
    const Vector spin = as_vector(about_axis() * (length > 0 ? speed / length : 1));
    for (std::size_t k = 0; k < 3; ++k)
      result.system_.attributes.try_emplace(spin_names.at(k), system_.ids.size()).first->second[i] =
          spin.at(k);
  }
  return result;
}

Fragment Fragment::turned_over() const {
  const Triple<double> signs =
      system_.box.dimensions == 2 ? Triple<double>{-1, -1, 1} : Triple<double>{1, -1, -1};
  Fragment result = *this;
  for (std::size_t i = 1; i < system_.ids.size(); ++i)
    result.system_.positions[i] = as_vector(as_triple(system_.positions[0]) + offset(system_, 0, i) * signs);
  return result;
}

Fragment Fragment::moved(std::size_t i, const Triple<double>& by) const {
  Fragment result = *this;
  result.system_.positions[i] = as_vector(as_triple(system_.positions[i]) + by);
  return result;
}

Fragment Fragment::turned(std::size_t i, const Triple<double>& angle) const {
  Fragment result = *this;
  std::array<double*, 4> q{};
  for (std::size_t k = 0; k < 4; ++k) {
    const char* name = orientation_names.at(k);
    q.at(k) = &result.system_.attributes.try_emplace(name, values_of(system_, name)).first->second[i];
  }
  const double w = std::cos(norm(angle) / 2);
  const Triple<double> v = angle * (std::sin(norm(angle) / 2) / norm(angle));
  const Triple<double> old{*q[1], *q[2], *q[3]};
  const Triple<double> turned = old * w + v * *q[0] + cross(v, old);
  *q[0] = w * *q[0] - dot(v, old);
  *q[1] = turned.x;
  *q[2] = turned.y;
  *q[3] = turned.z;
  return result;
}

}  // namespace forcelink
