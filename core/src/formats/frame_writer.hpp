#pragma once

#include <cstdint>
#include <iostream>

#include <forcelink/files.hpp>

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

  /// Writes the header of a trajectory with no frames into an empty file.
  virtual void start(std::ostream& file) = 0;

  /// Called in place of start(), to continue a file of `size` bytes after its first `frames` frames. Returns
  /// how many of those frames are complete.
  virtual std::uint64_t resume(std::istream& file, std::uint64_t size, std::uint64_t frames) = 0;

  /// Called after a resume() that found all its frames. Once truncated after last_frame(), the file is as it
  /// was when that frame was written.
  virtual void forget_later_frames(std::ostream& file) = 0;

  /// The byte range of the last frame, if there is one. Later frames leave these bytes alone.
  [[nodiscard]] virtual Bytes last_frame() const = 0;

  /// Readers do not see the frame until all of it is there.
  virtual void append(std::ostream& file, const System& system, std::uint64_t step, double time,
                      const Bodies& bodies) = 0;
};

}  // namespace forcelink
