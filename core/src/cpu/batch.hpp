// The arrays that one call into a plugin reads and writes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>

#include "cpu/host_term.hpp"
#include "plugins/instruction_set.hpp"

namespace forcelink {

/// Particles are handled in blocks of this many, one to each lane of a vector.
inline constexpr int lanes = FORCELINK_BATCH_MULTIPLE;

/// For each set of eight bits, the places of those that are 1.
alignas(64) inline constexpr auto places_of_ones = [] {
  std::array<std::array<std::uint32_t, 8>, 256> table{};
  for (unsigned bits = 0; bits < 256; ++bits) {
    for (unsigned place = 0, count = 0; place < 8; ++place) {
      if ((bits >> place & 1) != 0) table[bits][count++] = place;
    }
  }
  return table;
}();

/// An array of vectors, kept by axis.
template <class Real, int size> struct Vectors {
  alignas(64) std::array<Real, size> x, y, z;

  Triple<Real> operator[](int k) const { return {x[k], y[k], z[k]}; }
  void set(int k, const Triple<Real>& v) {
    x[k] = v.x;
    y[k] = v.y;
    z[k] = v.z;
  }
  void add(int k, const Triple<Real>& v) { set(k, (*this)[k] + v); }
};

template <class Real, int input_count, int output_count, int capacity> struct Batch {
  /// One lane's worth of padding keeps the arrays from sharing sets of the cache.
  using Column = std::array<Real, capacity + lanes>;

  /// The inputs of one element, by slot.
  struct Element {
    Batch& batch;
    int index;
    Real& operator[](int slot) const { return batch.inputs[slot][index]; }
  };

  Element operator[](int index) { return {*this, index}; }

  /// Unless the term is uniform, `cells` says which of its potentials each element uses. `coordinates`,
  /// if given, stand in for the first input.
  void evaluate(const HostTerm& ready, InstructionSet set, double time, int count, const std::int32_t* cells,
                bool with_energy, forcelink_stage stage = FORCELINK_STAGE_FORCE,
                const Real* coordinates = nullptr) {
    const Term& term = ready.term;
    if (coordinates == nullptr) coordinates = inputs[0].data();
    if constexpr (sizeof(Real) == 4) {
      if (term.precision == Precision::full)
        return evaluate_in_double(ready, set, time, count, cells, with_energy, stage, coordinates);
    }
    std::array<const void*, input_count> in{};
    std::array<void*, output_count> out{};
    in[0] = coordinates;
    for (int slot = 1; slot < input_count; ++slot) in[slot] = inputs[slot].data();
    for (int slot = with_energy ? 0 : 1; slot < output_count; ++slot) out[slot] = outputs[slot].data();
    const forcelink_batch batch{sizeof batch,
                                static_cast<std::uint32_t>(count),
                                ready.potentials(),
                                term.potentials.size() == 1 ? nullptr : cells,
                                in.data(),
                                out.data(),
                                stage};
    term.force->evaluate(batch, term.precision, set);
  }

  alignas(64) std::array<Column, input_count> inputs;
  alignas(64) std::array<Column, output_count> outputs;

 private:
  /// For a potential that reads the time, in a `mixed` run.
  FORCELINK_SHARED_APART void evaluate_in_double(const HostTerm& ready, InstructionSet set, double time,
                                                 int count, const std::int32_t* cells, bool with_energy,
                                                 forcelink_stage stage, const Real* coordinates) {
    const Wiring& wiring = ready.term.wirings[stage];
    thread_local const auto wide = std::make_unique<Batch<double, input_count, output_count, capacity>>();
    std::copy_n(coordinates, count, wide->inputs[0].begin());
    for (std::size_t slot = 1; slot < FORCELINK_PAIR_INPUTS + wiring.inputs.size(); ++slot)
      std::copy_n(inputs[slot].begin(), count, wide->inputs[slot].begin());
    std::fill_n(wide->inputs[FORCELINK_PAIR_TIME].begin(), count, time);
    wide->evaluate(ready, set, time, count, cells, with_energy, stage);
    for (std::size_t slot = with_energy ? 0 : 1; slot < FORCELINK_PAIR_OUTPUTS + wiring.outputs.size();
         ++slot)
      std::transform(wide->outputs[slot].begin(), wide->outputs[slot].begin() + count, outputs[slot].begin(),
                     [](double value) { return Real(value); });
  }
};

/// Returns the energy. The arrays are as for forcelink_neighbor_input.
template <class Real>
Real evaluate_neighborhood(const HostTerm& ready, InstructionSet set, const Real* rows, std::uint32_t count,
                           Real* gradients) {
  Real energy = 0;
  const std::array<const void*, 1> in = {rows};
  const std::array<void*, 2> out = {&energy, gradients};
  ready.term.force->evaluate({sizeof(forcelink_batch), count, ready.potentials(), nullptr, in.data(),
                              out.data(), FORCELINK_STAGE_NEIGHBORHOOD},
                             ready.term.precision, set);
  return energy;
}

template <class Real, int capacity>
using PairBatch = Batch<Real, FORCELINK_PAIR_INPUTS, FORCELINK_PAIR_OUTPUTS, capacity>;
/// With room for listed slots.
template <class Real, int inputs, int outputs, int capacity>
using WiredBatch = Batch<Real, inputs + max_listed_inputs, outputs + max_listed_outputs, capacity>;
using FieldBatch = Batch<double, FORCELINK_FIELD_INPUTS, FORCELINK_FIELD_OUTPUTS, lanes>;

}  // namespace forcelink
