// Systems in the formats of other programs. A file's name gives its format: .gsd, .xyz or .extxyz, .dump
// or .lammpstrj, in any letter case, and otherwise LAMMPS data. docs/files.md says what each holds.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <forcelink/export.hpp>
#include <forcelink/system.hpp>

namespace forcelink {

/// What a file does not say itself. All but `masses` and `on_message` are keys of a config's "system".
struct ReadOptions {
  /// From 0, or from the end if it is negative: -1 is the last. By default the first, with a warning if the
  /// file has more.
  std::optional<std::int64_t> frame;
  /// Of LAMMPS data whose Atoms heading names none. By default it is guessed from the columns.
  std::string atom_style;
  /// "A/fs" or "A/ps": of the velocity columns of an XYZ file that records no units.
  std::string velocity_unit;
  /// Parts of the file to leave out on purpose: "constraints", "bodies", "inertia", "pairs", "coeffs" or
  /// "velocities".
  std::vector<std::string> ignore;
  /// By type name, for a file that has no masses. "all" stands for every type that is not listed.
  std::map<std::string, double> masses;
  /// Is told what was guessed or not read. A warning starts with "warning: ".
  std::function<void(const std::string&)> on_message;
};

/// For each particle, the index of the first member of its rigid body, or -1. Empty if there are no bodies.
using Bodies = std::vector<std::int32_t>;

/// Reads one frame of a file, or the state in a checkpoint. Every array is filled, in order of id. Throws an
/// InputError if the file records other units than `units`. Rigid bodies become molecule ids, with a warning.
FORCELINK_API System read_system(const std::filesystem::path& file, Units units = Units::lj,
                                 const ReadOptions& options = {});

/// What the format of `file` would lose or change of `system`, one sentence for each loss. It touches no
/// file. Every array of `system` must be filled.
FORCELINK_API std::vector<std::string> format_losses(const std::filesystem::path& file, const System& system);

/// Replaces `file`, all at once, by one frame. Every array of `system` must be filled, as by
/// completed() or Simulation::state(). LAMMPS data has no `step` or `time`. Throws an ArgumentError if the
/// format cannot hold the system, and an InputError if the name is that of another format, such as .pdb.
FORCELINK_API void write_system(const std::filesystem::path& file, const System& system,
                                std::uint64_t step = 0, double time = 0);

/// Likewise, and a GSD file gets the bodies. The members of each must share a molecule id other than 0.
FORCELINK_API void write_system(const std::filesystem::path& file, const System& system, std::uint64_t step,
                                double time, const Bodies& bodies);

/// Renames NAME.EXT to NAME.oldN.EXT, with the first N that is free. If `file` is a link, the link stays and
/// its target is renamed. Returns the old path and the new one. Throws an InputError if the file cannot be
/// renamed.
FORCELINK_API std::pair<std::filesystem::path, std::filesystem::path> move_aside(
    const std::filesystem::path& file);

/// A GSD, extended XYZ or LAMMPS dump file that grows by frames. It can be read at any time, also after a
/// kill.
class FORCELINK_API Trajectory {
 public:
  /// Keeps the first `kept_frames` of an existing file and drops the rest. Throws an InputError, and changes
  /// nothing, if the format cannot hold frames, if the file cannot be opened or has fewer, or if a `checksum`
  /// other than 0 is not that of the last frame to be kept.
  explicit Trajectory(const std::filesystem::path& file, std::uint64_t kept_frames = 0,
                      std::uint32_t checksum = 0);
  Trajectory(Trajectory&& other) noexcept;
  Trajectory& operator=(Trajectory&& other) noexcept;
  ~Trajectory();

  /// Every array of `system` must be filled.
  void append(const System& system, std::uint64_t step, double time);
  /// With bodies, as for write_system().
  void append(const System& system, std::uint64_t step, double time, const Bodies& bodies);

  [[nodiscard]] std::uint64_t frame_count() const;

  /// The CRC-32 of the last frame, which this reads back; 0 if there is none.
  [[nodiscard]] std::uint32_t checksum() const;

  class Format;

 private:
  std::unique_ptr<Format> format_;
};

}  // namespace forcelink
