#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "plugins/instruction_set.hpp"

namespace forcelink::cpu {

std::unique_ptr<Backend> make_backend(Precision precision, int threads, InstructionSet instruction_set);

}  // namespace forcelink::cpu
