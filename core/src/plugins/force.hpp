// The interface of a force, whether it comes from a plugin, a source file or a formula.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <forcelink/abi.h>
#include <forcelink/forces.hpp>
#include <forcelink/options.hpp>
#include <forcelink/plugins.hpp>
#include <forcelink/units.hpp>

#include "formula/formula.hpp"
#include "physics/potential_inputs.hpp"

namespace forcelink {

/// The largest alignment that a potential may need. Memory from `new` or from CUDA has at least this
/// alignment.
inline constexpr std::size_t law_alignment = 16;

/// A force with values for its parameters. This object is a prototype and is never evaluated: each device
/// makes a copy, and points the copy at the device's own copies of the blocks.
struct Potential {
  struct Block {
    std::size_t pointer_offset;  ///< where in `bytes` its address goes
    std::vector<std::byte> data;
  };

  /// The values that an attribute which the potential writes is expected to stay between.
  struct Range {
    std::string attribute;
    double low, high;
    std::string text;  ///< the warning for a value outside the range
  };

  /// As forcelink_long_range. The functions take `bytes`.
  struct LongRange {
    std::string attribute;
    double factor;
    decltype(forcelink_long_range::short_range) short_range;
    decltype(forcelink_long_range::spectrum) spectrum;
  };

  std::vector<std::byte> bytes;
  std::vector<Block> blocks;
  Cutoff cutoff;                        ///< the cutoff that the force declares, if any
  std::vector<std::string> warnings{};  ///< each follows the force's title and a space
  std::vector<Range> ranges{};
  bool is_zero = false;                     ///< for every pair
  std::vector<std::string> zero_without{};  ///< it is 0 for a particle that has 0 for any of these
  std::optional<LongRange> long_range{};
};

/// All particle types of a system.
struct TypeNames {
  std::vector<std::string> names;
  std::vector<std::string> elements;  ///< empty, or for each type a symbol or ""

  bool operator==(const TypeNames&) const = default;
};

/// What a potential depends on, beside its parameters.
struct Circumstances {
  Precision precision = Precision::mixed;
  double cutoff = 0;  ///< 0 unless the interaction gives one for all the pairs that the potential serves
  double dt = 0;
  Units units = Units::lj;
  const TypeNames* types = nullptr;
  std::span<const std::uint8_t> meets_type{};  ///< by type, up to the highest that the potential will meet
  int dimensions = 3;
  ForceInputs* inputs = nullptr;  ///< if null, files are read from the disk
};

/// What one stage of a force reads and writes, beside the numbered slots.
struct Routine {
  struct Slot {
    forcelink_role role;
    std::string name;
  };

  std::vector<Slot> inputs, outputs;
};

class Force {
 public:
  Force() = default;
  Force(const Force&) = delete;
  Force& operator=(const Force&) = delete;
  virtual ~Force() = default;

  [[nodiscard]] const ForceInfo& info() const { return info_; }
  [[nodiscard]] forcelink_kind kind() const { return kind_; }
  [[nodiscard]] bool is_pair() const { return kind_ == FORCELINK_KIND_PAIR; }
  [[nodiscard]] Needs needs() const { return needs_; }

  [[nodiscard]] const std::optional<Routine>& routine(forcelink_stage stage) const {
    return routines_.at(stage);
  }

  /// Whether the force has a sum stage or an update stage.
  [[nodiscard]] bool has_early_pass() const {
    return routines_[FORCELINK_STAGE_SUM] || routines_[FORCELINK_STAGE_UPDATE];
  }

  [[nodiscard]] bool has_neighborhood() const { return routines_[FORCELINK_STAGE_NEIGHBORHOOD].has_value(); }
  /// Whether what it does to a pair may depend on other particles.
  [[nodiscard]] bool is_many_body() const { return has_early_pass() || has_neighborhood(); }

  /// Whether the force stage is the only stage, uses only the numbered slots and, for a pair, acts only along
  /// the line between the particles.
  [[nodiscard]] bool is_plain() const {
    const std::optional<Routine>& force = routines_[FORCELINK_STAGE_FORCE];
    return force && force->inputs.empty() && force->outputs.empty() && !is_many_body() &&
           (needs_ & need_separation) == 0;
  }

  [[nodiscard]] bool gives(forcelink_role role) const {
    const std::optional<Routine>& force = routines_[FORCELINK_STAGE_FORCE];
    return force && std::ranges::count(force->outputs, role, &Routine::Slot::role) > 0;
  }

  [[nodiscard]] bool is_reciprocal() const {
    const forcelink_force* full = code(Precision::full);
    return full == nullptr || (full->flags & FORCELINK_NOT_RECIPROCAL) == 0;
  }

  /// The force's name for messages, with any quotes that it needs.
  [[nodiscard]] virtual std::string title() const = 0;

  /// Throws an ArgumentError for parameters that are unknown, missing or refused. No parameter may depend on
  /// the step or the types.
  [[nodiscard]] virtual Potential prepare(const Parameters& params,
                                          const Circumstances& circumstances) const = 0;

  /// Evaluates potentials of this force on the CPU, with instructions no wider than `set`.
  virtual void evaluate(const forcelink_batch& batch, Precision precision,
                        forcelink_instruction_set set) const = 0;

  // Exactly one of code() and formula() is not null.
  [[nodiscard]] virtual const forcelink_force* code(Precision /*precision*/) const { return nullptr; }
  [[nodiscard]] virtual const formula::Compiled* formula() const { return nullptr; }

  /// Whether the force computes in single precision even in a `double` run.
  [[nodiscard]] bool uses_float() const {
    const forcelink_force* full = code(Precision::full);
    return full != nullptr && (full->flags & FORCELINK_USES_FLOAT) != 0;
  }

 protected:
  ForceInfo info_;
  forcelink_kind kind_ = FORCELINK_KIND_PAIR;
  Needs needs_ = 0;
  std::array<std::optional<Routine>, FORCELINK_STAGES> routines_{Routine{}};
};

}  // namespace forcelink
