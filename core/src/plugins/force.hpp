// A force, whichever way it was brought.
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

/// No potential asks for more, and memory from `new` or from CUDA has at least this.
inline constexpr std::size_t law_alignment = 16;

/// A force with values for its parameters. This is a pattern and is never run: each device makes its own
/// copy, and points that at its own copies of the blocks.
struct Potential {
  struct Block {
    std::size_t pointer_offset;  ///< where in `bytes` its address goes
    std::vector<std::byte> data;
  };

  /// The values that an attribute which the potential writes is expected to stay between.
  struct Range {
    std::string attribute;
    double low, high;
    std::string text;  ///< what to warn of if it does not
  };

  std::vector<std::byte> bytes;
  std::vector<Block> blocks;
  Cutoff cutoff;                        ///< that the force declares, if any
  std::vector<std::string> warnings{};  ///< each follows the force's title and a space
  std::vector<Range> ranges{};
};

/// All particle types of a system.
struct TypeNames {
  std::vector<std::string> names;
  std::vector<std::string> elements;  ///< empty, or for each type a symbol or ""

  bool operator==(const TypeNames&) const = default;
};

/// What a potential is made for, beside its parameters.
struct Circumstances {
  Precision precision = Precision::mixed;
  double cutoff = 0;  ///< 0 unless the interaction gives one for all its pairs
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

  /// Whether it has a sum or an update.
  [[nodiscard]] bool has_early_pass() const {
    return routines_[FORCELINK_STAGE_SUM] || routines_[FORCELINK_STAGE_UPDATE];
  }

  /// Whether it has only a force, with only the numbered slots, and if that is of a pair, only along the
  /// line.
  [[nodiscard]] bool is_plain() const {
    const std::optional<Routine>& force = routines_[FORCELINK_STAGE_FORCE];
    return force && force->inputs.empty() && force->outputs.empty() && !has_early_pass() &&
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

  /// For messages, in quotes where they belong.
  [[nodiscard]] virtual std::string title() const = 0;

  /// Throws an ArgumentError for parameters that are unknown, missing or refused. None is a Ramp or PerType.
  [[nodiscard]] virtual Potential prepare(const Parameters& params,
                                          const Circumstances& circumstances) const = 0;

  /// Evaluates potentials of this force on the CPU, with instructions no wider than `set`.
  virtual void evaluate(const forcelink_batch& batch, Precision precision,
                        forcelink_instruction_set set) const = 0;

  // Exactly one of these is not null.
  [[nodiscard]] virtual const forcelink_force* code(Precision /*precision*/) const { return nullptr; }
  [[nodiscard]] virtual const formula::Compiled* formula() const { return nullptr; }

  /// Whether it is single precision even in a `double` run.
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
