// Evaluates one term's potentials. A `Term` is a struct that kernel_source.cpp writes.
#pragma once

#include "cuda/kernels/arguments.hpp"
#include "cuda/kernels/overlap.cuh"
#include "physics/bytecode.hpp"
#include "physics/events.hpp"
#include "physics/potential_inputs.hpp"

namespace forcelink::cuda {

template <class Term, class T, class Real>
__device__ __forceinline__ T table_entry(const Arguments<Real>& args, uint32_t offset, uint32_t cell) {
  return __ldg(reinterpret_cast<const T*>(args.tables + offset) + (Term::uniform ? 0 : cell));
}

/// The block's own copy of a small table of potentials. A warp reads scattered cells faster from there.
template <class Term> __device__ __forceinline__ uint32_t* staged_potentials() {
  __shared__ __align__(16) uint32_t words[Term::staged_words];
  return words;
}

/// Every thread of the block must call this. Returns whether they must then wait for each other.
template <class Program, class Real>
__device__ __forceinline__ bool stage_potentials(const Arguments<Real>& args) {
  bool has_any = false;
  Program::for_each_term([&]<class Term>(Term) {
    if constexpr (Term::staged_words > 0) {
      const auto* words = reinterpret_cast<const uint32_t*>(args.tables + args.terms[Term::slot].potentials);
#pragma unroll 8
      for (uint32_t k = threadIdx.x; k < Term::staged_words; k += Program::Threads::threads)
        staged_potentials<Term>()[k] = __ldg(words + k);
      has_any = true;
    }
  });
  return has_any;
}

/// Nothing that depends on an interpreted formula is compiled in, so it can change with no new link.
template <class Term, class Real>
__device__ __forceinline__ const unsigned char* potential_in_table(const Arguments<Real>& args,
                                                                   uint32_t cell) {
  if constexpr (Term::staged_words > 0)
    return reinterpret_cast<const unsigned char*>(staged_potentials<Term>()) + cell * Term::potential_size;
  const TermArguments<Real>& term = args.terms[Term::slot];
  return args.tables + term.potentials +
         (Term::uniform ? 0 : cell * (Term::interpreted ? term.potential_size : Term::potential_size));
}

/// Calls use(potential).
template <class Term, class Real, class Use>
__device__ __forceinline__ void with_potential(const Arguments<Real>& args, uint32_t cell, Use&& use) {
  if constexpr (Term::potential_in_arguments) {
    use(args.potentials + Term::argument_offset);
  } else if constexpr (Term::fused && (Term::potential_size == 8 || Term::potential_size == 16)) {
    // One wide load, where the potential would read its members one by one. The compiler would take a
    // copy of bytes apart and put it together again.
    struct alignas(Term::potential_size) __attribute__((may_alias)) Words {
      uint32_t words[Term::potential_size / 4];
    };
    const Words copy = *reinterpret_cast<const Words*>(potential_in_table<Term>(args, cell));
    use(&copy);
  } else {
    use(potential_in_table<Term>(args, cell));
  }
}

/// Runs a formula's bytecode for `width` pairs, which share the cost of decoding it.
template <class Term, bool with_energy, int width, class Real, class Input, class Number>
__device__ __forceinline__ void interpret(const Arguments<Real>& args, const uint32_t* cells, Input&& input,
                                          Number* energy, Number* force_over_r) {
  const auto constant = [&](int index, int k) {
    return __ldg(reinterpret_cast<const Number*>(potential_in_table<Term>(args, cells[k])) + index);
  };
  bytecode::run<Number, width>(Term::programs() + args.terms[Term::slot].programs[with_energy], input,
                               constant, energy, force_over_r);
}

/// Any potential but a field's, for one set of inputs of the potential's own precision.
template <class Term, class Stage, bool with_energy, class Real, class Number>
__device__ __forceinline__ PotentialValue<Number> call_potential(const Arguments<Real>& args, uint32_t cell,
                                                                 Number coordinate, const Number* inputs,
                                                                 Number* outputs) {
  PotentialValue<Number> value;
  if constexpr (Term::interpreted) {
    const auto input = [&](int slot, int) {
      return slot == FORCELINK_PAIR_R_SQUARED               ? coordinate
             : slot < FORCELINK_PAIR_INPUTS + Stage::inputs ? inputs[slot]
                                                            : 0;
    };
    interpret<Term, with_energy, 1>(args, &cell, input, &value.energy, &value.force);
  } else {
    with_potential<Term>(args, cell, [&](const void* potential) {
      const auto result = Term::function(args)(potential, coordinate,
                                               Term::needs != 0 || Stage::inputs > 0 ? inputs : nullptr,
                                               Stage::outputs > 0 ? outputs : nullptr, Stage::stage);
      value = {result.energy, result.force_over_r};
    });
  }
  return value;
}

/// The same at the run's precision. A potential that reads the time is in double precision in any run.
template <class Term, class Stage, bool with_energy, class Real>
__device__ __forceinline__ PotentialValue<Real> evaluate(const Arguments<Real>& args, uint32_t cell,
                                                         Real coordinate, const Real* inputs, Real* outputs) {
  if constexpr (sizeof(typename Term::Number) == sizeof(Real)) {
    return call_potential<Term, Stage, with_energy>(args, cell, coordinate, inputs, outputs);
  } else {
    double in[FORCELINK_PAIR_INPUTS + Stage::inputs], out[FORCELINK_PAIR_OUTPUTS + Stage::outputs];
#pragma unroll
    for (int slot = 1; slot < FORCELINK_PAIR_INPUTS + Stage::inputs; ++slot) in[slot] = inputs[slot];
    in[FORCELINK_PAIR_TIME] = args.now.time;
    const PotentialValue<double> value =
        call_potential<Term, Stage, with_energy>(args, cell, double(coordinate), in, out);
#pragma unroll
    for (int slot = FORCELINK_PAIR_OUTPUTS; slot < FORCELINK_PAIR_OUTPUTS + Stage::outputs; ++slot)
      outputs[slot] = Real(out[slot]);
    return {Real(value.energy), Real(value.force)};
  }
}

/// One row of the ABI's inputs to one row of its outputs, for checks of a plain force.
template <class Term, class Real>
__device__ __forceinline__ void evaluate_row(const Arguments<Real>& args, const double* inputs,
                                             double* outputs, uint32_t count) {
  const uint32_t row = blockIdx.x * block_size + threadIdx.x;
  if (row >= count) return;
  if constexpr (Term::scope != Scope::field) {
    Real in[FORCELINK_PAIR_INPUTS];
    for (int slot = 0; slot < FORCELINK_PAIR_INPUTS; ++slot)
      in[slot] = Real(inputs[row * FORCELINK_PAIR_INPUTS + slot]);
    const PotentialValue<Real> value =
        evaluate<Term, typename Term::Force, true, Real>(args, 0, in[FORCELINK_PAIR_R_SQUARED], in, nullptr);
    outputs[row * FORCELINK_PAIR_OUTPUTS + FORCELINK_PAIR_ENERGY] = value.energy;
    outputs[row * FORCELINK_PAIR_OUTPUTS + FORCELINK_PAIR_FORCE_OVER_R] = value.force;
  } else {
    with_potential<Term>(args, 0, [&](const void* potential) {
      Term::function(args)(potential, inputs + row * FORCELINK_FIELD_INPUTS,
                           outputs + row * FORCELINK_FIELD_OUTPUTS, FORCELINK_STAGE_FORCE);
    });
  }
}

}  // namespace forcelink::cuda
