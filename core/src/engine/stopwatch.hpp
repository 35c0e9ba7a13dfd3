#pragma once

#include <chrono>

#include <forcelink/simulation.hpp>

namespace forcelink {

/// Adds the time for which it lives to a phase, if there is a profile.
class Stopwatch {
 public:
  Stopwatch(Profile* profile, Profile::Phase Profile::*phase)
      : phase_(profile != nullptr ? &(profile->*phase) : nullptr) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    if (phase_ == nullptr) return;
    phase_->seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    phase_->count += count;
  }

  std::uint64_t count = 1;

 private:
  Profile::Phase* phase_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace forcelink
