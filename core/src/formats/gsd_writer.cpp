// Frames in version 1.4 of the schema, whose numbers are floats: later versions have doubles too, but fewer
// programs read them.
#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "formats/escaped_names.hpp"
#include "formats/group_kinds.hpp"
#include "formats/gsd.hpp"
#include "formats/gsd_attributes.hpp"
#include "formats/gsd_output.hpp"
#include "formats/restricted_triclinic.hpp"
#include "system/box.hpp"
#include "system/checked_system.hpp"
#include "text/units_name.hpp"

namespace forcelink {
namespace {

using Floats = std::array<float, 3>;

/// The list at the top of the file, by which a resumed run knows its own trajectories. It must never change;
/// further names go in a later list.
std::vector<std::string> chunk_names() {
  std::vector<std::string> names = {"configuration/step", "configuration/dimensions", "configuration/box",
                                    "particles/position", "particles/velocity",       "particles/image",
                                    "particles/mass",     "particles/charge",         "log/time",
                                    "forcelink/centre",   "forcelink/periodic",       "forcelink/id",
                                    "forcelink/molecule"};
  for (std::size_t kind = 0; kind < gsd_kinds.size(); ++kind) {
    for (const char* const part : {"N", "types", "typeid"})
      names.push_back(fmt::format("{}/{}", gsd_kinds[kind], part));
    if (kind > 0) names.push_back(fmt::format("{}/group", gsd_kinds[kind]));
  }
  return names;
}

/// Readers need UTF-8 with no null in it. For any other bytes, fmt shows a "\x".
bool is_plain_text(std::string name) {
  std::ranges::replace(name, '\\', '/');
  return fmt::format("{:?}", name).find("\\x") == std::string::npos;
}

[[noreturn]] void refuse_too_large(double value) {
  throw ArgumentError("file", fmt::format("{} is too large for the floats of GSD; write .xyz", value));
}

float to_float(double value) {
  if (std::abs(value) > std::numeric_limits<float>::max() && std::isfinite(value)) refuse_too_large(value);
  return static_cast<float>(value);
}

Floats to_floats(const Vector& v) { return {to_float(v[0]), to_float(v[1]), to_float(v[2])}; }

/// A restricted triclinic box about (0, 0, 0), as readers will see it: three lengths and three slopes.
class FloatBox {
 public:
  explicit FloatBox(const Box& box) {
    const auto& [a, b, c] = box.edges;
    numbers_ = {to_float(a[0]),        to_float(b[1]),        to_float(c[2]),
                to_float(b[0] / b[1]), to_float(c[0] / c[2]), to_float(c[1] / c[2])};
  }

  [[nodiscard]] const std::array<float, 6>& numbers() const { return numbers_; }

  /// The schema includes the lower faces and excludes the upper ones.
  [[nodiscard]] bool contains(const Floats& position) const {
    const auto& [lx, ly, lz, xy, xz, yz] = numbers_;
    const double z = position[2];
    const double y = position[1] - yz * z;
    const double x = position[0] - xy * y - xz * z;
    const auto within = [](double value, double length) {
      return value >= -length / 2 && value < length / 2;
    };
    return within(x, lx) && within(y, ly) && within(z, lz);
  }

  /// Rounds a position in the box, and pulls it towards the centre if that has taken it out.
  [[nodiscard]] Floats rounded_inside(const Triple<double>& position) const {
    Floats result = to_floats(as_vector(position));
    for (int bits = 24; bits > 12 && !contains(result); --bits)
      result = to_floats(as_vector(position * (1 - std::ldexp(1, -bits))));
    return result;
  }

 private:
  std::array<float, 6> numbers_{};
};

class GsdWriter final : public FrameWriter {
 public:
  void start(std::ostream& file) override { output_.start(file); }

  std::uint64_t resume(std::istream& file, std::uint64_t size, std::uint64_t frames) override {
    return output_.resume(file, size, frames);
  }

  void forget_later_frames(std::ostream& file) override { output_.forget_later_frames(file); }

  [[nodiscard]] Bytes last_frame() const override { return output_.last_frame(); }

  void append(std::ostream& file, const System& system, std::uint64_t step, double time,
              const Bodies& bodies) override {
    chunks_.clear();
    copies_.clear();
    add<std::uint64_t>("configuration/step", std::array{step});
    add<double>("log/time", std::array{time});
    const RestrictedTriclinic view(system);
    add_box_and_motion(system, view);
    add_static<std::uint8_t>("configuration/dimensions",
                             std::array{static_cast<std::uint8_t>(system.box.dimensions)});
    add_names("forcelink/units", {std::string(units_name(system.units))});
    add_types("particles", system.types, system.type_names);
    add_names("forcelink/elements", system.elements);
    add_floats("particles/mass", system.masses, masses_);
    add_floats("particles/charge", system.charges, charges_);
    for_each_group_kind(system, [&](const auto& groups, std::size_t kind) {
      add_types(gsd_kinds[kind], groups.types, groups.type_names);
      add_static<std::uint32_t>(fmt::format("{}/group", gsd_kinds[kind]), groups.members);
    });
    add_constraints(system);
    add_bodies(bodies, system.ids.size());
    // A frame that lacks the ids takes them from the first frame.
    if (system.ids.front() != 1 || std::cmp_not_equal(system.ids.back(), system.ids.size()) ||
        output_.first_frame_has("forcelink/id"))
      add_static<std::int64_t>("forcelink/id", system.ids);
    if (std::ranges::any_of(system.molecules, [](std::int64_t m) { return m != 0; }) ||
        output_.first_frame_has("forcelink/molecule"))
      add_static<std::int64_t>("forcelink/molecule", system.molecules);
    const std::vector<gsd::AttributeChunk> attributes = gsd::attribute_chunks(system, view.attributes());
    attribute_floats_.resize(attributes.size());
    for (std::size_t k = 0; k < attributes.size(); ++k) add_attribute(attributes[k], attribute_floats_[k]);
    output_.append(file, chunks_);
  }

 private:
  /// Each of the `rows` is a T or an array of them. A vector must last until the frame is written; anything
  /// else is small, and is copied.
  template <class T, class Rows> gsd::Chunk& add(const std::string& name, const Rows& rows) {
    using Row = typename Rows::value_type;
    constexpr std::size_t row_bytes = sizeof(Row);
    std::string_view bytes(reinterpret_cast<const char*>(rows.data()), rows.size() * row_bytes);
    if (!std::is_same_v<Rows, std::vector<Row>>) bytes = copies_.emplace_back(bytes);
    return chunks_.emplace_back(gsd::Chunk{name, gsd::type_of<T>(), row_bytes / sizeof(T), bytes});
  }

  template <class T, class Rows> gsd::Chunk& add_static(const std::string& name, const Rows& rows) {
    add<T>(name, rows).is_static = true;
    return chunks_.back();
  }

  void add_floats(const std::string& name, const std::vector<double>& values, std::vector<float>& floats) {
    floats.resize(values.size());
    std::ranges::transform(values, floats.begin(), to_float);
    add_static<float>(name, floats);
  }

  void add_constraints(const System& system) {
    const Groups<2>& held = system.constraints;
    if (held.members.empty() && !output_.first_frame_has("constraints/N")) return;
    const std::vector<double> by_type = constraint_lengths(system);
    lengths_.clear();
    for (const std::uint32_t type : held.types) lengths_.push_back(by_type[type]);
    add_static<std::uint32_t>("constraints/N", std::array{static_cast<std::uint32_t>(held.members.size())});
    add_static<std::uint32_t>("constraints/group", held.members);
    add_floats("constraints/value", lengths_, rounded_lengths_);
    add_static<double>(gsd_exact_lengths, lengths_);
  }

  void add_bodies(const Bodies& bodies, std::size_t count) {
    if (bodies.empty() && !output_.first_frame_has("particles/body")) return;
    if (bodies.empty()) no_bodies_.assign(count, -1);
    add_static<std::int32_t>("particles/body", bodies.empty() ? no_bodies_ : bodies);
  }

  void add_attribute(const gsd::AttributeChunk& attribute, std::vector<float>& floats) {
    if (attribute.is_in_schema) {
      add_floats("particles/" + attribute.name, attribute.rows, floats);
    } else {
      const std::string logged = gsd::logged_prefix + attribute.name;
      const bool is_late = output_.frame_count() > 0 && !output_.first_frame_has(logged);
      add_static<double>(is_late ? gsd::late_prefix + attribute.name : logged, attribute.rows);
    }
    chunks_.back().columns = static_cast<std::uint32_t>(attribute.width);
  }

  void add_types(const std::string& kind, const std::vector<std::uint32_t>& types,
                 const std::vector<std::string>& names) {
    add_static<std::uint32_t>(kind + "/N", std::array{static_cast<std::uint32_t>(types.size())});
    add_static<std::uint32_t>(kind + "/typeid", types);
    add_names(kind + "/types", names);
  }

  void add_names(const std::string& chunk, std::vector<std::string> names) {
    std::size_t width = 1;
    for (std::string& name : names) {
      if (!is_plain_text(name)) name = percent_encoded(name);
      width = std::max(width, name.size() + 1);
    }
    std::string text;
    for (const std::string& name : names) text.append(name).append(width - name.size(), 0);
    add_static<std::int8_t>(chunk, text).columns = static_cast<std::uint32_t>(width);
  }

  void add_box_and_motion(const System& system, const RestrictedTriclinic& view) {
    const Box& box = view.box();
    const FloatBox float_box(box);
    const Triple<double> centre = as_triple(box.origin) + edges(box).times({0.5, 0.5, 0.5});
    const std::size_t count = system.positions.size();
    positions_.resize(count);
    velocities_.resize(count);
    images_.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      Vector position = view.position(i);
      images_[i] = view.image(i);
      velocities_[i] = to_floats(view.velocity(i));
      positions_[i] = to_floats(as_vector(as_triple(position) - centre));
      if (!float_box.contains(positions_[i]) && wrap(box, position, images_[i]))
        positions_[i] = float_box.rounded_inside(as_triple(position) - centre);
    }
    std::array<float, 6> numbers = float_box.numbers();
    if (box.dimensions == 2) numbers[2] = 0;
    add<float>("configuration/box", numbers);
    add<float>("particles/position", positions_);
    add<float>("particles/velocity", velocities_);
    add<std::int32_t>("particles/image", images_);
    add_static<double>("forcelink/centre", as_vector(centre));
    add_static<std::uint8_t>("forcelink/periodic", box.periodic);
  }

  gsd::Output output_{"hoomd", gsd::version(1, 4), chunk_names()};
  std::vector<gsd::Chunk> chunks_;
  std::deque<std::string> copies_;
  // These buffers are kept from frame to frame, because allocating them costs more than filling them.
  std::vector<Floats> positions_, velocities_;
  std::vector<Image> images_;
  std::vector<float> masses_, charges_, rounded_lengths_;
  std::vector<double> lengths_;
  Bodies no_bodies_;
  std::vector<std::vector<float>> attribute_floats_;
};

}  // namespace

std::unique_ptr<FrameWriter> make_gsd_writer() { return std::make_unique<GsdWriter>(); }

}  // namespace forcelink
