// Writes a potential as bytecode.
#pragma once

#include <string>
#include <vector>

#include "formula/potential.hpp"
#include "physics/bytecode.hpp"

namespace forcelink::formula {

/// Throws an ArgumentError for `argument` if it takes too many instructions or registers.
std::vector<bytecode::Instruction> assemble(const Potential& potential, bool with_energy,
                                            const std::string& argument);

}  // namespace forcelink::formula
