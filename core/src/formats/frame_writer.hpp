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

  struct Bytes {
    std::uint64_t first = 0, end = 0;
  };

  /// Makes an empty file into one with no frames.
  virtual void start(std::ostream& file) = 0;

  /// In place of start(): takes up a file of `size` bytes after its first `frames`. Returns how many of them
  /// are there and whole.
  virtual std::uint64_t resume(std::istream& file, std::uint64_t size, std::uint64_t frames) = 0;

  /// Follows a resume() that found them all. Cut after last_frame(), the file is then as it was at that time.
  virtual void forget_later_frames(std::ostream& file) = 0;

  /// Where it is, if there is one. Later frames leave these bytes alone.
  [[nodiscard]] virtual Bytes last_frame() const = 0;

  /// Readers do not see the frame until all of it is there.
  virtual void append(std::ostream& file, const System& system, std::uint64_t step, double time) = 0;
};

}  // namespace forcelink
