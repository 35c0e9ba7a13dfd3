#include "formats/checkpoint.hpp"

#include <fstream>
#include <utility>

#include <fmt/format.h>
#include <boost/crc.hpp>

#include <forcelink/error.hpp>

#include "text/input_file.hpp"
#include "text/packing.hpp"
#include "text/replace_file.hpp"

namespace forcelink {
namespace {

namespace fs = std::filesystem;

/// The magic's first byte and its line ends reveal a file that was transferred in text mode.
constexpr std::string_view magic =
    "\x89"
    "forcelink\r\n";
constexpr std::uint32_t format_version = 1;
constexpr std::size_t header_size = magic.size() + sizeof(std::uint32_t) + sizeof(std::uint64_t);
constexpr std::size_t checksum_size = sizeof(std::uint32_t);

/// A checkpoint has this section only if its system has `elements`.
constexpr const char* elements_section = "elements";
/// Likewise for `constraints`.
constexpr const char* constraints_section = "constraints";

/// Calls `section(name, fields...)` for each section that every snapshot has.
void list_sections(Snapshot& snapshot, const auto& section) {
  System& system = snapshot.system;
  Box& box = system.box;
  const auto groups = [&](const char* name, auto& kind) {
    section(name, kind.members, kind.types, kind.type_names);
  };
  section("clock", snapshot.step, snapshot.time);
  section("units", system.units);
  section("box", box.origin, box.edges, box.periodic[0], box.periodic[1], box.periodic[2], box.dimensions);
  section("particles", system.ids, system.types, system.type_names, system.masses, system.charges,
          system.molecules);
  section("motion", system.positions, system.images, system.velocities);
  groups("bonds", system.bonds);
  groups("angles", system.angles);
  groups("dihedrals", system.dihedrals);
  groups("impropers", system.impropers);
  section("attributes", system.attributes);
  section("engine", snapshot.exact);
}

/// Reads `count` bytes, or fewer at the end of the file.
std::string read_bytes(std::istream& stream, std::size_t count) {
  std::string bytes(count, '\0');
  stream.read(bytes.data(), static_cast<std::streamsize>(count));
  bytes.resize(stream.gcount());
  return bytes;
}

Sections read_sections(std::istream& stream, std::uint64_t file_size) {
  const std::string header = read_bytes(stream, header_size);
  if (!header.starts_with(magic)) throw InputError("this is not a forcelink checkpoint");
  if (file_size < header_size + checksum_size) throw InputError("the checkpoint is damaged: it is cut short");
  std::uint32_t version = 0;
  std::uint64_t stated_size = 0;
  Unpacker(std::string_view(header).substr(magic.size()))(version, stated_size);
  if (version != format_version) {
    throw InputError(
        fmt::format("this forcelink reads checkpoints of version {}, not {}", format_version, version));
  }
  if (stated_size != file_size) {
    throw InputError(fmt::format("the checkpoint is damaged: it has {} bytes, and should have {}", file_size,
                                 stated_size));
  }

  const std::string body = read_bytes(stream, file_size - header_size - checksum_size);
  boost::crc_32_type crc;
  crc.process_bytes(header.data(), header.size());
  crc.process_bytes(body.data(), body.size());
  if (read_bytes(stream, checksum_size) != pack(std::uint32_t{crc.checksum()}))
    throw InputError("the checkpoint is damaged: its checksum is wrong");

  Sections sections;
  for (Unpacker unpack(body); !unpack.at_end();) {
    std::string name;
    unpack(name);
    unpack(sections[name]);
  }
  return sections;
}

}  // namespace

bool is_checkpoint(const fs::path& file) {
  std::error_code unreadable;
  if (!fs::is_regular_file(file, unreadable)) return false;  // a look into a pipe would use up its bytes
  std::ifstream stream(file, std::ios::binary);
  return read_bytes(stream, magic.size()) == magic;
}

Checkpoint read_checkpoint(const fs::path& file) {
  std::ifstream stream = open_input(file);
  try {
    if (!fs::is_regular_file(file)) throw InputError("a checkpoint must be a regular file");
    Checkpoint checkpoint{.sections = read_sections(stream, fs::file_size(file))};
    list_sections(checkpoint.snapshot, [&](const char* name, auto&... fields) {
      const auto section = checkpoint.sections.extract(name);
      if (!section) throw InputError(fmt::format("the checkpoint has no section \"{}\"", name));
      Unpacker(section.mapped())(fields...);
    });
    if (const auto section = checkpoint.sections.extract(elements_section))
      Unpacker(section.mapped())(checkpoint.snapshot.system.elements);
    if (const auto section = checkpoint.sections.extract(constraints_section)) {
      Groups<2>& held = checkpoint.snapshot.system.constraints;
      Unpacker(section.mapped())(held.members, held.types, held.type_names);
    }
    if (const Units units = checkpoint.snapshot.system.units; units < Units::lj || units > Units::si)
      throw InputError("the checkpoint has units that this forcelink does not know");
    return checkpoint;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

void write_checkpoint(const fs::path& file, Checkpoint checkpoint) {
  Sections& sections = checkpoint.sections;
  list_sections(checkpoint.snapshot,
                [&](const char* name, const auto&... fields) { sections[name] = pack(fields...); });
  if (const std::vector<std::string>& elements = checkpoint.snapshot.system.elements; !elements.empty())
    sections[elements_section] = pack(elements);
  if (const Groups<2>& held = checkpoint.snapshot.system.constraints; !held.type_names.empty())
    sections[constraints_section] = pack(held.members, held.types, held.type_names);
  std::uint64_t size = header_size + checksum_size;
  for (const auto& [name, bytes] : sections) size += 2 * sizeof(std::uint64_t) + name.size() + bytes.size();

  replace_file(file, [&](std::ostream& stream) {
    boost::crc_32_type crc;
    const auto put = [&](std::string_view bytes) {
      crc.process_bytes(bytes.data(), bytes.size());
      stream << bytes;
    };
    put(magic);
    put(pack(format_version, size));
    for (const auto& [name, bytes] : sections) {
      put(pack(name, std::uint64_t{bytes.size()}));
      put(bytes);
    }
    stream << pack(std::uint32_t{crc.checksum()});
  });
}

}  // namespace forcelink
