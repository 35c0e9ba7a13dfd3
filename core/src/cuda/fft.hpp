#pragma once

#include "cuda/resources.hpp"

namespace forcelink::cuda {

/// One of cuFFT's plans on the current device, for a real mesh with x as its fastest axis.
class Fft {
 public:
  enum class Direction { forward, backward };

  Fft(unsigned x, unsigned y, unsigned z, Direction direction, bool in_double, const Stream& stream);
  Fft(const Fft&) = delete;
  Fft& operator=(const Fft&) = delete;
  ~Fft();

  /// A backward one overwrites its input, and does not divide by the number of points.
  void queue(void* from, void* to) const;

 private:
  int plan_ = 0;
  Direction direction_;
  bool in_double_;
};

}  // namespace forcelink::cuda
