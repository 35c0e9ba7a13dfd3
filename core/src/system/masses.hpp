// The masses of particles that were given none.
#pragma once

#include <map>
#include <string>

#include <forcelink/system.hpp>

namespace forcelink {

/// By type name. "all" stands for every type that is not listed.
using MassesByType = std::map<std::string, double>;

/// Does nothing if the system has masses. Otherwise each particle gets the `given` mass of its type, or else
/// 1 in `lj` units and its element's atomic weight in others. Throws an InputError if that leaves one
/// unknown.
void fill_masses(System& system, const MassesByType& given = {});

}  // namespace forcelink
