// The loop that evaluates a law for a batch on the CPU, once for each instruction set.
//
// Only these functions are compiled for wider instruction sets, with the law inlined into them. All other
// code in a plugin, such as its static initialisers, runs on any processor. MSVC cannot widen single
// functions, so it gets the baseline alone.
#pragma once

#include <forcelink/sdk/many_body.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {
namespace sdk {

template <class Real> struct BatchInputs {
  const Real* const* columns;
  int element;

  Real operator[](int slot) const { return columns[slot][element]; }
};

template <class Kind, bool indexed, bool with_energy> void batch_loop(const forcelink_batch& batch) {
  using Real = typename Kind::Real;
  // Local copies of the pointers tell the compiler that no store changes them.
  const Real* in[Kind::inputs];
  Real* out[Kind::outputs];
  for (int slot = 0; slot < Kind::inputs; ++slot) in[slot] = static_cast<const Real*>(batch.inputs[slot]);
  for (int slot = 0; slot < Kind::outputs; ++slot) out[slot] = static_cast<Real*>(batch.outputs[slot]);
  const auto* laws = static_cast<const typename Kind::Law*>(batch.laws);
  const int32_t* law_index = batch.law_index;
  const typename Kind::Law first = *laws;

  // A whole number of vectors: a scalar tail would round differently.
  const int count = static_cast<int>(batch.count) & -FORCELINK_BATCH_MULTIPLE;
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#elif defined(_MSC_VER)
#pragma loop(ivdep)
#else
#pragma GCC ivdep
#endif
  for (int k = 0; k < count; ++k) {
    Real result[Kind::outputs];
    if constexpr (indexed) {
      Kind::evaluate(laws[law_index[k]], BatchInputs<Real>{in, k}, result);
    } else {
      Kind::evaluate(first, BatchInputs<Real>{in, k}, result);
    }
#pragma GCC unroll 32
    for (int slot = with_energy ? 0 : 1; slot < Kind::outputs; ++slot) out[slot][k] = result[slot];
  }
}

template <class Kind> void run_stage(const forcelink_batch& batch) {
  const bool with_energy = batch.outputs[0] != nullptr;
  if (batch.law_index != nullptr) {
    with_energy ? batch_loop<Kind, true, true>(batch) : batch_loop<Kind, true, false>(batch);
  } else {
    with_energy ? batch_loop<Kind, false, true>(batch) : batch_loop<Kind, false, false>(batch);
  }
}

template <class Kind> void run_batch(const forcelink_batch& batch) {
  if constexpr (HasNeighborhood<Kind>) {
    if (batch.stage == FORCELINK_STAGE_NEIGHBORHOOD) {
      *static_cast<real*>(batch.outputs[0]) = Kind::Around::evaluate(
          *static_cast<const typename Kind::Law*>(batch.laws), static_cast<const real*>(batch.inputs[0]),
          int(batch.count), static_cast<real*>(batch.outputs[1]));
      return;
    }
  }
  at_stage<Kind>(int32_t(batch.stage), [&]<class Stage>(Stage /*stage*/) { run_stage<Stage>(batch); });
}

template <class Kind>
#ifndef _MSC_VER
__attribute__((flatten))
#endif
void batch_baseline(const forcelink_batch* batch) noexcept {
  run_batch<Kind>(*batch);
}

#if defined(__x86_64__) && defined(__OPTIMIZE__)
template <class Kind>
__attribute__((flatten, target("avx2,fma"))) void batch_avx2(const forcelink_batch* batch) noexcept {
  run_batch<Kind>(*batch);
}

template <class Kind>
__attribute__((flatten, target("avx2,fma,avx512f,avx512dq,avx512bw,avx512vl"))) void batch_avx512(
    const forcelink_batch* batch) noexcept {
  run_batch<Kind>(*batch);
}

template <class Kind>
inline forcelink_batch_function* const batch_functions[] = {batch_baseline<Kind>, batch_avx2<Kind>,
                                                            batch_avx512<Kind>, nullptr};
#else
template <class Kind>
inline forcelink_batch_function* const batch_functions[] = {batch_baseline<Kind>, nullptr};
#endif

}  // namespace sdk
}  // namespace FORCELINK_SDK
}  // namespace forcelink
