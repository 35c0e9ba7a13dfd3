#include "plan/schedule.hpp"

#include <algorithm>

namespace forcelink {
namespace {

/// The labels from the first that a term's sum and update write to the last.
Pass::Reads written_by(const Term& term) {
  Pass::Reads reads{.first_label = UINT32_MAX};
  for (const forcelink_stage stage : {FORCELINK_STAGE_SUM, FORCELINK_STAGE_UPDATE}) {
    for (const Wire& wire : term.wirings[stage].outputs) {
      reads.first_label = std::min(reads.first_label, wire.index);
      reads.end_label = std::max(reads.end_label, wire.index + 1);
    }
  }
  return reads;
}

/// What has changed once this many early terms have run.
Pass::Reads changed_before(std::size_t sums, const ForcePlan& plan) {
  return sums == 0 ? Pass::Reads{.frame = true} : written_by(plan.terms[plan.columns.early_terms[sums - 1]]);
}

}  // namespace

bool has_globals(const StepVariant& variant) {
  return variant.moves_box || traits_of(variant.method).has_state;
}

Schedule passes_before_forces(const ForcePlan& plan) {
  Schedule passes;
  if (plan.has_host_forces()) passes.push_back({Pass::Kind::external});
  for (std::size_t k = 0; k < plan.columns.early_terms.size(); ++k)
    passes.push_back({Pass::Kind::sum, k, changed_before(k, plan)});
  if (!plan.columns.neighborhood_terms.empty())
    passes.push_back(
        {.kind = Pass::Kind::neighborhoods, .reads = changed_before(plan.columns.early_terms.size(), plan)});
  return passes;
}

Schedule schedule_for(Goal goal, const ForcePlan& plan, const StepVariant& variant,
                      const Geometry& geometry) {
  using enum Pass::Kind;
  Schedule passes = passes_before_forces(plan);
  const ColumnLayout& layout = plan.columns.layout;
  if (layout.meshes > 0) passes.push_back({mesh});
  passes.push_back({.kind = forces,
                    .reads = plan.columns.neighborhood_terms.empty()
                                 ? changed_before(plan.columns.early_terms.size(), plan)
                                 : Pass::Reads{.neighborhoods = true}});

  if (layout.is_split) {
    const Pass::Reads stored{.first_label = layout.stored, .end_label = layout.stored_virial()};
    passes.push_back({.kind = motion, .reads = variant.is_held ? stored : Pass::Reads{}});
  }
  if (goal == Goal::measure) passes.push_back({totals});
  if (goal == Goal::step && has_globals(variant))
    passes.push_back({geometry.wanted.ranks > 1 ? totals : globals});
  if (goal == Goal::step && geometry.seeks_missing_pairs) passes.push_back({strays});
  return passes;
}

}  // namespace forcelink
