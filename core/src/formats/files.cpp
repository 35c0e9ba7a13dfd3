// Writes particle files and trajectories, in the format that their names give.
#include "formats/files.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <fmt/format.h>
#include <boost/crc.hpp>

#include <forcelink/error.hpp>
#include <forcelink/files.hpp>

#include "formats/file_format.hpp"
#include "formats/foreign_formats.hpp"
#include "formats/gsd.hpp"
#include "formats/lammps_data.hpp"
#include "formats/lammps_dump.hpp"
#include "formats/limits.hpp"
#include "formats/xyz.hpp"
#include "system/arrays.hpp"
#include "system/attributes.hpp"
#include "text/names.hpp"
#include "text/replace_file.hpp"

namespace forcelink {
namespace {

std::unique_ptr<FrameWriter> make_frame_writer(const std::filesystem::path& file) {
  const FileFormat format = format_of(file);
  if (format == FileFormat::lammps_data)
    throw InputError(fmt::format(
        "{}: the name of a trajectory must end in .gsd, .xyz, .extxyz, .dump or .lammpstrj", file.string()));
  if (format == FileFormat::lammps_dump) return make_dump_writer();
  return format == FileFormat::gsd ? make_gsd_writer() : make_xyz_writer();
}

void require_writable(const System& system, const Bodies& bodies) {
  if (const auto problem = broken_limit(system)) throw ArgumentError("system", *problem);
  const auto all_below = [](const auto& indices, std::size_t limit) {
    return std::ranges::all_of(indices, [&](std::uint32_t index) { return index < limit; });
  };
  const std::size_t count = system.positions.size();
  const std::array sizes = {system.velocities.size(), system.ids.size(),   system.masses.size(),
                            system.charges.size(),    system.types.size(), system.images.size(),
                            system.molecules.size()};
  bool is_filled = count > 0 && std::ranges::count(sizes, count) == std::ssize(sizes) &&
                   all_below(system.types, system.type_names.size());
  for_each_kind_of_group([&](auto kind) {
    const auto& groups = system.*kind;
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
  if (!bodies.empty() && bodies.size() != count)
    throw ArgumentError("bodies", fmt::format("there are {} for {} particles", bodies.size(), count));
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const auto first = static_cast<std::size_t>(bodies[i]);
    if (bodies[i] != -1 &&
        (first > i || system.molecules[i] == 0 || system.molecules[i] != system.molecules[first]))
      throw ArgumentError("bodies", fmt::format("that of particle {} is neither -1 nor the index of the "
                                                "first member, with the same molecule id other than 0",
                                                system.ids[i]));
  }
}

void write_in_format(std::ostream& out, const std::filesystem::path& file, const System& system,
                     std::uint64_t step, double time, const Bodies& bodies) {
  require_writable(system, bodies);
  refuse_foreign_name(file);
  if (format_of(file) == FileFormat::lammps_data) return write_lammps_data(out, system);
  const std::unique_ptr<FrameWriter> writer = make_frame_writer(file);
  writer->start(out);
  writer->append(out, system, step, time, bodies);
}

}  // namespace

void write_system(const std::filesystem::path& file, const System& system, std::uint64_t step, double time) {
  write_system(file, system, step, time, {});
}

void write_system(const std::filesystem::path& file, const System& system, std::uint64_t step, double time,
                  const Bodies& bodies) {
  replace_file(file, [&](std::ostream& out) { write_in_format(out, file, system, step, time, bodies); });
}

void check_format_holds(const std::filesystem::path& file, const System& system) {
  std::ostream nowhere(nullptr);
  write_in_format(nowhere, file, system, 0, 0, {});
}

class Trajectory::Format {
 public:
  Format(const std::filesystem::path& file, std::uint64_t kept_frames, std::uint32_t kept_checksum)
      : file_(file), writer_(make_frame_writer(file)), frame_count_(kept_frames) {
    const std::ios::openmode mode = std::ios::binary | std::ios::in | std::ios::out;
    stream_.open(file, kept_frames > 0 ? mode : mode | std::ios::trunc);
    if (!stream_) throw InputError(failure(kept_frames > 0 ? "continue" : "write"));
    if (kept_frames > 0) {
      resume(kept_checksum);
    } else {
      writer_->start(stream_);
      flush();
    }
  }

  void append(const System& system, std::uint64_t step, double time, const Bodies& bodies) {
    require_writable(system, bodies);
    writer_->append(stream_, system, step, time, bodies);
    flush();
    ++frame_count_;
  }

  [[nodiscard]] std::uint64_t frame_count() const { return frame_count_; }

  std::uint32_t checksum() {
    if (frame_count_ == 0) return 0;
    const auto [first, end] = writer_->last_frame();
    std::string block(1 << 16, '\0');
    boost::crc_32_type crc;
    stream_.seekg(static_cast<std::streamoff>(first));
    for (std::uint64_t at = first; at < end; at += block.size()) {
      block.resize(std::min<std::uint64_t>(block.size(), end - at));
      if (!stream_.read(block.data(), std::ssize(block)))
        throw Error(fmt::format("{}: cannot read the last frame back", file_.string()));
      crc.process_bytes(block.data(), block.size());
    }
    return crc.checksum();
  }

 private:
  [[nodiscard]] std::string failure(std::string_view verb,
                                    std::error_code cause = {errno, std::generic_category()}) const {
    return fmt::format("{}: cannot {} the file: {}", file_.string(), verb, cause.message());
  }

  void flush() {
    if (!stream_.flush()) throw Error(failure("write"));
  }

  void resume(std::uint32_t kept_checksum) {
    std::error_code error;
    const std::uint64_t size = std::filesystem::file_size(file_, error);
    if (error) throw InputError(failure("continue", error));
    const std::uint64_t found = writer_->resume(stream_, size, frame_count_);
    if (found < frame_count_) {
      throw InputError(
          fmt::format("{}: cannot continue after frame {}: the file has only {} whole frames from forcelink",
                      file_.string(), frame_count_, found));
    }
    if (kept_checksum != 0 && checksum() != kept_checksum) {
      throw InputError(
          fmt::format("{}: cannot continue after frame {}: that frame has changed, or is of another run",
                      file_.string(), frame_count_));
    }
    writer_->forget_later_frames(stream_);
    flush();
    std::filesystem::resize_file(file_, writer_->last_frame().end, error);
    if (error) throw Error(failure("write", error));
  }

  std::filesystem::path file_;
  std::unique_ptr<FrameWriter> writer_;
  std::fstream stream_;
  std::uint64_t frame_count_;
};

Trajectory::Trajectory(const std::filesystem::path& file, std::uint64_t kept_frames, std::uint32_t checksum)
    : format_(std::make_unique<Format>(file, kept_frames, checksum)) {}
Trajectory::Trajectory(Trajectory&& other) noexcept = default;
Trajectory& Trajectory::operator=(Trajectory&& other) noexcept = default;
Trajectory::~Trajectory() = default;

void Trajectory::append(const System& system, std::uint64_t step, double time) {
  format_->append(system, step, time, {});
}

void Trajectory::append(const System& system, std::uint64_t step, double time, const Bodies& bodies) {
  format_->append(system, step, time, bodies);
}

std::uint64_t Trajectory::frame_count() const { return format_->frame_count(); }

std::uint32_t Trajectory::checksum() const { return format_->checksum(); }

}  // namespace forcelink
