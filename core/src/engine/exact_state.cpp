#include "engine/exact_state.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "system/box.hpp"
#include "text/packing.hpp"

namespace forcelink {
namespace {

/// Checkpoints hold these bytes, so a change to them needs a new version, and a reader for the old.
constexpr std::uint64_t state_version = 2;
static_assert(sizeof(ExactParticle) == 72 && sizeof(Contacts::Key) == 12, "they are stored whole");

/// The regions of the partition follow these, to the end.
void list_fields(auto& state, auto& archive, std::uint64_t version) {
  auto& integrator = state.state;
  auto& fire = integrator.fire;
  auto& [each, moving, contacts] = state.particles;
  archive(state.terms.integrator, state.terms.dt, state.terms.longest_cutoff);
  archive(state.start_step, state.start_time);
  archive(state.box.origin, state.box.edges, state.room, state.half_skin);
  archive(integrator.stretch.diagonal, integrator.box.strain_rate.diagonal, integrator.nvt.shrinking.diagonal,
          integrator.nvt.scale);
  archive(fire.pace, fire.mixing, fire.keep, fire.steer, fire.steps_downhill, fire.converged);
  archive(each, moving, contacts.history_size, contacts.keys, contacts.histories);
  archive(state.partition.domains, state.partition.tolerated);
  if (version == 1) return;
  archive(integrator.nvt.spin_scale, integrator.nvt.drift, state.neighbor_distance, state.noise_stream,
          state.contact_labels, state.regions, state.force_samples);
  archive(state.lineage.tags, state.lineage.next_tag, state.lineage.last_id, state.lineage.origin,
          state.identity);
  archive(state.on_host.positions, state.on_host.velocities, state.on_host.attributes, state.cutoffs);
  archive(integrator.box.late_strain, integrator.stretch.shear, integrator.box.strain_rate.off_diagonal,
          integrator.nvt.shrinking.shear, state.lineage.first_basis, state.counters);
}

bool has_particles(const ExactParticles& particles, std::size_t count) {
  const Contacts& contacts = particles.contacts;
  return particles.each.size() == count && contacts.history_size <= max_listed_inputs &&
         contacts.histories.size() == contacts.keys.size() * contacts.history_size &&
         std::ranges::all_of(contacts.keys, [&](const Contacts::Key& key) { return key.ordinal < count; }) &&
         std::ranges::all_of(particles.moving,
                             [&](const auto& column) { return column.second.size() == count; });
}

bool has_tags(const Lineage& lineage, const System& system) {
  if (lineage.origin == 0) return true;
  const std::vector<std::uint32_t>& tags = lineage.tags;
  if (lineage.last_id < system.ids.back()) return false;
  if (tags.empty()) return lineage.next_tag == system.ids.size();
  return tags.size() == system.ids.size() && tags.back() < lineage.next_tag &&
         std::ranges::adjacent_find(tags, std::greater_equal()) == tags.end();
}

bool has_box(const ExactState& state, const Box& box) {
  const Box own = stretched(state.box, state.state.stretch);
  bool fits = state.state.stretch.is_within(0.5, 2);
  for (std::size_t k = 0; k < static_cast<std::size_t>(box.dimensions); ++k) {
    const double length = edge_length(box, k);
    const auto is_near = [&](double a, double b) { return std::abs(a - b) <= 1e-9 * (length + std::abs(b)); };
    fits = fits && is_near(own.origin[k], box.origin[k]) &&
           std::ranges::equal(own.edges[k], box.edges[k], is_near);
  }
  for (std::size_t k = 0; k < 3; ++k)
    fits =
        fits && (box.periodic[k] ? state.room[k] == 1 : state.room[k] >= 1 && std::isfinite(state.room[k]));
  return fits;
}

}  // namespace

std::string encode(const ExactState& state) {
  Packer packer;
  packer(state_version);
  list_fields(state, packer, state_version);
  for (const Region& region : state.partition.regions) packer(region.start, region.length);
  return std::move(packer.bytes);
}

ExactState decode(std::string_view bytes) {
  Unpacker unpack(bytes);
  std::uint64_t version = 0;
  unpack(version);
  if (version == 0 || version > state_version) {
    throw InputError(
        fmt::format("the engine's state in the snapshot is of version {}; this forcelink reads up to {}",
                    version, state_version));
  }
  ExactState state;
  list_fields(state, unpack, version);
  if (version == 1) state.state.nvt.spin_scale = state.state.nvt.scale;
  while (!unpack.at_end()) {
    Region& region = state.partition.regions.emplace_back();
    unpack(region.start, region.length);
  }
  return state;
}

void check_state(const ExactState& state, const System& system) {
  const std::size_t count = system.ids.size();
  if (!has_particles(state.particles, count) || !has_tags(state.lineage, system) ||
      std::ranges::any_of(state.regions, [&](const auto& set) { return set.second.size() != count; }))
    throw InputError("the engine's state in the snapshot is not for this number of particles");
  if (!has_box(state, system.box)) throw InputError("the engine's state in the snapshot is not for its box");
}

}  // namespace forcelink
