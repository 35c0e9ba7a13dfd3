#pragma once

#include <memory>
#include <string>

#include <forcelink/simulation.hpp>

#include "model/sets.hpp"
#include "plugins/force.hpp"
#include "text/names.hpp"

namespace forcelink {

/// One entry of a config's "interactions".
struct Interaction {
  std::shared_ptr<const ParticleSet> first, second;  ///< the same set twice, for a field
  double cutoff = 0;                                 ///< 0 for a field
  Shift shift = Shift::no;

  ForceChoice choice;
  Parameters params;
  std::shared_ptr<const Force> force;
  std::shared_ptr<const Law> law;  ///< at the run's precision and time step

  /// As in: "lj" between "1" and "all".
  [[nodiscard]] std::string description() const {
    if (!force->is_pair()) return force->title() + " on " + quote(first->name);
    return force->title() + " between " + quote(first->name) + " and " + quote(second->name);
  }

  /// The same with a law for another precision or time step.
  [[nodiscard]] Interaction prepared(Precision precision, double dt) const {
    Interaction result = *this;
    result.law = std::make_shared<Law>(force->prepare(params, cutoff, dt, precision));
    return result;
  }
};

}  // namespace forcelink
