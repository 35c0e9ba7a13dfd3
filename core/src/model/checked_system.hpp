// Where a caller's particles enter the engine.
#pragma once

#include <forcelink/options.hpp>
#include <forcelink/system.hpp>

namespace forcelink {

/// The system with its defaults filled in and its positions wrapped. Throws an InputError if it holds
/// nonsense, or numbers that this precision cannot hold.
System checked_system(System system, Precision precision);

/// Whether `value` is zero or keeps all its digits at this precision.
bool fits(double value, Precision precision);

/// What a message says of a number that does not fit.
inline constexpr const char* beyond_precision =
    "is out of range at this precision: use other units, or double precision";

}  // namespace forcelink
