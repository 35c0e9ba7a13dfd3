// Cuts what the first rank holds into a slice for each, and puts the slices together again. The other
// ranks give and get no whole. With one rank, the whole is the slice.
#pragma once

#include <vector>

#include "engine/exact_state.hpp"
#include "parallel/communicator.hpp"

namespace forcelink {

/// Every array of the whole must be filled.
System scatter(System whole, const Slicing& share);
ExactState scatter(ExactState whole, const Slicing& share);
std::vector<bool> scatter(std::vector<bool> whole, const Slicing& share);
Contacts scatter(const Contacts& whole, const Slicing& share);

System gather(System slice, const Slicing& share);
Contacts gather(const Contacts& slice, const Slicing& share);
ExactState gather(ExactState slice, const Slicing& share);
std::vector<Vector> gather(std::vector<Vector> slice, const Slicing& share);
std::vector<double> gather(std::vector<double> slice, const Slicing& share);
std::vector<std::int64_t> gather(std::vector<std::int64_t> slice, const Slicing& share);
std::vector<bool> gather(std::vector<bool> slice, const Slicing& share);

}  // namespace forcelink
