// What the readers of all formats are given, and the checks and messages that they share.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string_view>

#include <forcelink/files.hpp>

namespace forcelink {

struct ParticleFile {
  System system;
  /// False for an edge of the box that the file does not give, and that the reader has made up.
  std::array<bool, 3> has_edge{true, true, true};
  Bodies bodies{};
};

/// Returns an id that two particles have, if there is one. The system must have no bonded groups, since their
/// members are not renumbered.
std::optional<std::int64_t> sort_particles_by_id(System& system);

/// A file to read and the options for reading it, both borrowed.
struct ReadRequest {
  const std::filesystem::path& file;
  Units units;
  const ReadOptions& options;

  /// Whether `part` is in the option "ignore".
  [[nodiscard]] bool ignores(std::string_view part) const;

  /// note() and warn() put the file's name before the message.
  void note(std::string_view message) const;
  void warn(std::string_view message) const;
  void warn_of_unread_columns(std::vector<std::string> names) const;

  /// Throws an InputError unless the name that the file records is that of `units`.
  void check_units(std::string_view recorded) const;

  /// Calls fill_masses() with the options' masses, for a file that gives none. An error names the file.
  void supply_masses(System& system) const;

  /// The index of the chosen frame among `count`. Throws an ArgumentError if there is no such frame.
  [[nodiscard]] std::uint64_t frame_among(std::uint64_t count) const;

  /// Throws the ArgumentError that a file of `count` frames lacks the chosen frame.
  [[noreturn]] void refuse_frame(std::uint64_t count) const;

  /// Warns that a file has several frames, unless the options choose one. `how_many` is the number of frames,
  /// or a word for it.
  void warn_unless_frame_is_chosen(std::string_view how_many) const;
};

}  // namespace forcelink
