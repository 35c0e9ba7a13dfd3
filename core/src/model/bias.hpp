#pragma once

#include <map>
#include <string>
#include <vector>

#include <forcelink/ramp.hpp>
#include <forcelink/variables.hpp>

#include "model/sets.hpp"

namespace forcelink {

struct NamedVariable {
  std::string name;
  Variable variable;
  std::vector<SetPointer> sets;  ///< those that it names, in order
};

/// An energy formula of variables.
struct Bias {
  std::string energy;
  std::map<std::string, Ramp> params;
};

}  // namespace forcelink
