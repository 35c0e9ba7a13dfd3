#pragma once

#include <exception>

#include <forcelink/job.hpp>

namespace forcelink::cli {

/// While it lives, SIGINT or SIGTERM asks the job to stop, and a second one ends the process at once. There
/// can be one at a time.
class StopOnSignal {
 public:
  explicit StopOnSignal(Job& job);
  StopOnSignal(const StopOnSignal&) = delete;
  StopOnSignal& operator=(const StopOnSignal&) = delete;
  ~StopOnSignal();

  /// The first signal, or 0.
  static int received();
};

/// A run that a signal has stopped in good order. The user has been told.
struct Interrupted : std::exception {
  explicit Interrupted(int number) : signal_number(number) {}

  int signal_number;
};

}  // namespace forcelink::cli
