#pragma once

#include <forcelink/units.hpp>

namespace forcelink::report {

struct UnitNames {
  const char *system, *length, *time, *energy, *temperature, *pressure;
};

/// In two dimensions, a pressure is an energy per area.
constexpr UnitNames names_of(Units units, int dimensions) {
  const bool flat = dimensions == 2;
  switch (units) {
    case Units::real:
      return {"real", "Å", "fs", "kcal/mol", "K", flat ? "atm Å" : "atm"};
    case Units::metal:
      return {"metal", "Å", "ps", "eV", "K", flat ? "bar Å" : "bar"};
    case Units::si:
      return {"si", "m", "s", "J", "K", flat ? "N/m" : "Pa"};
    default:
      return {"lj", "σ", "τ", "ε", "ε/k", flat ? "ε/σ²" : "ε/σ³"};
  }
}

}  // namespace forcelink::report
