#include "storage/exact_particles.hpp"

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "physics/edits.hpp"
#include "system/attributes.hpp"

namespace forcelink {
namespace {

template <class Real>
HostParticles<Real> pack_as(const ExactParticles& exact, const Model& model, const ForcePlan& plan,
                            const Geometry& geometry, ContactCapacity& capacity) {
  const System& system = *model.system;
  const std::size_t count = exact.each.size();
  const std::size_t first = system.ids.size() - count;
  HostParticles<Real> packed;
  packed.reshape(count, HostParticles<Real>{.zoom = geometry.zoom,
                                            .layout = plan.columns.layout,
                                            .is_distributed = model.share.are_several()});

  const auto fill = [&](std::vector<Real>& columns, const std::vector<std::string>& names) {
    for (std::size_t k = 0; k < names.size(); ++k) {
      std::vector<double> values = column_values(names[k], model, plan);
      const auto stored = exact.moving.find(names[k]);
      if (stored != exact.moving.end() && std::ranges::count(plan.columns.moving, names[k]) > 0)
        std::ranges::copy(stored->second, values.data() + first);
      std::ranges::transform(std::span(values).subspan(first), &columns[k * count],
                             [](double value) { return Real(value); });
    }
  };
  fill(packed.moving_columns, plan.columns.moving);
  fill(packed.label_columns, plan.columns.labels);

  capacity.pack(plan, first, exact.contacts, packed.contact_starts, packed.contacts);
  if (packed.is_distributed) packed.contact_row = packed.contacts.size() / count;

  const Frame<Real> frame = packed.view().frame;
  for (std::uint32_t k = 0; k < count; ++k) {
    const auto& [position, velocity, reference, image] = exact.each[k];
    const std::size_t i = first + k;
    const std::uint32_t particle_class = plan.class_of(i);
    frame.set_position(k, position, particle_class);
    packed.motions[k] = {plan.roles[particle_class] == Role::frozen ? Triple<Real>{} : velocity.as<Real>(),
                         static_cast<Real>(system.masses[i])};
    packed.ordinals[k] = model.share.first_ordinal() + static_cast<std::uint32_t>(i);
    packed.tags[k] = model.lineage.tag_of(packed.ordinals[k]);
    packed.charges[k] = static_cast<Real>(system.charges[i]);
    packed.references[k] = {reference.x, reference.y, reference.z, particle_class};
    packed.images[k] = image;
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

std::vector<double> column_values(const std::string& name, const Model& model, const ForcePlan& plan) {
  std::vector<double> values = values_of(*model.system, name);
  values.resize(model.system->ids.size());  // a force may write one that the particles lack
  for (std::size_t i = 0; name == inverse_mass_name && i < values.size(); ++i) {
    if (plan.is_immovable(plan.class_of(i))) values[i] = 0;
  }
  return values;
}

void ExactParticle::renew_reference() {
  const ReferencePosition now = reference_of(position, 0);
  image += crossings({reference.x, reference.y, reference.z, 0}, now);
  reference = without_class(now);
}

void ExactParticles::change_edges(const Matrix<double>& to_new) {
  for (ExactParticle& particle : each) {
    particle.renew_reference();
    forcelink::change_edges(to_new, particle.position, particle.image);
    particle.reference = without_class(reference_of(particle.position, 0));
  }
  for (Contacts::Key& key : contacts.keys) {
    if (key.partner == the_wall || key.image == 0) continue;
    const Triple<double> edges = to_new.times(ContactImage::edges_of(key.image).as<double>());
    const std::uint32_t code =
        ContactImage::code_of(Triple<double>{rint(edges.x), rint(edges.y), rint(edges.z)}.as<std::int32_t>());
    key = Contacts::Key::of(key.ordinal, key.partner, key.interaction, code);
  }
}

std::vector<ExactParticle> exact_particles(const System& slice, const Geometry& geometry, std::size_t first) {
  std::vector<ExactParticle> particles(slice.ids.size() - first);
  for (std::size_t i = first; i < slice.ids.size(); ++i) {
    ExactParticle& particle = particles[i - first];
    particle.image = {slice.images[i][0], slice.images[i][1], slice.images[i][2]};
    const std::optional<Fraction> position = geometry.to_fraction(slice.positions[i], particle.image);
    if (!position)
      throw InputError(fmt::format("particle {}: it is more than 2^30 box lengths away", slice.ids[i]));
    particle.position = *position;
    particle.velocity = as_triple(slice.velocities[i]);
    particle.reference = without_class(reference_of(particle.position, 0));
  }
  return particles;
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
                  const Geometry& geometry, ContactCapacity& capacity) {
  if (model.precision == Precision::mixed) return pack_as<float>(particles, model, plan, geometry, capacity);
  return pack_as<double>(particles, model, plan, geometry, capacity);
}

Attributes stored_attributes(AnyParticles stored, const ColumnPlan& columns) {
  const auto unpack = [&](auto& arrays) {
    const auto particles = arrays.view();
    Attributes found;
    for (const std::string& name : columns.written)
      found[name] = by_slot(particles.labels.columns,
                            std::ranges::find(columns.labels, name) - columns.labels.begin(), particles);
    for (std::size_t k = 0; k < columns.moving.size(); ++k)
      found[columns.moving[k]] = by_slot(particles.frame.columns, k, particles);
    return found;
  };
  return std::visit(unpack, stored);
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
