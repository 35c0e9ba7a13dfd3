#include "plan/footprint.hpp"

#include <algorithm>
#include <cmath>

#include "physics/tally.hpp"
#include "storage/exact_particles.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

/// One particle's share of a ParticleArrays.
double array_bytes(Precision precision) {
  constexpr std::size_t in_any = sizeof(ReferencePosition) + 2 * sizeof(std::uint32_t);
  if (precision == Precision::full)
    return in_any + sizeof(PackedPosition<double>) + sizeof(Motion<double>) + sizeof(double);
  return in_any + sizeof(PackedPosition<float>) + sizeof(Triple<std::uint32_t>) + sizeof(Motion<float>) +
         sizeof(float);
}

}  // namespace

Footprint Footprint::of_fluid(double particles, double density, int dimensions, double cutoff,
                              std::optional<double> skin) {
  if (!(density > 0 && cutoff > 0 && std::isfinite(cutoff))) return {particles};
  const double range =
      cutoff + std::min(skin.value_or(default_skin(cutoff, std::pow(density, -1.0 / dimensions))),
                        max_skin_in_cutoffs * cutoff);
  return {particles, density * ball_volume(range, dimensions)};
}

Footprint Footprint::of(const ForcePlan& plan, const Geometry& geometry, const Meshes& meshes) {
  Footprint found{geometry.particles_per_domain()};
  for (const MeshPlan& mesh : meshes) found.mesh_points += mesh.shape.points();
  const Box& box = geometry.box;
  // Along an open axis, the box says nothing of the density.
  if (periodic_axes(box.periodic, box.dimensions) < box.dimensions) return found;
  const std::vector<std::size_t>& sizes = plan.classes->sizes;
  for (std::size_t cell = 0; cell < plan.cutoffs.size(); ++cell) {
    if (plan.cutoffs[cell] == 0) continue;
    const double pairs =
        static_cast<double>(sizes[cell / sizes.size()]) * static_cast<double>(sizes[cell % sizes.size()]);
    found.neighbors += pairs / static_cast<double>(plan.particle_count) *
                       ball_volume(plan.cutoffs[cell] + geometry.skin, box.dimensions) / box.volume();
  }
  return found;
}

Footprint Footprint::of_crowd(const ForcePlan& plan, const Model& model) {
  Vector extent{};
  for (std::size_t k = 0; k < 3; ++k) {
    const auto [low, high] =
        std::ranges::minmax(model.system->positions, {}, [&](const Vector& at) { return at[k]; });
    extent[k] = model.share.max(high[k]) - model.share.min(low[k]);
  }
  const auto count = static_cast<double>(plan.particle_count);
  Footprint found{count / model.share.count()};
  for (std::size_t c = 0; c < plan.class_count; ++c) {
    const double cutoff = plan.cutoffs[c * plan.class_count + c];
    if (cutoff == 0) continue;
    // All in a cube whose diagonal is the cutoff are neighbours, and an even spread has the fewest such
    // pairs.
    double cubes = 1;
    for (const double length : extent) cubes *= std::floor(length * std::sqrt(3.0) / cutoff) + 1;
    const auto size = static_cast<double>(plan.classes->sizes[c]);
    found.neighbors += size / count * std::max(size / cubes - 1, 0.0);
  }
  return found;
}

double Footprint::working(Precision precision) const {
  constexpr double images_and_sorting = 28;
  constexpr double padding = 1.1;  // a list is as long as the longest of those beside it
  const double of_meshes = mesh_points * (precision == Precision::mixed ? 20 : 32);
  return of_meshes + particles * (2 * array_bytes(precision) + images_and_sorting + sizeof(Reading) +
                                  padding * neighbors * sizeof(std::uint32_t));
}

double Footprint::staging(Precision precision) const {
  constexpr double in_system = 96;
  return particles * (in_system + sizeof(ExactParticle) + array_bytes(precision));
}

}  // namespace forcelink
