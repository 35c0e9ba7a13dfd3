#include "simulation/exact_state.hpp"

#include <bit>
#include <cstring>

#include <fmt/format.h>
#include <forcelink/error.hpp>

namespace forcelink {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Checkpoints hold these bytes, so a change to the order below needs a new version, and a reader for the
/// old.
constexpr std::uint64_t version = 1;

void for_each_field(ExactState& state, const auto& visit) {
  const auto each = [&](auto&... fields) { (visit(fields), ...); };
  Bath& bath = state.bath;
  Bath::Descent& descent = bath.descent;
  each(state.terms.integrator, state.terms.dt, state.terms.longest_cutoff, state.start_step,
       state.start_time);
  each(state.box.origin, state.box.edges, state.room, state.leeway);
  each(bath.stretch, bath.strain_rate, bath.velocity_scale, bath.thermostat_scale);
  each(descent.pace, descent.mixing, descent.keep, descent.steer, descent.steps_downhill, descent.converged);
  for (ExactParticle& particle : state.particles)
    each(particle.position, particle.velocity, particle.anchor, particle.image);
}

}  // namespace

std::string encode(ExactState state) {
  std::string bytes;
  bytes.reserve(sizeof state + state.particles.size() * sizeof(ExactParticle));
  const auto write = [&](const auto& field) {
    bytes.append(reinterpret_cast<const char*>(&field), sizeof field);
  };
  write(version);
  for_each_field(state, write);
  return bytes;
}

ExactState decode(std::string_view bytes, std::size_t particle_count) {
  constexpr const char* wrong_size = "the engine's state in the snapshot is not for this number of particles";
  const auto read = [&](auto& field) {
    if (bytes.size() < sizeof field) throw InputError(wrong_size);
    std::memcpy(&field, bytes.data(), sizeof field);
    bytes.remove_prefix(sizeof field);
  };
  std::uint64_t found = 0;
  read(found);
  if (found != version)
    throw InputError(fmt::format(
        "the engine's state in the snapshot is of version {}; this forcelink reads {}", found, version));
  ExactState state{.particles = std::vector<ExactParticle>(particle_count)};
  for_each_field(state, read);
  if (!bytes.empty()) throw InputError(wrong_size);
  return state;
}

}  // namespace forcelink
