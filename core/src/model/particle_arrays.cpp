#include "model/particle_arrays.hpp"

namespace forcelink {
namespace {

template <class Real>
HostParticles<Real> pack_as(const std::vector<ExactParticle>& particles, const System& system,
                            const ForcePlan& plan, const Geometry& geometry) {
  HostParticles<Real> packed(particles.size(), geometry.zoom);
  const Frame<Real> frame = packed.view().frame;
  for (std::uint32_t i = 0; i < particles.size(); ++i) {
    const auto& [position, velocity, anchor, image] = particles[i];
    const std::uint32_t particle_class = plan.classes[i];
    frame.set_position(i, position, particle_class);
    packed.motions[i] = {plan.roles[particle_class] == Role::frozen ? Triple<Real>{} : velocity.as<Real>(),
                         static_cast<Real>(system.masses[i])};
    packed.ranks[i] = i;
    packed.charges[i] = static_cast<Real>(system.charges[i]);
    packed.anchors[i] = {anchor.x, anchor.y, anchor.z, particle_class};
    packed.images[i] = image;
  }
  return packed;
}

Triple<std::uint32_t> without_class(const Anchor& anchor) { return {anchor.x, anchor.y, anchor.z}; }

}  // namespace

void ExactParticle::renew_anchor() {
  const Anchor now = anchor_of(position, 0);
  image += crossings({anchor.x, anchor.y, anchor.z, 0}, now);
  anchor = without_class(now);
}

std::vector<ExactParticle> exact_particles(const System& system, const Geometry& geometry) {
  std::vector<ExactParticle> particles(system.ids.size());
  for (std::size_t i = 0; i < particles.size(); ++i) {
    ExactParticle& particle = particles[i];
    particle.image = {system.images[i][0], system.images[i][1], system.images[i][2]};
    particle.position = geometry.to_fraction(system.positions[i], particle.image);
    particle.velocity = as_triple(system.velocities[i]);
    particle.anchor = without_class(anchor_of(particle.position, 0));
  }
  return particles;
}

std::vector<ExactParticle> exact_particles(AnyParticles stored) {
  const auto unpack = [](auto& arrays) {
    std::vector<ExactParticle> particles(arrays.ranks.size());
    const auto frame = arrays.view().frame;
    for (std::uint32_t i = 0; i < particles.size(); ++i) {
      const std::uint32_t rank = arrays.ranks[i];
      particles[rank] = {frame.position(i), arrays.motions[i].velocity.template as<double>(),
                         without_class(arrays.anchors[i]), arrays.images[rank]};
    }
    return particles;
  };
  return std::visit(unpack, stored);
}

AnyParticles pack(const std::vector<ExactParticle>& particles, const Model& model, const ForcePlan& plan,
                  const Geometry& geometry) {
  if (model.precision == Precision::mixed) return pack_as<float>(particles, *model.system, plan, geometry);
  return pack_as<double>(particles, *model.system, plan, geometry);
}

}  // namespace forcelink
