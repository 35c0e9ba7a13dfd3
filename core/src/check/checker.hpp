// Tests one interaction's potential. This is all that the rest of the core sees of the checker.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <forcelink/check.hpp>
#include <forcelink/options.hpp>
#include <forcelink/system.hpp>

#include "physics/kinds.hpp"
#include "physics/potential_inputs.hpp"

namespace forcelink::check {

/// A potential's inputs or outputs for one pair, angle or particle, by the ABI's slots for its kind.
using Row = std::vector<double>;

/// What the GPU's compiler made of a potential in a fused step kernel, in `mixed`.
struct KernelFacts {
  int architecture = 0;  ///< 90 for compute capability 9.0
  int registers = 0;
  int spill_bytes = 0;
  int stack_bytes = 0;
  int double_instructions =
      0;  ///< arithmetic in the potential itself; always 0 for a field, which is meant to be double
};

struct Subject {
  std::string description;
  forcelink_kind kind =
      FORCELINK_KIND_PAIR;  ///< FORCELINK_KIND_BOND also for a pair force that is used on bonds
  bool has_energy = false;
  bool uses_float = false;  ///< it is single precision even under Precision::full
  bool shifted = false;
  Needs needs = 0;
  double cutoff = 0;  ///< a pair potential may be called for r below this only
  double shortest_bond = 0,
         longest_bond = 0;  ///< of those that a bond potential acts on now; 0 if there are none
  Box box;

  /// Typical of the simulation's own particles.
  std::vector<double> charges;  ///< a few distinct ones; never empty
  double mass = 1, speed = 0, time = 0;

  /// Why the interaction fails on the simulation's particles as they stand, if it does.
  std::optional<std::string> failure_at_start;

  using Evaluate = std::function<std::vector<Row>(const std::vector<Row>& inputs, Precision precision)>;
  Evaluate on_cpu;
  Evaluate on_gpu;  ///< empty if the simulation is not on a GPU

  [[nodiscard]] bool is_field() const { return kind == FORCELINK_KIND_FIELD; }
};

InteractionReport examine(const Subject& subject);

Finding judge_kernel(const KernelFacts& facts);

}  // namespace forcelink::check
