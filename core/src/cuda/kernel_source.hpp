// Writes the source of a plan's kernels. It holds the plan's shape and none of its values, so parameters can
// change without a new link. No text of a user's goes into it.
#pragma once

#include <string>
#include <vector>

#include "cuda/kernels/arguments.hpp"
#include "cuda/term_tables.hpp"
#include "plan/mesh_plan.hpp"

namespace forcelink::cuda {

inline constexpr const char* step_kernel = "forcelink_step";
inline constexpr const char* observed_sum_kernel = "forcelink_observed_sum";
inline constexpr const char* observed_update_kernel = "forcelink_observed_update";
inline constexpr const char* measure_kernel = "forcelink_measure";
inline constexpr const char* step_motion_kernel = "forcelink_motion";
inline constexpr const char* measure_motion_kernel = "forcelink_measure_motion";
inline constexpr const char* smooth_parts_variable = "forcelink_smooth_parts";
inline constexpr const char* rows_kernel = "forcelink_rows";
inline constexpr const char* lifetime_kernel = "forcelink_lifetime";
inline constexpr const char* programs_variable = "forcelink_programs";

struct LinkedForce {
  const forcelink_force* code;
  std::string file;
  std::shared_ptr<const Force> force{};  ///< keeps `code` loaded
};

struct KernelSource {
  Dispatch dispatch;
  std::string text;
  std::vector<LinkedForce> forces;  ///< the plugins' forces that it calls
};

/// Whether a term has no cutoff, so that each particle meets all others.
bool meets_all_pairs(const ForcePlan& plan);

/// For the k-th of a plan's early terms.
inline std::string early_kernel(std::size_t k) { return "forcelink_early" + std::to_string(k); }

inline std::string neighborhood_kernel(std::size_t k) { return "forcelink_neighborhood" + std::to_string(k); }

/// step_kernel, measure_kernel, each early_kernel() and neighborhood_kernel(), and the two motion kernels if
/// the step is split.
KernelSource simulation_source(const TermTables& tables, const ForcePlan& plan, bool tilted,
                               const StepVariant& variant, Shape shape = {}, const Meshes& meshes = {});

/// rows_kernel, which evaluates the first term.
KernelSource rows_source(const TermTables& tables);

/// observed_sum_kernel and observed_update_kernel, for the first term, in double precision.
KernelSource observable_source(const TermTables& tables);

/// Declares the function of a term that is not interpreted, or defines it if it is a formula. Returns its
/// name.
std::string add_function(KernelSource& source, const Term& term, std::size_t slot);

}  // namespace forcelink::cuda
