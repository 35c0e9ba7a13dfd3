// Collective variables: numbers that depend on the positions of whole sets, and on which a bias can act. A
// centre is that of the mass, of positions that are unwrapped by their images.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <variant>

namespace forcelink {

struct Center {
  std::string set;
  std::size_t axis = 0;
};

/// Between two centres, at the nearest image.
struct Distance {
  std::string from, to;
  std::optional<std::size_t> axis{};  ///< makes it one component, with its sign
};

/// Of a formula of x, y, z and xu, yu, zu, which makes its bias a field; or else of dx, dy, dz, from the
/// set's centre.
struct ParticleSum {
  std::string formula;
  std::string set = "all";
  bool is_mean = false;
};

using Variable = std::variant<Center, Distance, ParticleSum>;

}  // namespace forcelink
