#include "formats/lammps_data.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "formats/group_kinds.hpp"
#include "formats/lammps_atoms.hpp"
#include "formats/lammps_header.hpp"
#include "formats/lammps_masses.hpp"
#include "formats/lammps_types.hpp"
#include "system/attributes.hpp"
#include "text/line_reader.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

struct VelocityRow {
  std::int64_t id = 0;
  std::uint64_t line_number = 0;
  Vector velocity{};
  std::optional<Vector> spin{};
};

struct GroupRow {
  std::array<std::int64_t, 4> ids{};
  std::uint64_t line_number = 0;
  std::uint32_t type = 0;
};

/// Reads one file. Each section's reader starts on its heading, and stops on the next one or at the end.
class DataReader {
 public:
  explicit DataReader(const ReadRequest& request)
      : request_(request), reader_(request.file), header_(read_lammps_header(reader_)) {
    if (!header_.units.empty()) request.check_units(header_.units);
    for (std::size_t kind = 0; kind < lammps_kinds.size(); ++kind)
      types_.emplace_back(std::string(lammps_kinds[kind].name), header_.type_counts[kind]);
  }

  ParticleFile read() {
    std::set<std::string, std::less<>> seen;
    while (!reader_.at_end()) {
      const std::string name = reader_.words();
      if (!seen.insert(name).second) reader_.fail(fmt::format("a second {} section", quote(name)));
      read_section(name);
    }
    for (std::size_t kind = 0; kind < lammps_kinds.size(); ++kind) {
      if (header_.counts[kind] == 0 || seen.contains(lammps_kinds[kind].section)) continue;
      reader_.fail(fmt::format("the file ends with no {} section, but the header counts {} {}",
                               lammps_kinds[kind].section, header_.counts[kind], lammps_kinds[kind].plural));
    }
    ParticleFile result{assemble(), {true, true, header_.has_depth}};
    if (!coeffs_sections_.empty() && !request_.ignores("coeffs")) {
      request_.warn(fmt::format(
          R"(nothing reads its {}: forces come only from "interactions", where "lammps_style" reads them. )"
          R"("ignore": ["coeffs"] silences this)",
          join_names(coeffs_sections_)));
    }
    return result;
  }

 private:
  void read_section(const std::string& name) {
    const auto kind_with = [&](std::string_view LammpsKind::*heading) {
      return static_cast<std::size_t>(std::ranges::find(lammps_kinds, name, heading) - lammps_kinds.begin());
    };
    if (name == "Atoms") {
      const auto group_counts = std::span(header_.counts).subspan(1);
      AtomsSection section(reader_, request_, types_[0], std::ranges::max(group_counts) > 0);
      read_row_for_each(0, [&] { section.read_row(); });
      atoms_ = section.take_rows();
    } else if (name == "Velocities") {
      read_row_for_each(0, [&] { read_velocity(); });
    } else if (name == "Masses") {
      read_row_for_each_type(0, [&] { masses_.read_row(reader_, types_[0]); });
    } else if (const std::size_t kind = kind_with(&LammpsKind::section); kind < lammps_kinds.size()) {
      read_row_for_each(kind, [&] { read_group(kind); });
    } else if (const std::size_t labelled = kind_with(&LammpsKind::label_section);
               labelled < lammps_kinds.size()) {
      reader_.allow_hash_in_words();  // as in the label C#N
      read_row_for_each_type(labelled, [&] { types_[labelled].read_label(reader_); });
    } else if (name.ends_with(" Coeffs")) {
      if (!request_.ignores(name)) coeffs_sections_.push_back(quote(name));
      while (next_row_of_section(reader_)) continue;
    } else {
      std::vector<std::string> known = {"Velocities", "Masses", "Pair Coeffs"};
      for (const LammpsKind& other : lammps_kinds) {
        known.emplace_back(other.section);
        known.emplace_back(other.label_section);
      }
      reader_.fail(fmt::format("unknown section {}; the nearest name is {}", quote(name),
                               quote(nearest_name(name, known))));
    }
  }

  void read_row_for_each(std::size_t kind, const std::function<void()>& read_row) {
    read_rows(header_.counts[kind], lammps_kinds[kind].plural, read_row);
  }

  void read_row_for_each_type(std::size_t kind, const std::function<void()>& read_row) {
    read_rows(header_.type_counts[kind], fmt::format("{} types", lammps_kinds[kind].name), read_row);
  }

  /// Calls `read_row` on each row of a section that should have one for each of the header's `things`.
  void read_rows(std::uint64_t count, std::string_view things, const std::function<void()>& read_row) {
    const std::string section = reader_.words();
    if (count > 0) skip_captions(reader_);
    std::uint64_t rows = 0;
    for (; next_row_of_section(reader_); ++rows) {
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

  void read_velocity() {
    // If the Atoms section is still to come, assemble() holds the rows against its style.
    const bool has_spin = atoms_.empty() ? reader_.fields().size() == 7 : has_spheres();
    reader_.expect_fields(has_spin ? 7 : 4, has_spin ? "id vx vy vz wx wy wz" : "id vx vy vz");
    velocities_.push_back({reader_.integer(0, "the atom id"),
                           reader_.line_number(),
                           {reader_.number(1, "vx"), reader_.number(2, "vy"), reader_.number(3, "vz")}});
    if (has_spin)
      velocities_.back().spin = {reader_.number(4, "wx"), reader_.number(5, "wy"), reader_.number(6, "wz")};
  }

  [[nodiscard]] bool has_spheres() const { return !atoms_.empty() && atoms_.front().mass; }

  void read_group(std::size_t kind) {
    const std::size_t size = std::min<std::size_t>(kind + 1, 4);
    reader_.expect_fields(2 + size, "id, type and the atoms' ids");
    static_cast<void>(reader_.integer(0, "the id"));
    GroupRow row{.line_number = reader_.line_number(), .type = types_[kind].read(reader_, 1)};
    for (std::size_t k = 0; k < size; ++k) {
      row.ids[k] = reader_.integer(2 + k, "an atom id");
      if (std::ranges::count(std::span(row.ids).first(k), row.ids[k]) > 0)
        reader_.fail(fmt::format("atom {} is in this {} twice", row.ids[k], lammps_kinds[kind].name));
    }
    groups_[kind].push_back(row);
  }

  template <class Row> void sort_by_unique_id(std::vector<Row>& rows) const {
    if (!std::ranges::is_sorted(rows, {}, &Row::id)) std::ranges::stable_sort(rows, {}, &Row::id);
    const auto first = std::ranges::adjacent_find(rows, {}, &Row::id);
    if (first == rows.end()) return;
    reader_.fail_at(std::next(first)->line_number, fmt::format("duplicate atom id {}; it is also on line {}",
                                                               first->id, first->line_number));
  }

  /// The index in the sorted `atoms_` of an id that the given line refers to.
  [[nodiscard]] std::uint32_t index_of(std::int64_t id, std::uint64_t line_number) const {
    if (id > 0 && std::cmp_less_equal(id, atoms_.size()) && atoms_[id - 1].id == id)
      return static_cast<std::uint32_t>(id - 1);
    const auto atom = std::ranges::lower_bound(atoms_, id, {}, &AtomRow::id);
    if (atom == atoms_.end() || atom->id != id)
      reader_.fail_at(line_number, fmt::format("no atom has the id {}", id));
    return static_cast<std::uint32_t>(atom - atoms_.begin());
  }

  void add_velocities(System& system) const {
    system.velocities.resize(atoms_.size());
    std::vector<Vector> spins(has_spheres() ? velocities_.size() : 0);
    for (const VelocityRow& row : velocities_) {
      if (row.spin.has_value() != has_spheres())
        reader_.fail_at(row.line_number,
                        "a row of Velocities has 7 columns in the atom style sphere, and otherwise 4");
      const std::uint32_t i = index_of(row.id, row.line_number);
      system.velocities[i] = row.velocity;
      if (row.spin) spins[i] = *row.spin;
    }
    for (std::size_t k = 0; k < 3; ++k) {
      for (const Vector& spin : spins) system.attributes[spin_names[k]].push_back(spin[k]);
    }
  }

  System assemble() {
    sort_by_unique_id(atoms_);
    sort_by_unique_id(velocities_);
    System system{.box = header_.box, .units = request_.units};
    system.type_names = types_[0].names();
    const auto reserve = [&](auto&... arrays) { (arrays.reserve(atoms_.size()), ...); };
    reserve(system.ids, system.types, system.masses, system.charges, system.positions, system.images,
            system.molecules);
    for (const AtomRow& atom : atoms_) {
      system.ids.push_back(atom.id);
      system.types.push_back(atom.type);
      if (atom.mass) {
        system.masses.push_back(*atom.mass);
        system.attributes[diameter_name].push_back(atom.diameter);
      }
      system.charges.push_back(atom.charge);
      system.positions.push_back(atom.position);
      system.images.push_back(atom.image);
      system.molecules.push_back(atom.molecule);
      if (!header_.has_depth && atom.position[2] != 0)
        reader_.fail_at(atom.line_number, R"(z is not 0, but the header has no "zlo zhi" or "cvec" line)");
    }
    masses_.apply_to(system);
    request_.supply_masses(system);
    add_velocities(system);
    for_each_group_kind(system, [&](auto& groups, std::size_t kind) {
      groups.type_names = types_[kind].names();
      for (const GroupRow& row : groups_[kind]) {
        groups.types.push_back(row.type);
        auto& members = groups.members.emplace_back();
        for (std::size_t k = 0; k < members.size(); ++k) members[k] = index_of(row.ids[k], row.line_number);
      }
    });
    return system;
  }

  const ReadRequest& request_;
  LineReader reader_;
  LammpsHeader header_;
  std::vector<LammpsTypes> types_;  ///< by kind
  MassesSection masses_;
  std::vector<std::string> coeffs_sections_;
  std::vector<AtomRow> atoms_;
  std::vector<VelocityRow> velocities_;
  std::array<std::vector<GroupRow>, lammps_kinds.size()> groups_;
};

}  // namespace

ParticleFile read_lammps_data(const ReadRequest& request) { return DataReader(request).read(); }

}  // namespace forcelink
