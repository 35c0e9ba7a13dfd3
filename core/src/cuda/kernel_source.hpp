#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "model/force_plan.hpp"

namespace forcelink::cuda {

inline constexpr const char* step_kernel = "forcelink_step";
inline constexpr const char* measure_kernel = "forcelink_measure";

/// The kernels of one simulation, and the data that they expect. The text holds the shape of the plan and
/// none of its values, so parameters can change without a new link.
struct KernelSource {
  KernelSource(const ForcePlan& plan, bool tilted, Precision precision, Dispatch of_dispatch);

  Dispatch dispatch;
  std::string text;
  std::vector<const Term*> terms;        ///< by slot of the dispatch table
  std::vector<std::byte> tables;         ///< for Arguments::tables
  std::vector<std::byte> argument_laws;  ///< for Arguments::laws
};

}  // namespace forcelink::cuda
