#pragma once

#include <memory>
#include <string>

#include <forcelink/simulation.hpp>

#include "text/names.hpp"
#include "model/sets.hpp"
#include "plugins/force.hpp"

namespace forcelink {

/// One entry of a config's "interactions".
struct Interaction {
  std::shared_ptr<const Force> force;
  std::shared_ptr<const ParticleSet> first, second;  ///< the same set twice, for a field
  Parameters params;
  double cutoff = 0;  ///< 0 for a field
  Shift shift = Shift::no;

  /// As in: "lj" between "1" and "all".
  [[nodiscard]] std::string description() const {
    if (!force->is_pair()) return quote(force->name()) + " on " + quote(first->name);
    return quote(force->name()) + " between " + quote(first->name) + " and " + quote(second->name);
  }
};

}  // namespace forcelink
