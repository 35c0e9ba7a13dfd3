#include "formats/lammps_atoms.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "text/names.hpp"

namespace forcelink {

/// A row is: id, [molecule], type, [charge, or diameter and density], x, y, z, and then perhaps three image
/// flags.
struct AtomStyle {
  std::string_view name;
  bool has_molecule;
  bool has_charge;
  bool is_sphere = false;

  [[nodiscard]] std::size_t type_column() const { return has_molecule ? 2 : 1; }
  [[nodiscard]] std::size_t x_column() const { return type_column() + (is_sphere ? 3 : has_charge ? 2 : 1); }
  [[nodiscard]] std::size_t columns() const { return x_column() + 3; }
  [[nodiscard]] std::string column_names() const {
    return fmt::format("id {}type {}x y z", has_molecule ? "molecule " : "",
                       is_sphere    ? "diameter density "
                       : has_charge ? "charge "
                                    : "");
  }
};

namespace {

constexpr std::size_t image_columns = 3;
constexpr std::string_view supported_styles =
    "the supported styles are atomic, charge, bond, angle, molecular, full and sphere";

constexpr auto styles = std::to_array<AtomStyle>({
    {"atomic", false, false},
    {"charge", false, true},
    {"molecular", true, false},
    {"full", true, true},
    {"sphere", false, false, true},
});

/// Unsupported atom styles are listed, so that a heading which names one is not taken for a plain comment and
/// read in another style.
constexpr auto other_styles = std::to_array<std::string_view>(
    {"amoeba",   "apip",      "body",   "bpm",  "dielectric", "dipole",   "dpd",   "edpd",
     "electron", "ellipsoid", "hybrid", "line", "mdpd",       "meso",     "oxdna", "peri",
     "rheo",     "smd",       "sph",    "spin", "tdpd",       "template", "tri",   "wavepacket"});

/// The supported atom style of this name, or null.
const AtomStyle* find_style(std::string_view name) {
  name = name.substr(0, name.find('/'));  // as in "atomic/kk"
  if (name == "bond" || name == "angle") name = "molecular";
  const auto style = std::ranges::find(styles, name, &AtomStyle::name);
  return style == styles.end() ? nullptr : &*style;
}

/// The style that the heading's comment or the caller's `given` names, or null.
const AtomStyle* named_style(const LineReader& reader, const std::string& given) {
  const std::string_view hint = reader.first_comment_word();
  if (std::ranges::count(other_styles, hint.substr(0, hint.find('/'))) > 0)
    reader.fail(fmt::format("atom style {} is not supported; {}", quote(hint), supported_styles));
  const AtomStyle* const hinted = find_style(hint);
  if (given.empty()) return hinted;
  const AtomStyle* const style = find_style(given);
  if (style == nullptr)
    throw ArgumentError("atom_style", fmt::format("{} is not supported; {}", quote(given), supported_styles));
  if (hinted != nullptr && hinted != style) {
    reader.fail(fmt::format(R"(the heading names the atom style {}, but "atom_style" is {})", quote(hint),
                            quote(given)));
  }
  return style;
}

}  // namespace

AtomsSection::AtomsSection(const LineReader& reader, const ReadRequest& request, const LammpsTypes& types,
                           bool is_bonded)
    : reader_(reader),
      request_(request),
      types_(types),
      is_bonded_(is_bonded),
      heading_line_(reader.line_number()) {
  const AtomStyle* const style = named_style(reader, request.options.atom_style);
  is_guessed_ = style == nullptr;
  if (is_guessed_) return;
  if (is_bonded && !style->has_molecule)
    reader.fail(
        fmt::format("the atom style {} has no molecules, but the header counts bonded terms", style->name));
  readings_.push_back({style, {}});
}

void AtomsSection::read_row() {
  if (++row_count_ == 1) {
    take_columns_from_first_row();
    has_no_ids_ = !is_bonded_ && to_integer(reader_.fields()[0]) == 0;
  }
  reader_.expect_fields(columns_, column_names_);
  if (readings_.size() > 1) drop_styles_that_do_not_fit();
  for (Reading& reading : readings_) reading.rows.push_back(parse_row(*reading.style));
}

std::vector<AtomRow> AtomsSection::take_rows() {
  const AtomStyle& style = *readings_.front().style;
  if (readings_.size() > 1) {
    const AtomStyle& other = *readings_.back().style;
    reader_.fail_at(heading_line_,
                    fmt::format("the atom style is ambiguous: the rows read as {0} ({1}) and as {2} ({3}); "
                                R"(name it, as "atom_style": "{0}" or "{2}" in the config's "system")",
                                style.name, style.column_names(), other.name, other.column_names()));
  }
  if (is_guessed_) {
    const std::string guess = fmt::format(
        R"(the file names no atom style, so {} is guessed ({}{}); name the style with "atom_style")",
        style.name, style.column_names(), columns_ > style.columns() ? " and 3 image flags" : "");
    // No other style of LAMMPS has as few columns as atomic.
    if (columns_ == styles[0].columns()) {
      request_.note(guess);
    } else {
      request_.warn(guess);
    }
  }
  return std::move(readings_.front().rows);
}

void AtomsSection::take_columns_from_first_row() {
  const std::size_t found = reader_.fields().size();
  if (readings_.empty()) {
    for (const AtomStyle& style : styles) {
      if (found == style.columns() || found == style.columns() + image_columns)
        readings_.push_back({&style, {}});
    }
    if (is_bonded_ && readings_.size() > 1)
      std::erase_if(readings_, [](const Reading& reading) { return !reading.style->has_molecule; });
  }
  if (readings_.empty())
    reader_.fail(fmt::format("no atom style has {} columns; {}", found, supported_styles));

  const AtomStyle& style = *readings_.front().style;
  const bool has_images = found == style.columns() + image_columns;
  columns_ = has_images ? found : style.columns();
  column_names_ = readings_.size() > 1 ? "as in the first row"
                                       : fmt::format("style {}: {}{}", style.name, style.column_names(),
                                                     has_images ? " and 3 image flags" : "");
}

void AtomsSection::drop_styles_that_do_not_fit() {
  const auto fields = reader_.fields();
  const auto does_not_fit = [&](const Reading& reading) {
    const AtomStyle& style = *reading.style;
    if (style.is_sphere && (to_number(fields[2]).value_or(-1) < 0 || to_number(fields[3]).value_or(0) <= 0))
      return true;
    return !types_.find(fields[style.type_column()]) || (style.has_molecule && !to_integer(fields[1]));
  };
  // If no style fits, all are kept, so that parsing the row reports its fault.
  if (!std::ranges::all_of(readings_, does_not_fit)) std::erase_if(readings_, does_not_fit);
}

std::int64_t AtomsSection::read_id() const {
  const std::int64_t id = reader_.integer(0, "the atom id");
  if (has_no_ids_ && id != 0)
    reader_.fail("the first atom id is 0, but this one is not; ids start from 1, unless all are 0");
  if (!has_no_ids_ && id < 1) reader_.fail(fmt::format("the atom id must be 1 or more, not {}", id));
  return has_no_ids_ ? row_count_ : id;
}

AtomRow AtomsSection::parse_row(const AtomStyle& style) const {
  AtomRow row{.id = read_id(), .line_number = reader_.line_number()};
  if (style.has_molecule) row.molecule = reader_.integer(1, "the molecule id");
  row.type = types_.read(reader_, style.type_column());
  if (style.has_charge) row.charge = reader_.number(style.type_column() + 1, "the charge");
  if (style.is_sphere) {
    row.diameter = reader_.number(2, "the diameter");
    const double density = reader_.number(3, "the density");
    if (row.diameter < 0) reader_.fail(fmt::format("the diameter must be 0 or more, not {}", row.diameter));
    if (density <= 0) reader_.fail(fmt::format("the density must be positive, not {}", density));
    row.mass = density * lammps_sphere_volume(row.diameter);
  }
  const std::size_t x = style.x_column();
  row.position = {reader_.number(x, "x"), reader_.number(x + 1, "y"), reader_.number(x + 2, "z")};
  for (std::size_t column = style.columns(); column < columns_; ++column) {
    row.image[column - style.columns()] = reader_.small_integer(
        column, is_guessed_ ? "the atom style is not named, and in the one that is guessed, an image flag"
                            : "an image flag");
  }
  return row;
}

}  // namespace forcelink
