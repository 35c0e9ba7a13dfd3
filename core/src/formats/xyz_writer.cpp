#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <forcelink/error.hpp>

#include "formats/attribute_columns.hpp"
#include "formats/escaped_names.hpp"
#include "formats/row_writer.hpp"
#include "formats/xyz.hpp"
#include "system/box.hpp"
#include "system/elements.hpp"
#include "text/line_reader.hpp"
#include "text/names.hpp"
#include "text/units_name.hpp"

namespace forcelink {
namespace {

/// A vector such as "vel" is written as three columns, so as not to be taken for the standard one.
std::vector<AttributeColumn> attribute_columns(const Attributes& attributes) {
  std::vector<AttributeColumn> columns;
  for (const AttributeColumn& column : columns_of(attributes)) {
    if (!is_standard_xyz_column(column.name)) {
      columns.push_back(column);
    } else if (column.parts.size() == 1) {
      throw ArgumentError("file", fmt::format("the attribute {} has the name of a standard column of XYZ; "
                                              "rename it, or write .gsd",
                                              quote(column.name)));
    } else {
      for (const std::string& name : attribute_names(column.name, column.parts.size()))
        columns.push_back({name, {&attributes.at(name)}});
    }
  }
  return columns;
}

/// Everything of a frame but its first line.
class FrameBody {
 public:
  FrameBody(std::ostream& out, const System& system, std::uint64_t step, double time)
      : out_(out),
        system_(system),
        attributes_(attribute_columns(system.attributes)),
        has_charges_(std::ranges::any_of(system.charges, [](double q) { return q != 0; })),
        has_ids_(system.ids.front() != 1 || std::cmp_not_equal(system.ids.back(), system.ids.size())),
        has_molecules_(std::ranges::any_of(system.molecules, [](std::int64_t m) { return m != 0; })) {
    for (std::size_t type = 0; type < system.type_names.size(); ++type) {
      species_.push_back(percent_encoded(system.type_names[type]));
      atomic_numbers_.push_back(atomic_number(element_or_name(system, type)));
      has_numbers_ |= atomic_number(system.type_names[type]) == 0;
    }
    keys_ = keys(step, time);
    if (keys_.size() > LineReader::max_line_bytes)
      throw ArgumentError("file", "the names of the types are too many for one line of XYZ; write .gsd");
  }

  void write() {
    out_.row(keys_);
    for (std::size_t i = 0; i < system_.ids.size(); ++i) write_row(i);
  }

 private:
  [[nodiscard]] std::string keys(std::uint64_t step, double time) const {
    std::vector<std::string> pairs;
    const Box& box = system_.box;
    const auto pbc = [&](int k) { return box.periodic[k] && k < box.dimensions ? 'T' : 'F'; };
    pairs.push_back(fmt::format(R"(Lattice="{} {} {}")", fmt::join(box.edges[0], " "),
                                fmt::join(box.edges[1], " "), fmt::join(box.edges[2], " ")));
    std::string further;
    for (const AttributeColumn& column : attributes_)
      further += fmt::format(":{}:R:{}", column.name, column.parts.size());
    pairs.push_back(
        fmt::format("Properties=species:S:1:pos:R:3:velo:R:3:image:I:3:masses:R:1:momenta:R:3{}{}{}{}{}",
                    has_charges_ ? ":initial_charges:R:1" : "", has_numbers_ ? ":Z:I:1:type:I:1" : "",
                    has_ids_ ? ":id:I:1" : "", has_molecules_ ? ":mol-id:I:1" : "", further));
    pairs.push_back(fmt::format(R"(pbc="{} {} {}")", pbc(0), pbc(1), pbc(2)));
    if (box.origin != Vector{}) pairs.push_back(fmt::format(R"(Origin="{}")", fmt::join(box.origin, " ")));
    if (box.dimensions == 2) pairs.emplace_back("dimensions=2");
    pairs.push_back(fmt::format("{}={}", xyz_units_key, units_name(system_.units)));
    if (!system_.elements.empty()) {
      std::vector<std::string> symbols = system_.elements;
      std::ranges::replace(symbols, "", "X");
      pairs.push_back(fmt::format(R"({}="{}")", xyz_elements_key, fmt::join(symbols, " ")));
    }
    return fmt::format(R"({} step={} time={} {}="{}")", fmt::join(pairs, " "), step, time, xyz_types_key,
                       fmt::join(species_, " "));
  }

  void write_row(std::size_t i) {
    const std::uint32_t type = system_.types[i];
    const double mass = system_.masses[i];
    out_.add(species_[type], system_.positions[i], system_.velocities[i], system_.images[i], mass);
    out_.add(as_vector(as_triple(system_.velocities[i]) * (mass * ase_momentum_factor(system_.units))));
    if (has_charges_) out_.add(system_.charges[i]);
    if (has_numbers_) out_.add(atomic_numbers_[type], type + 1);
    if (has_ids_) out_.add(system_.ids[i]);
    if (has_molecules_) out_.add(system_.molecules[i]);
    for (const AttributeColumn& column : attributes_) {
      for (const std::vector<double>* const part : column.parts) out_.add((*part)[i]);
    }
    out_.row();
  }

  RowWriter out_;
  const System& system_;
  std::vector<AttributeColumn> attributes_;
  std::vector<std::string> species_;
  std::vector<int> atomic_numbers_;
  std::string keys_;
  bool has_charges_;
  bool has_ids_;
  bool has_molecules_;
  bool has_numbers_ = false;  ///< ASE refuses a species that is no element, unless Z stands in for it
};

class XyzWriter final : public TextFrameWriter {
  bool skip_frame(std::istream& file) const override { return skip_counted_lines(file, 0, 1); }

  /// The count goes in last. Until then its line is blank, which ASE takes for the end of the file.
  void write_frame(std::ostream& file, const System& system, std::uint64_t step, double time) const override {
    FrameBody body(file, system, step, time);
    const std::string count = std::to_string(system.ids.size());
    const std::streampos first_line = file.tellp();
    file << std::string(count.size(), ' ') << '\n';
    body.write();
    file.seekp(first_line) << count;
  }
};

}  // namespace

std::unique_ptr<FrameWriter> make_xyz_writer() { return std::make_unique<XyzWriter>(); }

}  // namespace forcelink
