// Chooses the colour and the size of each particle in a picture.
#pragma once

#include <cstddef>
#include <vector>

#include <forcelink/system.hpp>

#include "report/png.hpp"

namespace forcelink::report {

/// The colour of the nth type, molecule or curve. The colours repeat after a dozen.
Color nth_color(std::size_t index);

/// The distance between neighbours if the particles filled the box evenly.
double mean_spacing(const System& system);

/// The system has particles, at finite positions, and its types are filled in.
struct Appearance {
  explicit Appearance(const System& system);

  struct Type {
    std::size_t count = 0;
    Color color{};
    double radius = 0;
    bool solvent = false;  ///< drawn in full, this type would hide the others
  };

  std::vector<Type> types;
  std::vector<double> radii;  ///< by particle, if they have diameters; a type's is then the mean of its own
  double bond_radius = 0;
  /// Each particle's colour by its molecule. Filled only if the molecules are all of one type, since colours
  /// by type would then show nothing.
  std::vector<Color> molecule_colors;
};

}  // namespace forcelink::report
