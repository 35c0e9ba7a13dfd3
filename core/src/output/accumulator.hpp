// The outputs that gather samples over a run, and are written whole as a table.
#pragma once

#include <memory>

#include "output/instruments.hpp"
#include "report/report.hpp"
#include "text/packing.hpp"

namespace forcelink {

class Accumulator {
 public:
  Accumulator() = default;
  Accumulator(const Accumulator&) = delete;
  Accumulator& operator=(const Accumulator&) = delete;
  virtual ~Accumulator() = default;

  /// Whether add() needs no more than the totals of a Sample.
  [[nodiscard]] virtual bool needs_only_totals() const = 0;
  /// Before the first step, it measures what add() will, and throws what that would.
  virtual void try_out(Instruments& now) const = 0;
  virtual void add(Instruments& now) = 0;
  /// Particles have come, gone or jumped.
  virtual void follow_edit() {}
  /// It has no rows before the first sample, and no title.
  [[nodiscard]] virtual Report::Table table() const = 0;

  virtual void save(Packer& packer) const = 0;
  virtual void restore(Unpacker& unpack) = 0;
};

// These borrow their arguments.
std::unique_ptr<Accumulator> make_average(const TableConfig& config, const OutputConfig& output);
std::unique_ptr<Accumulator> make_correlation(const TableConfig& config);
std::unique_ptr<Accumulator> make_displacement_average(const TableConfig& config, Simulation& simulation);

}  // namespace forcelink
