#pragma once

#include <memory>
#include <string_view>

#include <forcelink/export.hpp>
#include <forcelink/options.hpp>

namespace forcelink {

class RankDriver;

/// The MPI ranks that mpirun has started, or just this process. A program has at most one of these, on its
/// main thread. docs/mpi.md is the guide to it.
///
/// The first rank uses the API as ever, with this in its Options. The others only serve().
class FORCELINK_API Ranks {
 public:
  Ranks();
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  /// As end(1), unless that has been called.
  ~Ranks();

  [[nodiscard]] int count() const;
  [[nodiscard]] bool is_first() const;

  /// Every rank calls this. The first throws an InputError if another gives a different `task`.
  void agree_on(std::string_view task);

  /// Does this rank's part of the first's simulations, until that calls end(). The device, the threads and
  /// the plugin folders are those of `options`. A failure is thrown on the first rank, and not here.
  void serve(const Options& options);

  /// For the first, once its simulations are gone. If an exception other than a SimulationError has come out
  /// of one, the ranks are out of step: this then ends them all at once, with that exit status.
  void end(int status) noexcept;

 private:
  friend class Simulation;
  std::unique_ptr<RankDriver> driver_;
};

}  // namespace forcelink
