#pragma once

#include <algorithm>
#include <cstdint>

namespace forcelink {

/// Guesses how many steps the list has left. Too few cost a wait for the host, too many an empty launch each;
/// the trajectory is the same.
class ListLife {
 public:
  [[nodiscard]] std::uint64_t steps_to_queue() const {
    return age_ <= last_life_ ? last_life_ - age_ + 1 : age_ - last_life_ + 1;
  }
  void add_steps(std::uint64_t steps, bool has_expired) {
    age_ += steps;
    if (has_expired || age_ > last_life_) next_life_ = age_;
  }
  /// A list that was replaced early, as after an edit, leaves the guess as it was.
  void renew() { last_life_ = next_life_, age_ = 0; }

 private:
  std::uint64_t age_ = 0, last_life_ = 0, next_life_ = 0;
};

}  // namespace forcelink
