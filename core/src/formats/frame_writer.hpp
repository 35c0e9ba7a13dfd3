#pragma once

#include <array>
#include <cstdint>
#include <iostream>
#include <limits>

#include <forcelink/files.hpp>

#include "text/line_reader.hpp"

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

  /// Where the format allows it, readers do not see the frame until all of it is there.
  virtual void append(std::ostream& file, const System& system, std::uint64_t step, double time,
                      const Bodies& bodies) = 0;
};

/// For a format whose frames simply follow one another.
class TextFrameWriter : public FrameWriter {
 public:
  void start(std::ostream& /*file*/) final {}

  std::uint64_t resume(std::istream& file, std::uint64_t /*size*/, std::uint64_t frames) final {
    std::uint64_t found = 0;
    for (; found < frames && skip_frame(file); ++found)
      last_frame_ = {last_frame_.end, static_cast<std::uint64_t>(file.tellg())};
    return found;
  }

  void forget_later_frames(std::ostream& /*file*/) final {}

  [[nodiscard]] Bytes last_frame() const final { return last_frame_; }

  void append(std::ostream& file, const System& system, std::uint64_t step, double time,
              const Bodies& /*bodies*/) final {
    const auto end = [&] { return static_cast<std::uint64_t>(file.seekp(0, std::ios::end).tellp()); };
    const std::uint64_t first = end();
    write_frame(file, system, step, time);
    last_frame_ = {first, end()};
  }

 protected:
  /// Reads past a frame that has `before` lines, its count of particles, and `after` more lines before its
  /// rows. Returns false if the frame is truncated.
  static bool skip_counted_lines(std::istream& file, std::int64_t before, std::int64_t after) {
    const auto skip = [&](std::int64_t lines) {
      for (; lines > 0 && file.good(); --lines)
        file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    };
    skip(before);
    std::array<char, 32> line{};
    file.getline(line.data(), line.size());
    const std::int64_t count = to_integer(line.data()).value_or(0);
    skip(after);
    skip(count);
    return count > 0 && file.good();
  }

 private:
  virtual bool skip_frame(std::istream& file) const = 0;
  virtual void write_frame(std::ostream& file, const System& system, std::uint64_t step,
                           double time) const = 0;

  Bytes last_frame_;
};

}  // namespace forcelink
