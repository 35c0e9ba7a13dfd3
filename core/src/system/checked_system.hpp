// Where a caller's particles enter the engine.
#pragma once

#include <optional>
#include <string>

#include <forcelink/options.hpp>
#include <forcelink/system.hpp>

namespace forcelink {

/// Why coordinates of this precision cannot describe the box, if they cannot.
std::optional<std::string> fault_of_box(const Box& box, Precision precision);

/// The system with its defaults filled in and its positions wrapped. Throws an InputError if it holds
/// nonsense, or numbers that this precision cannot hold.
System checked_system(System system, Precision precision);

/// `later`, checked. Throws an InputError unless it differs from `start` only by what a run changes.
System resumed_from(const System& later, const System& start, Precision precision);

}  // namespace forcelink
