#include "formats/lammps_data.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "formats/lammps_atoms.hpp"
#include "formats/lammps_header.hpp"
#include "formats/lammps_types.hpp"
#include "text/line_reader.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

struct VelocityRow {
  std::int64_t id = 0;
  std::uint64_t line_number = 0;
  Vector velocity{};
};

/// Reads one file. Each section's reader starts on its heading, and stops on the next one or at the end.
class DataReader {
 public:
  explicit DataReader(const std::filesystem::path& file)
      : reader_(file), header_(read_lammps_header(reader_)), types_("atom", header_.atom_types) {}

  System read() {
    std::set<std::string> seen;
    while (!reader_.at_end()) {
      const std::string name = reader_.words();
      if (!seen.insert(name).second) reader_.fail(fmt::format("a second {} section", quote(name)));
      read_section(name);
    }
    if (atoms_.empty()) reader_.fail("the file ends with no Atoms section");
    if (masses_.empty()) reader_.fail("the file ends with no Masses section; each atom type needs a mass");
    return assemble();
  }

 private:
  void read_section(const std::string& name) {
    if (name == "Atoms") {
      AtomsSection section(reader_, types_);
      read_rows(header_.atoms, "atoms", [&] { section.read_row(); });
      atoms_ = section.take_rows();
    } else if (name == "Velocities") {
      read_rows(header_.atoms, "atoms", [&] { read_velocity(); });
    } else if (name == "Masses") {
      read_rows(header_.atom_types, "atom types", [&] { read_mass(); });
    } else if (name == "Atom Type Labels") {
      read_rows(header_.atom_types, "atom types", [&] { types_.read_label(reader_); });
    } else if (name.ends_with(" Coeffs") || name.ends_with(" Type Labels")) {
      while (next_row_of_section()) continue;
    } else if (name == "Bonds" || name == "Angles" || name == "Dihedrals" || name == "Impropers") {
      // Some writers leave the heading of an empty section.
      if (next_row_of_section()) reader_.fail(fmt::format("a {} section is not supported", name));
    } else {
      const std::vector<std::string> known = {"Atoms", "Velocities", "Masses", "Atom Type Labels"};
      reader_.fail(fmt::format("unknown section {}; the nearest name is {}", quote(name),
                               quote(nearest_name(name, known))));
    }
  }

  bool next_row_of_section() { return reader_.next_row() && !at_section_heading(reader_); }

  /// Calls `read_row` on each row of a section that should have one for each of the header's `things`.
  template <class ReadRow>
  void read_rows(std::uint64_t count, std::string_view things, const ReadRow& read_row) {
    const std::string section = reader_.words();
    std::uint64_t rows = 0;
    for (; next_row_of_section(); ++rows) {
      if (rows == count) {
        reader_.fail(
            fmt::format("the header counts {} {}, but the {} section has more rows", count, things, section));
      }
      read_row();
    }
    if (rows < count) {
      reader_.fail(fmt::format("the header counts {} {}, but the {} ends after {} row{} of {}", count, things,
                               reader_.at_end() ? "file" : "section", rows, rows == 1 ? "" : "s", section));
    }
  }

  void read_mass() {
    reader_.expect_fields(2, "type mass");
    const std::uint32_t type = types_.read(reader_, 0);
    const double mass = reader_.number(1, "the mass");
    if (mass <= 0) reader_.fail(fmt::format("the mass must be positive, not {}", mass));
    if (!masses_.emplace(type, mass).second)
      reader_.fail(fmt::format("atom type {} has a mass already", type + 1));
  }

  void read_velocity() {
    reader_.expect_fields(4, "id vx vy vz");
    velocities_.push_back({reader_.integer(0, "the atom id"),
                           reader_.line_number(),
                           {reader_.number(1, "vx"), reader_.number(2, "vy"), reader_.number(3, "vz")}});
  }

  template <class Row> void sort_by_unique_id(std::vector<Row>& rows) const {
    if (!std::ranges::is_sorted(rows, {}, &Row::id)) std::ranges::stable_sort(rows, {}, &Row::id);
    const auto first = std::ranges::adjacent_find(rows, {}, &Row::id);
    if (first == rows.end()) return;
    reader_.fail_at(std::next(first)->line_number, fmt::format("duplicate atom id {}; it is also on line {}",
                                                               first->id, first->line_number));
  }

  /// The index in the sorted `atoms_` of an id that the given line refers to.
  [[nodiscard]] std::size_t index_of(std::int64_t id, std::uint64_t line_number) const {
    const auto atom = std::ranges::lower_bound(atoms_, id, {}, &AtomRow::id);
    if (atom == atoms_.end() || atom->id != id)
      reader_.fail_at(line_number, fmt::format("no atom has the id {}", id));
    return static_cast<std::size_t>(atom - atoms_.begin());
  }

  System assemble() {
    sort_by_unique_id(atoms_);
    sort_by_unique_id(velocities_);
    System system;
    system.box = header_.box;
    system.type_names = types_.names();
    for (const AtomRow& atom : atoms_) {
      system.ids.push_back(atom.id);
      system.types.push_back(atom.type);
      system.masses.push_back(masses_.at(atom.type));
      system.charges.push_back(atom.charge);
      system.positions.push_back(atom.position);
    }
    system.velocities.resize(atoms_.size());
    for (const VelocityRow& row : velocities_)
      system.velocities[index_of(row.id, row.line_number)] = row.velocity;
    return system;
  }

  LineReader reader_;
  LammpsHeader header_;
  LammpsTypes types_;
  std::map<std::uint32_t, double> masses_;
  std::vector<AtomRow> atoms_;
  std::vector<VelocityRow> velocities_;
};

}  // namespace

System read_lammps_data(const std::filesystem::path& file) { return DataReader(file).read(); }

}  // namespace forcelink
