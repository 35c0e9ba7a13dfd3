// Runs a piece of code compiled for the widest vectors that this processor has.
#pragma once

#include <string_view>

#include <forcelink/abi.h>

/// Goes before a loop whose iterations are independent. Unrolling the loop first would keep it from being
/// vectorised.
#ifdef __clang__
#define FORCELINK_VECTOR_LOOP _Pragma("clang loop vectorize(assume_safety)")
#elif defined(_MSC_VER)
#define FORCELINK_VECTOR_LOOP __pragma(loop(ivdep))
#else
#define FORCELINK_VECTOR_LOOP _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif

#ifdef _MSC_VER
#define FORCELINK_PREFETCH(address) static_cast<void>(address)
#else
#define FORCELINK_PREFETCH(address) __builtin_prefetch(address)
#endif

namespace forcelink {

using InstructionSet = forcelink_instruction_set;

/// The widest instruction set that the processor has, or a narrower one that $FORCELINK_INSTRUCTION_SET
/// names.
InstructionSet choose_instruction_set();

std::string_view name_of(InstructionSet set);

#ifdef _MSC_VER
// MSVC cannot compile single functions for a wider instruction set. Nor does it define __x86_64__, so it gets
// the baseline alone.
template <class Work> void run_baseline(const Work& work) { work(); }
#else
// `work` and all that it calls are inlined into each run_*() function. So no function with wider instructions
// is left for the linker to pick for other callers.
template <class Work> __attribute__((flatten)) void run_baseline(const Work& work) { work(); }
#endif

#ifdef __x86_64__
template <class Work> __attribute__((flatten, target("avx2,fma,bmi,bmi2"))) void run_avx2(const Work& work) {
  work();
}

template <class Work>
__attribute__((flatten, target("avx2,fma,bmi,bmi2,avx512f,avx512dq,avx512bw,avx512vl"))) void run_avx512(
    const Work& work) {
  work();
}
#endif

template <class Work> void run_with([[maybe_unused]] InstructionSet set, const Work& work) {
#ifdef __x86_64__
  if (set == FORCELINK_CPU_AVX512) return run_avx512(work);
  if (set == FORCELINK_CPU_AVX2) return run_avx2(work);
#endif
  run_baseline(work);
}

}  // namespace forcelink
