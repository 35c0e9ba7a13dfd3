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

// Its parts, for a complete system that has been given new values.

/// The third edge of a flat box is given a length, so that the rest of the core can treat all boxes alike.
void complete_box(Box& box, Precision precision);
void check_type_names(const std::vector<std::string>& names);
void check_and_wrap_positions(System& system);
void check_velocities(const System& system, Precision precision);
void check_masses(const System& system, Precision precision);
void check_charges(const System& system);
/// By type of `system.constraints`.
std::vector<double> constraint_lengths(const System& system);

}  // namespace forcelink
