// Chooses the colour and the size of each particle in a picture.
#pragma once

#include <cstddef>
#include <vector>

#include <forcelink/system.hpp>

#include "report/png.hpp"

namespace forcelink::report {

/// For types, molecules and curves. They repeat after a dozen.
Color nth_color(std::size_t index);

/// Between particles that fill the box evenly.
double mean_spacing(const System& system);

/// The system has particles, at finite positions, and its types are filled in.
struct Appearance {
  explicit Appearance(const System& system);

  struct Type {
    std::size_t count = 0;
    Color color{};
    double radius = 0;
    bool solvent = false;  ///< it would hide the others
  };

  std::vector<Type> types;
  std::vector<double> radii;  ///< by particle, if they have diameters; a type's is then the mean of its own
  double bond_radius = 0;
  /// By particle. Filled only where molecules are all of one type, so that only they can tell anything apart.
  std::vector<Color> molecule_colors;
};

}  // namespace forcelink::report
