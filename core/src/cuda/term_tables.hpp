#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "plan/force_plan.hpp"

namespace forcelink::cuda {

/// Where a term's data is. Offsets are into TermTables::bytes, unless they say otherwise.
struct TermLayout {
  const Term* term = nullptr;
  bool interpreted = false;

  // These depend only on the shape of the plan, and are compiled in.
  std::uint32_t cutoffs_squared = 0, interactions = 0, shifted = 0, noise_keys = 0, switches = 0,
                surfaces = 0, ranges = 0, own_cells = 0, partners = 0, bonded_weights = 0, weight_factors = 0;
  /// It has one cutoff for the pairs of classes that it acts on, so a word for each class tells which they
  /// are.
  bool is_masked = false;
  bool potential_in_arguments = false;

  std::uint32_t potentials = 0;        ///< by cell; in `argument_potentials` if `potential_in_arguments`
  std::vector<std::uint32_t> objects;  ///< a copy of each potential that has an object to construct
  std::uint32_t programs[2] = {};      ///< into `programs`: without the energy, and with it
};

/// The data of a plan, laid out for a GPU.
struct TermTables {
  TermTables(const ForcePlan& plan, Precision of_precision, Dispatch of_dispatch);

  /// A pointer in a potential, which can be set once `bytes` has an address on a device.
  struct Pointer {
    bool in_arguments;
    std::size_t place, target;
  };

  Precision precision;
  Dispatch dispatch;
  std::vector<TermLayout> terms;  ///< by slot of the dispatch table
  std::vector<std::byte> bytes, argument_potentials;
  std::vector<Pointer> pointers;
  std::vector<bytecode::Instruction> programs;
};

/// Half the constant memory, which leaves the rest to plugins.
inline constexpr std::size_t program_capacity = 32768 / sizeof(bytecode::Instruction);

}  // namespace forcelink::cuda
