// Runs a plugin that is an observable.
#pragma once

#include "cuda/kernels/terms.cuh"
#include "physics/cells.hpp"

namespace forcelink::cuda {

template <class Term, class Stage>
__device__ __forceinline__ void add_outputs(const Arguments<double>& args, const observing::PluginWork& work,
                                            const observing::Encounter& encounter, double* totals) {
  constexpr bool is_field = Term::scope == Scope::field;
  constexpr int input_count =
      (is_field ? int{FORCELINK_FIELD_INPUTS} : int{FORCELINK_PAIR_INPUTS}) + Stage::inputs;
  constexpr int first_output = is_field ? int{FORCELINK_FIELD_OUTPUTS} : int{FORCELINK_PAIR_OUTPUTS};
  double inputs[input_count], outputs[first_output + Stage::outputs];
#pragma unroll
  for (int slot = 0; slot < input_count; ++slot) inputs[slot] = work.inputs[slot](encounter);
  with_potential<Term>(args, 0, [&](const void* potential) {
    if constexpr (is_field) {
      Term::function(args)(potential, inputs, outputs, Stage::stage);
    } else {
      Term::function(args)(potential, inputs[FORCELINK_PAIR_R_SQUARED], inputs, outputs, Stage::stage);
    }
  });
#pragma unroll
  for (int slot = 0; slot < Stage::outputs; ++slot) totals[slot] += outputs[first_output + slot];
}

template <class Term, class Stage>
__device__ __forceinline__ void observe(const Arguments<double>& args, const observing::PluginWork& work) {
  if constexpr (Stage::exists) {
    const uint32_t i = blockIdx.x * block_size + threadIdx.x;
    if (i >= args.particle_count) return;
    double totals[Stage::outputs + 1] = {};
    const auto add = [&](const observing::Encounter& encounter) {
      add_outputs<Term, Stage>(args, work, encounter, totals);
    };
    if constexpr (Stage::stage == FORCELINK_STAGE_SUM) {
      work.cells.for_each_neighbor(i, add);
    } else {
      add({i, i, {}});
    }
#pragma unroll
    for (int slot = 0; slot < Stage::outputs; ++slot) work.outputs[slot][i] = totals[slot];
  }
}

}  // namespace forcelink::cuda
