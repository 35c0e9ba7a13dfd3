// Visits the pairs of one particle, one at a time.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "cpu/batch.hpp"
#include "cpu/pass_arguments.hpp"
#include "physics/images.hpp"

namespace forcelink::cpu {

/// Calls visit(j, separation, shift), also for some that are past the cutoff. `rows` are the neighbours of
/// the block that particle i is in. Without them every particle is tried.
template <class Real>
void for_each_pair_of(const PassArguments<Real>& pass, std::uint32_t i,
                      std::optional<std::span<const std::uint32_t>> rows, const auto& visit) {
  const Frame<Real>& frame = pass.particles.frame;
  const bool has_images = pass.metric.has_images();
  if (rows && !has_images && !pass.plan.fine_separations) {
    const PackedPosition<Real> own = frame.packed_positions[i];
    for (std::size_t k = i % lanes; k < rows->size() && (*rows)[k] != i; k += lanes)
      visit((*rows)[k], pass.metric.template separation<true>(own, frame.packed_positions[(*rows)[k]]),
            Triple<std::int32_t>{});
    return;
  }

  const Fraction own = frame.position(i);
  const auto meet = [&](std::uint32_t j, bool skips_nearest) {
    if (has_images) {
      for_each_image(pass.metric, own, frame.position(j), skips_nearest,
                     [&](const Triple<Real>& separation, const Triple<std::int32_t>& shift) {
                       visit(j, separation, shift);
                     });
    } else if (!skips_nearest) {
      visit(j, pass.metric.template separation<true>(own, frame.position(j)), Triple<std::int32_t>{});
    }
  };
  const std::uint32_t* const ordinals = pass.particles.labels.ordinals;
  const GroupList& exclusions = pass.plan.exclusions();
  const auto excluded = exclusions.empty() ? std::span<const std::uint32_t>() : exclusions.of(ordinals[i]);
  if (!rows) {
    for (std::uint32_t j = 0; j < pass.count; ++j)
      meet(j, j == i || std::ranges::count(excluded, ordinals[j]) > 0);
    return;
  }
  meet(i, true);
  for (const std::uint32_t ordinal : excluded) {
    if (pass.indices[ordinal] != absent) meet(pass.indices[ordinal], true);
  }
  for (std::size_t k = i % lanes; k < rows->size() && (*rows)[k] != i; k += lanes) meet((*rows)[k], false);
}

}  // namespace forcelink::cpu
