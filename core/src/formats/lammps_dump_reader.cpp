// Reads the rows of one frame of a LAMMPS dump.
#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "formats/attribute_columns.hpp"
#include "formats/escaped_names.hpp"
#include "formats/lammps_dump.hpp"
#include "formats/lammps_dump_frames.hpp"
#include "formats/limits.hpp"
#include "system/attributes.hpp"
#include "system/box.hpp"
#include "system/elements.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

using DumpColumn = std::optional<std::size_t>;
using DumpColumns = std::array<DumpColumn, 3>;

/// c_stress[1] becomes c_stress_1.
std::string attribute_for(std::string column) {
  const auto* const alias = std::ranges::find(dump_aliases, column, &DumpAlias::column);
  if (alias != dump_aliases.end()) return std::string(alias->attribute);
  if (column == "radius") return diameter_name;
  std::ranges::replace(column, '[', '_');
  std::erase(column, ']');
  return column;
}

class DumpReader {
 public:
  /// `reader` is on the line that names the columns. All three must outlive the object.
  DumpReader(LineReader& reader, const ReadRequest& request, const DumpHeader& header)
      : reader_(reader),
        request_(request),
        names_(header.columns),
        system_{.box = header.box, .units = request.units} {
    choose_positions();
    for (std::size_t column = 0; column < names_.size(); ++column) {
      if (std::ranges::count(standard_dump_columns, names_[column]) > 0) continue;
      if (const std::string name = attribute_for(names_[column]);
          problem_with_attribute_name(name) == nullptr) {
        attributes_.try_emplace(name, column);
      } else {
        unread_.push_back(names_[column]);
      }
    }
  }

  void read_row() {
    reader_.expect_fields(names_.size(), "as ITEM: ATOMS says");
    system_.ids.push_back(id_ ? reader_.integer(*id_, "the id") : std::ssize(system_.ids) + 1);
    system_.molecules.push_back(molecule_ ? reader_.integer(*molecule_, "the molecule id") : 0);
    system_.types.push_back(read_type());
    system_.charges.push_back(charge_ ? reader_.number(*charge_, "the charge") : 0);
    if (mass_ && system_.masses.emplace_back(reader_.number(*mass_, "the mass")) < 0)
      reader_.fail("the mass must be 0 or more");
    system_.positions.push_back(read_position());
    system_.velocities.push_back(read_vector(velocity_, "a velocity"));
    Image& image = system_.images.emplace_back();
    for (std::size_t k = 0; k < 3; ++k) {
      if (const DumpColumn column = image_[k]) image[k] = reader_.small_integer(*column, "an image flag");
    }
    std::erase_if(attributes_, [&](const auto& entry) { return !read_attribute(entry.first, entry.second); });
  }

  System finish() {
    if (!label_) name_types_by_elements();
    for (std::size_t type = 0; type < system_.type_names.size(); ++type) {
      if (system_.type_names[type].empty()) system_.type_names[type] = std::to_string(type + 1);
    }
    std::vector<std::string> names = system_.type_names;
    std::ranges::sort(names);
    if (const auto twice = std::ranges::adjacent_find(names); twice != names.end())
      reader_.fail_file(fmt::format("two types are called {}", quote(*twice)));
    if (!system_.elements.empty()) system_.elements.resize(names.size());
    request_.supply_masses(system_);
    for (std::string& name : drop_unusable_attributes(system_)) unread_.push_back(std::move(name));
    request_.warn_of_unread_columns(unread_);
    if (const auto twice = sort_particles_by_id(system_))
      reader_.fail_file(fmt::format("two atoms have the id {}", *twice));
    return std::move(system_);
  }

 private:
  [[nodiscard]] DumpColumn find(std::string_view name) const {
    const auto found = std::ranges::find(names_, name);
    return found == names_.end() ? DumpColumn() : DumpColumn(found - names_.begin());
  }

  [[nodiscard]] DumpColumns find_vector(std::string_view prefix, std::string_view suffix) const {
    const auto along = [&](char axis) { return find(fmt::format("{}{}{}", prefix, axis, suffix)); };
    return {along('x'), along('y'), along('z')};
  }

  /// Wrapped positions have the most digits, but only unwrapped ones know the images without flags. Each axis
  /// has its own choice, unless the box is tilted.
  void choose_positions() {
    using Suffixes = std::array<std::string_view, 4>;
    const Suffixes wrapped_first{"", "s", "u", "su"}, unwrapped_first{"u", "su", "", "s"};
    const bool has_z =
        std::ranges::any_of(wrapped_first, [&](auto one) { return find_vector("", one)[2].has_value(); });
    const bool are_coupled = is_tilted(system_.box),
               has_flags = image_[0] && image_[1] && (image_[2] || !has_z);
    for (std::size_t k = 0; k < 3; ++k) {
      for (const std::string_view suffix :
           (are_coupled ? has_flags : image_[k].has_value()) ? wrapped_first : unwrapped_first) {
        const DumpColumns columns = find_vector("", suffix);
        if (!columns[k] || (are_coupled && !(columns[0] && columns[1] && (columns[2] || !has_z)))) continue;
        position_[k] = columns[k];
        is_scaled_[k] = suffix.starts_with('s');
        if (suffix.ends_with('u')) image_[k].reset();
        break;
      }
    }
    if (!position_[0] || !position_[1])
      reader_.fail(fmt::format("there are no positions: the columns need x and y, or those with s, u or su{}",
                               are_coupled ? ", and in a tilted box all axes need the same kind" : ""));
  }

  [[nodiscard]] Vector read_vector(const DumpColumns& columns, std::string_view what) const {
    Vector vector{};
    for (std::size_t k = 0; k < 3; ++k) {
      if (const DumpColumn column = columns[k]) vector[k] = reader_.number(*column, what);
    }
    return vector;
  }

  [[nodiscard]] Vector read_position() const {
    Vector position = read_vector(position_, "a coordinate");
    Triple<double> from_scaled = as_triple(system_.box.origin);
    for (std::size_t k = 0; k < 3; ++k) from_scaled += as_triple(system_.box.edges[k]) * position[k];
    for (std::size_t k = 0; k < 3; ++k) {
      if (is_scaled_[k]) position[k] = as_vector(from_scaled)[k];
    }
    return position;
  }

  /// Types go by their numbers, or where there are none by their first appearance.
  std::uint32_t read_type() {
    const auto field = [&](const DumpColumn& column) { return column ? reader_.fields()[*column] : ""; };
    const std::optional<std::int64_t> number = to_integer(field(type_));
    const std::string_view word = label_ ? field(label_) : number ? "" : field(type_ ? type_ : element_);
    const std::string label = percent_decoded(word);
    const std::int64_t counted =
        number ? *number : numbers_.try_emplace(label, std::ssize(numbers_) + 1).first->second;
    if (counted < 1 || std::cmp_greater(counted, max_types_in_file))
      reader_.fail(fmt::format("a type must be from 1 to {}, not {}", max_types_in_file, counted));
    const auto type = static_cast<std::uint32_t>(counted - 1);
    const auto assign = [&](std::vector<std::string>& by_type, std::string_view name) {
      by_type.resize(std::max<std::size_t>(by_type.size(), type + 1));
      if (!by_type[type].empty() && by_type[type] != name)
        reader_.fail(fmt::format("type {} is both {} and {}", counted, quote(by_type[type]), quote(name)));
      by_type[type] = name;
    };
    assign(system_.type_names, label);
    if (field(element_) != label && atomic_number(field(element_)) > 0)
      assign(system_.elements, field(element_));
    return type;
  }

  /// Unless they have names, or two share an element.
  void name_types_by_elements() {
    std::set<std::string> seen;
    for (const std::string& element : system_.elements) {
      if (!element.empty() && !seen.insert(element).second) return;
    }
    if (!std::ranges::all_of(system_.type_names, &std::string::empty)) return;
    std::ranges::copy(std::exchange(system_.elements, {}), system_.type_names.begin());
  }

  /// Returns false, and drops the attribute, if its field is not a finite number.
  bool read_attribute(const std::string& name, std::size_t column) {
    if (const std::optional<double> number = to_number(reader_.fields()[column])) {
      system_.attributes[name].push_back(names_[column] == "radius" ? 2 * *number : *number);
      return true;
    }
    unread_.push_back(names_[column]);
    system_.attributes.erase(name);
    return false;
  }

  LineReader& reader_;
  const ReadRequest& request_;
  const std::vector<std::string>& names_;  ///< of the columns
  System system_;
  DumpColumn id_ = find("id"), molecule_ = find("mol"), mass_ = find("mass"), charge_ = find("q");
  DumpColumn type_ = find("type"), label_ = find("typelabel"), element_ = find("element");
  DumpColumns position_, velocity_ = find_vector("v", ""), image_ = find_vector("i", "");
  std::array<bool, 3> is_scaled_{};
  std::map<std::string, std::size_t> attributes_;  ///< their columns
  std::map<std::string, std::int64_t> numbers_;    ///< of the types that have only a label
  std::vector<std::string> unread_;
};

}  // namespace

ParticleFile read_lammps_dump(const ReadRequest& request) {
  LineReader reader(request.file);
  const DumpHeader header = enter_dump_frame(reader, request);
  DumpReader frame(reader, request, header);
  for (std::uint64_t row = 0; row < header.count; ++row) {
    next_dump_row(reader, row, header.count);
    frame.read_row();
  }
  if (!reader.line_is_ended())
    reader.fail(
        "the file ends in the middle of this line, so its last number may be cut short. If it is whole, end "
        "the line");
  if (next_dump_frame(reader, header.count)) request.warn_unless_frame_is_chosen("several");
  return {frame.finish()};
}

}  // namespace forcelink
