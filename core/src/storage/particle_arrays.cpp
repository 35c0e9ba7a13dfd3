#include "storage/particle_arrays.hpp"

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "system/attributes.hpp"

namespace forcelink {
namespace {

template <class Real>
HostParticles<Real> pack_as(const ExactParticles& exact, const Model& model, const ForcePlan& plan,
                            const Geometry& geometry, ContactCapacity& room) {
  const std::vector<ExactParticle>& particles = exact.each;
  const System& system = *model.system;
  HostParticles<Real> packed(particles.size(), geometry.zoom, plan.columns.layout, model.share.are_several());
  const auto fill = [&](std::vector<Real>& columns, const std::vector<std::string>& names) {
    for (std::size_t k = 0; k < names.size(); ++k) {
      const auto found = exact.moving.find(names[k]);
      const bool is_stored =
          found != exact.moving.end() && std::ranges::count(plan.columns.moving, names[k]) > 0;
      std::ranges::transform(is_stored ? found->second : values_of(system, names[k]),
                             &columns[k * particles.size()], [](double value) { return Real(value); });
    }
  };
  fill(packed.moving_columns, plan.columns.moving);
  fill(packed.label_columns, plan.columns.labels);
  const std::vector<std::string>& labels = plan.columns.labels;
  const std::size_t inverse_masses = std::ranges::find(labels, inverse_mass_name) - labels.begin();
  for (std::size_t i = 0; inverse_masses < labels.size() && i < particles.size(); ++i) {
    if (plan.roles[plan.classes[i]] == Role::frozen)
      packed.label_columns[inverse_masses * particles.size() + i] = 0;
  }
  room.pack(exact.contacts, packed.contact_starts, packed.contacts);
  if (packed.is_distributed) packed.contact_row = packed.contacts.size() / particles.size();
  const Frame<Real> frame = packed.view().frame;
  for (std::uint32_t i = 0; i < particles.size(); ++i) {
    const auto& [position, velocity, reference, image] = particles[i];
    const std::uint32_t particle_class = plan.classes[i];
    frame.set_position(i, position, particle_class);
    packed.motions[i] = {plan.roles[particle_class] == Role::frozen ? Triple<Real>{} : velocity.as<Real>(),
                         static_cast<Real>(system.masses[i])};
    packed.ordinals[i] = model.share.first_ordinal() + i;
    packed.charges[i] = static_cast<Real>(system.charges[i]);
    packed.references[i] = {reference.x, reference.y, reference.z, particle_class};
    packed.images[i] = image;
  }
  return packed;
}

template <class Real>
std::vector<double> by_slot(const Columns<Real>& columns, std::size_t column,
                            const Particles<Real>& particles) {
  std::vector<double> values(columns.length);
  for (std::uint32_t i = 0; i < columns.length; ++i)
    values[particles.slot(i)] = columns(std::uint32_t(column), i);
  return values;
}

Triple<std::uint32_t> without_class(const ReferencePosition& reference) {
  return {reference.x, reference.y, reference.z};
}

}  // namespace

template <class Real> HostParticles<Real> resized(HostParticles<Real>& particles, std::size_t count) {
  HostParticles<Real> result(count, particles.zoom, particles.layout, particles.is_distributed);
  result.contact_row = particles.contact_row;
  result.contacts.resize(count * result.contact_row);
  for (std::size_t i = 0; result.contact_row > 0 && i <= count; ++i)
    result.contact_starts.push_back(i * result.contact_row);
  const Record from = particles.whole_record();
  const Record to = result.whole_record();
  std::vector<std::uint32_t> words(from.size());
  for (std::uint32_t i = 0; i < std::min(count, particles.size()); ++i) {
    from.pack(i, words.data());
    to.unpack(i, words.data());
  }
  return result;
}

template HostParticles<float> resized(HostParticles<float>&, std::size_t);
template HostParticles<double> resized(HostParticles<double>&, std::size_t);

void ExactParticle::renew_reference() {
  const ReferencePosition now = reference_of(position, 0);
  image += crossings({reference.x, reference.y, reference.z, 0}, now);
  reference = without_class(now);
}

ExactParticles exact_particles(const Model& model, const Geometry& geometry) {
  const System& system = *model.system;
  std::vector<ExactParticle> particles(system.ids.size());
  for (std::size_t i = 0; i < particles.size(); ++i) {
    ExactParticle& particle = particles[i];
    particle.image = {system.images[i][0], system.images[i][1], system.images[i][2]};
    const std::optional<Fraction> position = geometry.to_fraction(system.positions[i], particle.image);
    if (!position)
      throw InputError(fmt::format("particle {}: it is more than 2^30 box lengths away", system.ids[i]));
    particle.position = *position;
    particle.velocity = as_triple(system.velocities[i]);
    particle.reference = without_class(reference_of(particle.position, 0));
  }
  return {std::move(particles), {}, model.contacts};
}

ExactParticles exact_particles(AnyParticles stored, const ColumnPlan& columns) {
  const auto unpack = [&](auto& arrays) {
    ExactParticles particles{
        std::vector<ExactParticle>(arrays.ordinals.size()),
        {},
        gather_contacts(arrays.contact_starts, arrays.contacts, columns.layout.history_size)};
    const auto view = arrays.view();
    const auto& frame = view.frame;
    for (std::uint32_t i = 0; i < arrays.ordinals.size(); ++i) {
      const std::uint32_t slot = view.slot(i);
      particles.each[slot] = {frame.position(i), arrays.motions[i].velocity.template as<double>(),
                              without_class(arrays.references[i]), arrays.images[slot]};
    }
    for (std::size_t k = 0; k < columns.moving.size(); ++k)
      particles.moving[columns.moving[k]] = by_slot(frame.columns, k, view);
    return particles;
  };
  return std::visit(unpack, stored);
}

AnyParticles pack(const ExactParticles& particles, const Model& model, const ForcePlan& plan,
                  const Geometry& geometry, ContactCapacity& room) {
  if (model.precision == Precision::mixed) return pack_as<float>(particles, model, plan, geometry, room);
  return pack_as<double>(particles, model, plan, geometry, room);
}

MeasuredColumns measured_columns(AnyParticles stored, const ColumnPlan& columns) {
  const auto unpack = [&](auto& arrays) {
    const auto particles = arrays.view();
    const ColumnLayout& layout = columns.layout;
    const auto label = [&](std::size_t column) {
      return by_slot(particles.labels.columns, column, particles);
    };
    MeasuredColumns found;
    for (const std::string& name : columns.written)
      found.attributes[name] = label(std::ranges::find(columns.labels, name) - columns.labels.begin());
    if (!layout.rotates()) return found;
    found.torques.resize(arrays.ordinals.size());
    for (std::size_t axis = 0; axis < 3; ++axis) {
      found.attributes[spin_names.at(axis)] = label(layout.spin_now() + axis);
      const std::vector<double> torques = label(layout.torque_now() + axis);
      for (std::size_t i = 0; i < torques.size(); ++i) found.torques[i][axis] = torques[i];
    }
    for (std::size_t k = layout.orientation(); k < columns.moving.size(); ++k)
      found.attributes[columns.moving[k]] = by_slot(particles.frame.columns, k, particles);
    return found;
  };
  return std::visit(unpack, stored);
}

}  // namespace forcelink
