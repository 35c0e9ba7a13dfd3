// Writes a law as bytecode.
#pragma once

#include <string>
#include <vector>

#include "formula/law.hpp"
#include "physics/bytecode.hpp"

namespace forcelink::formula {

/// Throws an ArgumentError for `argument` if it takes too many instructions or registers.
std::vector<bytecode::Instruction> assemble(const Law& law, bool with_energy, const std::string& argument);

}  // namespace forcelink::formula
