#pragma once

#include <memory>

#include "backend/analysis_device.hpp"
#include "backend/backend.hpp"
#include "plugins/instruction_set.hpp"

namespace forcelink::cpu {

std::unique_ptr<Backend> make_backend(Precision precision, int threads, InstructionSet instruction_set);
std::unique_ptr<AnalysisDevice> make_analysis_device(int threads, InstructionSet instruction_set);

}  // namespace forcelink::cpu
