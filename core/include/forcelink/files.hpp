// Systems in the formats of other programs. A file's name gives its format: .gsd, .xyz or .extxyz in any
// letter case, and otherwise LAMMPS data. docs/files.md says what each holds.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include <forcelink/export.hpp>
#include <forcelink/system.hpp>

namespace forcelink {

/// Reads a file's first frame, whose numbers are in `units`, or the state in a checkpoint with those units.
/// Every array is filled, in order of id.
FORCELINK_API System read_system(const std::filesystem::path& file, Units units = Units::lj);

/// Replaces `file`, all at once, by one frame. Every array of `system` must be filled, as by
/// Simulation::state(). Throws an ArgumentError if the format cannot hold it.
FORCELINK_API void write_system(const std::filesystem::path& file, const System& system);

/// A GSD or extended XYZ file that grows by frames. It can be read at any time, also after a kill.
class FORCELINK_API Trajectory {
 public:
  /// Keeps the first `kept_frames` of an existing file and drops the rest. Throws an InputError if the format
  /// cannot hold frames, or the file cannot be opened or has fewer.
  explicit Trajectory(const std::filesystem::path& file, std::uint64_t kept_frames = 0);
  Trajectory(Trajectory&& other) noexcept;
  Trajectory& operator=(Trajectory&& other) noexcept;
  ~Trajectory();

  /// Every array of `system` must be filled.
  void append(const System& system, std::uint64_t step, double time);

  [[nodiscard]] std::uint64_t frame_count() const;

  class Format;

 private:
  std::unique_ptr<Format> format_;
};

}  // namespace forcelink
