#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "formats/attribute_columns.hpp"
#include "formats/xyz.hpp"
#include "formats/xyz_box.hpp"
#include "formats/xyz_columns.hpp"
#include "formats/xyz_frames.hpp"
#include "formats/xyz_keys.hpp"
#include "formats/xyz_types.hpp"
#include "formats/xyz_velocities.hpp"
#include "text/letter_case.hpp"
#include "text/line_reader.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

/// Reads the rows of one frame.
class XyzReader {
 public:
  /// `reader` is on the line of keys. It and `request` must outlive the object.
  XyzReader(LineReader& reader, const ReadRequest& request, const XyzKeys& keys)
      : reader_(reader),
        request_(request),
        keys_line_(reader.line_number()),
        system_{.box = read_xyz_box(reader, keys), .units = request.units},
        columns_(find_xyz_columns(reader, keys)),
        types_(reader, keys, columns_),
        velocities_(reader, request, columns_, keys.find(xyz_units_key).has_value()),
        unread_(columns_.unusable) {
    for (const XyzColumns::Run& run : columns_.attributes) attributes_.push_back({run});
  }

  void read_row() {
    const std::size_t found = reader_.fields().size();
    if (!columns_.is_plain || found < columns_.count)
      reader_.expect_fields(columns_.count, columns_.is_plain ? "species x y z" : "as Properties says");
    has_unnamed_columns_ |= found > columns_.count;
    system_.types.push_back(types_.read());
    if (columns_.mass) system_.masses.push_back(read_mass(*columns_.mass));
    system_.positions.push_back(read_xyz_vector(reader_, columns_.position, "a coordinate"));
    system_.velocities.push_back(velocities_.read(types_.species()));
    system_.charges.push_back(columns_.charge ? reader_.number(*columns_.charge, "the charge") : 0);
    system_.ids.push_back(columns_.id ? read_whole_number(*columns_.id, "the id") : 0);
    system_.molecules.push_back(columns_.molecule ? read_whole_number(*columns_.molecule, "the molecule id")
                                                  : 0);
    Image& image = system_.images.emplace_back();
    for (std::size_t k = 0; k < 3; ++k) {
      if (const auto column = columns_.image[k]) image[k] = reader_.small_integer(*column, "an image flag");
    }
    if (columns_.move_mask) read_move_mask(*columns_.move_mask);
    for (auto attribute = attributes_.begin(); attribute != attributes_.end();)
      attribute = read_attribute(*attribute) ? attribute + 1 : attributes_.erase(attribute);
  }

  ParticleFile finish() {
    types_.apply_to(system_);
    // As in LAMMPS data, ids that are all 0 stand for none.
    if (std::ranges::count(system_.ids, 0) == std::ssize(system_.ids))
      std::iota(system_.ids.begin(), system_.ids.end(), 1);
    request_.supply_masses(system_);
    add_attributes();
    if (const auto twice = sort_particles_by_id(system_)) {
      reader_.fail_at(
          keys_line_,
          fmt::format("two particles have the id {}; to number the rows from 1, rename the column id",
                      *twice));
    }
    ParticleFile result;
    for (std::size_t k = 0; k < 3; ++k) result.has_edge[k] = system_.box.edges[k] != Vector{};
    complete_edges(system_.box, system_.positions);
    if (!(system_.box.volume() > 0))
      reader_.fail_at(keys_line_, "the edges of the Lattice enclose no volume");
    result.system = std::move(system_);
    return result;
  }

 private:
  struct AttributeRows {
    XyzColumns::Run run;
    std::vector<double> rows{};
  };

  [[nodiscard]] double read_mass(std::size_t column) const {
    const double mass = reader_.number(column, "the mass");
    if (mass < 0) reader_.fail(fmt::format("the mass must be 0 or more, not {}", mass));
    return mass;
  }

  /// Also accepts a whole number written as a real, such as 7.000 in a column of the type R.
  [[nodiscard]] std::int64_t read_whole_number(std::size_t column, std::string_view what) const {
    const std::string_view field = reader_.fields()[column];
    const std::size_t last = field.find_last_not_of('0');
    const bool ends_in_zeros = last != std::string_view::npos && field[last] == '.';
    const auto number = to_integer(ends_in_zeros ? field.substr(0, last) : field);
    return number ? *number : reader_.integer(column, what);
  }

  /// One column serves all three axes.
  void read_move_mask(const XyzColumns::Run& mask) {
    if (mask.width != 1 && mask.width != 3)
      reader_.fail_at(keys_line_, fmt::format("{} must have 1 or 3 columns", mask.name));
    for (std::size_t k = 0; k < 3; ++k) {
      const std::string_view field = reader_.fields()[mask.first + k % mask.width];
      const bool is_fixed =
          equal_in_any_case(field, "F") || equal_in_any_case(field, "false") || to_number(field) == 0.0;
      move_mask_.push_back(is_fixed ? 0 : 1);
    }
  }

  /// Reads the attribute's fields of the current row. Returns false if one is not a finite number.
  bool read_attribute(AttributeRows& attribute) {
    for (const std::string_view field : reader_.fields().subspan(attribute.run.first, attribute.run.width)) {
      const std::optional<double> number = to_number(field);
      if (!number) {
        unread_.push_back(attribute.run.name);
        return false;
      }
      attribute.rows.push_back(*number);
    }
    return true;
  }

  void add_attributes() {
    if (std::ranges::count(move_mask_, 0) > 0 && !request_.ignores("constraints"))
      add_column(system_.attributes, "move_mask", 3, move_mask_);
    for (const auto& [run, rows] : attributes_) add_column(system_.attributes, run.name, run.width, rows);
    for (std::string& name : drop_unusable_attributes(system_)) unread_.push_back(std::move(name));
    request_.warn_of_unread_columns(unread_);
    if (has_unnamed_columns_)
      request_.warn("the columns after species, x, y and z are not read; name them with the key Properties");
  }

  LineReader& reader_;
  const ReadRequest& request_;
  std::uint64_t keys_line_;
  System system_;
  XyzColumns columns_;
  XyzTypes types_;
  XyzVelocities velocities_;
  std::vector<std::string> unread_;  ///< the names of columns
  std::vector<AttributeRows> attributes_;
  std::vector<double> move_mask_;
  bool has_unnamed_columns_ = false;
};

}  // namespace

ParticleFile read_xyz(const ReadRequest& request) {
  LineReader reader(request.file);
  const std::uint64_t count = enter_xyz_frame(reader, request);
  const XyzKeys keys(reader);
  if (const auto units = keys.find(xyz_units_key)) request.check_units(*units);
  // Other programs use the key "units" for all kinds of things, so only the name of a unit system counts.
  if (const auto units = keys.find("units");
      units && (*units == "lj" || *units == "real" || *units == "metal" || *units == "si"))
    request.check_units(*units);
  XyzReader frame(reader, request, keys);
  reader.allow_hash_in_words();
  for (std::uint64_t row = 0; row < count; ++row) {
    next_xyz_row(reader, row, count);
    frame.read_row();
  }
  if (next_xyz_frame(reader, count)) request.warn_unless_frame_is_chosen("several");
  return frame.finish();
}

}  // namespace forcelink
