#pragma once

#include <cstdint>
#include <iostream>

#include <forcelink/system.hpp>

namespace forcelink {

/// The part of a trajectory that depends on its format. Its streams can seek, and the caller checks them.
class FrameWriter {
 public:
  FrameWriter() = default;
  FrameWriter(const FrameWriter&) = delete;
  FrameWriter& operator=(const FrameWriter&) = delete;
  virtual ~FrameWriter() = default;

  struct Kept {
    std::uint64_t frames = 0;
    std::uint64_t bytes = 0;
  };

  /// Makes an empty file into one with no frames.
  virtual void start(std::ostream& file) = 0;

  /// In place of start(): takes up a file of `size` bytes after its first `frames`, so that cutting it to the
  /// bytes returned leaves it as it was then. If it has fewer whole frames, says so and writes nothing.
  virtual Kept resume(std::iostream& file, std::uint64_t size, std::uint64_t frames) = 0;

  /// Readers do not see the frame until all of it is there.
  virtual void append(std::ostream& file, const System& system, std::uint64_t step, double time) = 0;
};

}  // namespace forcelink
