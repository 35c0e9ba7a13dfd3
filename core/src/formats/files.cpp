// Chooses a file's format by its name.
#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <fmt/format.h>

#include <forcelink/error.hpp>
#include <forcelink/files.hpp>

#include "formats/checkpoint.hpp"
#include "formats/group_kinds.hpp"
#include "formats/gsd.hpp"
#include "formats/lammps_data.hpp"
#include "formats/xyz.hpp"
#include "formats/xyz_keys.hpp"
#include "model/attributes.hpp"
#include "text/names.hpp"
#include "text/replace_file.hpp"

namespace forcelink {
namespace {

enum class FileFormat { gsd, xyz, lammps_data };

FileFormat format_of(const std::filesystem::path& file) {
  const auto ends_in = [&](std::string_view extension) {
    return equal_in_any_case(file.extension().string(), extension);
  };
  if (ends_in(".gsd")) return FileFormat::gsd;
  if (ends_in(".xyz") || ends_in(".extxyz")) return FileFormat::xyz;
  if (ends_in(".gz")) throw InputError(fmt::format("{}: compressed files are not supported", file.string()));
  // LAMMPS data has no extension of its own: melt.data, data.melt and melt.lmp are all common.
  return FileFormat::lammps_data;
}

std::unique_ptr<FrameWriter> make_frame_writer(const std::filesystem::path& file) {
  const FileFormat format = format_of(file);
  if (format == FileFormat::lammps_data)
    throw InputError(
        fmt::format("{}: the name of a trajectory must end in .gsd, .xyz or .extxyz", file.string()));
  return format == FileFormat::gsd ? make_gsd_writer() : make_xyz_writer();
}

void require_filled(const System& system) {
  const auto all_below = [](const auto& indices, std::size_t limit) {
    return std::ranges::all_of(indices, [&](std::uint32_t index) { return index < limit; });
  };
  const std::size_t count = system.positions.size();
  const std::array sizes = {system.velocities.size(), system.ids.size(),   system.masses.size(),
                            system.charges.size(),    system.types.size(), system.images.size(),
                            system.molecules.size()};
  bool is_filled = count > 0 && std::ranges::count(sizes, count) == std::ssize(sizes) &&
                   all_below(system.types, system.type_names.size());
  for_each_group_kind(system, [&](const auto& groups, std::size_t /*kind*/) {
    is_filled &=
        groups.types.size() == groups.members.size() && all_below(groups.types, groups.type_names.size());
    for (const auto& members : groups.members) is_filled &= all_below(members, count);
  });
  for (const auto& [name, values] : system.attributes) {
    if (const char* const problem = problem_with_attribute_name(name))
      throw ArgumentError("system",
                          fmt::format("an attribute cannot be called {}: {}", quote(name), problem));
    is_filled &= values.size() == count;
  }
  const auto has_all_or_none = [&](const auto& names) {
    const auto has = [&](const char* name) { return system.attributes.contains(name); };
    return std::ranges::all_of(names, has) || std::ranges::none_of(names, has);
  };
  is_filled &=
      has_all_or_none(orientation_names) && has_all_or_none(spin_names) && has_all_or_none(inertia_names);
  if (!is_filled)
    throw ArgumentError("system", "to be written, it must have every array filled and every index in range");
  if ((system.box.dimensions != 2 && system.box.dimensions != 3) || !(system.box.volume() > 0))
    throw ArgumentError("system", "its box must have 2 or 3 dimensions, and enclose a volume");
}

System read_in_format(const std::filesystem::path& file, Units units) {
  switch (format_of(file)) {
    case FileFormat::gsd:
      return read_gsd(file);
    case FileFormat::xyz:
      return read_xyz(file, units);
    default:
      return read_lammps_data(file, units);
  }
}

}  // namespace

System read_system(const std::filesystem::path& file, Units units) {
  if (is_checkpoint(file)) {
    System system = read_checkpoint(file).snapshot.system;
    if (system.units != units)
      throw InputError(fmt::format("{}: the checkpoint has other units; give those of the run that wrote it",
                                   file.string()));
    return system;
  }
  System system = read_in_format(file, units);
  system.units = units;
  return system;
}

void write_system(const std::filesystem::path& file, const System& system) {
  require_filled(system);
  const FileFormat format = format_of(file);
  replace_file(file, [&](std::ostream& out) {
    if (format == FileFormat::lammps_data) return write_lammps_data(out, system);
    const std::unique_ptr<FrameWriter> writer = make_frame_writer(file);
    writer->start(out);
    writer->append(out, system, 0, 0);
  });
}

class Trajectory::Format {
 public:
  Format(const std::filesystem::path& file, std::uint64_t kept_frames)
      : file_(file), writer_(make_frame_writer(file)), frame_count_(kept_frames) {
    stream_.open(file, std::ios::binary | std::ios::out | (kept_frames > 0 ? std::ios::in : std::ios::trunc));
    if (!stream_) throw InputError(failure(kept_frames > 0 ? "continue" : "write"));
    if (kept_frames > 0) {
      resume();
    } else {
      writer_->start(stream_);
      flush();
    }
  }

  void append(const System& system, std::uint64_t step, double time) {
    require_filled(system);
    writer_->append(stream_, system, step, time);
    flush();
    ++frame_count_;
  }

  [[nodiscard]] std::uint64_t frame_count() const { return frame_count_; }

 private:
  [[nodiscard]] std::string failure(std::string_view verb,
                                    std::error_code cause = {errno, std::generic_category()}) const {
    return fmt::format("{}: cannot {} the file: {}", file_.string(), verb, cause.message());
  }

  void flush() {
    if (!stream_.flush()) throw Error(failure("write"));
  }

  void resume() {
    std::error_code error;
    const std::uint64_t size = std::filesystem::file_size(file_, error);
    if (error) throw InputError(failure("continue", error));
    const FrameWriter::Kept kept = writer_->resume(stream_, size, frame_count_);
    if (kept.frames < frame_count_) {
      throw InputError(
          fmt::format("{}: cannot continue after frame {}: the file has only {} whole frames from forcelink",
                      file_.string(), frame_count_, kept.frames));
    }
    flush();
    std::filesystem::resize_file(file_, kept.bytes, error);
    if (error) throw Error(failure("write", error));
  }

  std::filesystem::path file_;
  std::unique_ptr<FrameWriter> writer_;
  std::fstream stream_;
  std::uint64_t frame_count_;
};

Trajectory::Trajectory(const std::filesystem::path& file, std::uint64_t kept_frames)
    : format_(std::make_unique<Format>(file, kept_frames)) {}
Trajectory::Trajectory(Trajectory&& other) noexcept = default;
Trajectory& Trajectory::operator=(Trajectory&& other) noexcept = default;
Trajectory::~Trajectory() = default;

void Trajectory::append(const System& system, std::uint64_t step, double time) {
  format_->append(system, step, time);
}

std::uint64_t Trajectory::frame_count() const { return format_->frame_count(); }

}  // namespace forcelink
