// Checks and reads a matrix that has a number for each pair of types.
#pragma once

#include <string>
#include <vector>

#include <forcelink/forces.hpp>

namespace forcelink {

/// The matrix with only `by_name` filled, so that it keeps its meaning when the system's types change. Throws
/// an ArgumentError for `argument` if it is ragged, asymmetric or not finite.
PerPair named_matrix(const PerPair& matrix, const std::vector<std::string>& type_names,
                     const std::string& argument);

/// Throws an ArgumentError for `argument` if a named matrix has no value for the two types.
void require_entry(const PerPair& matrix, const std::string& a, const std::string& b,
                   const std::vector<std::string>& type_names, const std::string& argument);

/// The value that a named matrix has for two types, which must be there.
const Ramp& entry_of(const PerPair& matrix, const std::string& a, const std::string& b);

}  // namespace forcelink
