// Replaces the edges of a very tilted box by shorter ones, which repeat the same lattice.
#pragma once

#include <optional>
#include <string>

#include <forcelink/system.hpp>

#include "physics/portable.hpp"

namespace forcelink {

struct ReducedBox {
  Box box;
  Matrix<double> to_new;  ///< whole numbers: from fractions of the old edges to those of the new

  /// Unwrapped positions stay as they are. So does the centre of the box, from which GSD files count.
  [[nodiscard]] System of(System system) const;
};

/// Empty unless a periodic edge leans by well over half of another. A box whose first edge is along x and
/// whose second is in the xy plane keeps that form and its three lengths. Any other is left alone if it
/// `must_keep_lengths`.
std::optional<ReducedBox> reduction_of(const Box& box, bool must_keep_lengths);

/// Whether an edge leans by about one and a half of another, or more.
bool leans_far(const Box& box);

/// Why a particle would meet too many images within this cutoff, if it would.
std::optional<std::string> fault_of_images(const Box& given, double cutoff, double particle_count);

}  // namespace forcelink
