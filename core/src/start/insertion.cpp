#include "start/insertion.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <forcelink/error.hpp>

#include "physics/rotor.hpp"
#include "start/distributions.hpp"
#include "system/arrays.hpp"
#include "system/attributes.hpp"
#include "system/box.hpp"
#include "system/cell_list.hpp"
#include "system/checked_system.hpp"

namespace forcelink {
namespace {

bool has_same_names(const System& a, const System& b) {
  bool is_same = a.type_names == b.type_names &&
                 std::ranges::equal(std::views::keys(a.attributes), std::views::keys(b.attributes));
  for_each_kind_of_group(
      [&](auto kind) { is_same = is_same && (a.*kind).type_names == (b.*kind).type_names; });
  return is_same;
}

void append_item(System& all, const System& item) {
  const auto join = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
  for_each_kind_of_group([&](auto kind) {
    (all.*kind).type_names = (item.*kind).type_names;
    join((all.*kind).types, (item.*kind).types);
    for (auto members : (item.*kind).members) {
      for (std::uint32_t& member : members) member += std::uint32_t(all.positions.size());
      (all.*kind).members.push_back(members);
    }
  });
  for_each_particle_array([&](auto array) { join(all.*array, item.*array); });
  for (const auto& [name, values] : item.attributes) join(all.attributes[name], values);
  all.type_names = item.type_names;
  all.elements = item.elements;
}

}  // namespace

std::uint64_t count_by(const ParticleSource& source, std::uint64_t step, double dt) {
  const double due = source.rate * dt * double(step - std::min(step, source.first_step)) * (1 + 1e-12);
  return std::min(source.count, std::uint64_t(std::min(due, 0x1p62)));
}

Insertion::Insertion(const ParticleSource& source, std::uint64_t first, std::uint64_t end, std::uint64_t key,
                     const Box& box)
    : source_(source), key_(key), box_(box) {
  constexpr std::uint64_t most_at_once = 10'000'000;
  if (end - first > most_at_once)
    throw InputError("it would insert more than ten million at once; lower \"rate\" or \"every\"");
  items_.reserve(end - first);
  for (std::uint64_t number = first; number < end; ++number) {
    System item = source.make(number, key + 1 + number - first);
    item.box = box;
    item.box.periodic = {false, false, false};  // so that it stays about the origin
    item.images.clear();
    items_.push_back(checked_system(std::move(item), Precision::full));
    if (!has_same_names(items_.back(), items_[0]))
      throw InputError("what it makes differs in its types or its attributes");
    for (const double diameter : values_of(items_.back(), diameter_name))
      largest_diameter_ = std::max(largest_diameter_, diameter);
  }
}

System Insertion::place(std::vector<Obstacle> obstacles, const IsClearOfWalls& is_clear,
                        std::uint64_t& placed) && {
  constexpr int most_tries = 1000, most_failures = 10;
  double largest = largest_diameter_;
  for (const Obstacle& obstacle : obstacles) largest = std::max(largest, obstacle.diameter);
  const double range =
      std::max({source_.min_distance, (largest + largest_diameter_) / 2, 1e-9 * total_edge_length(box_)});
  if (range > least_width(box_)) throw InputError("its particles need more room than the box is wide");
  CellList cells(box_, range, obstacles.size() + items_.size());
  for (std::uint32_t k = 0; k < obstacles.size(); ++k) cells.add(obstacles[k].position, k);

  System all{.box = box_};
  const auto& [low, high] = source_.region;
  placed = 0;
  for (std::size_t number = 0; number < items_.size() && number - placed < most_failures; ++number) {
    System& item = items_[number];
    const std::vector<Vector> offsets = item.positions;
    std::vector<double> diameters = values_of(item, diameter_name);
    diameters.resize(item.ids.size());
    Draws draws(key_, number);
    const auto fits = [&](std::size_t i) {
      bool is_free = true;
      for (int k = 0; k < box_.dimensions; ++k)
        is_free = is_free && item.positions[i][k] >= low[k] && item.positions[i][k] <= high[k];
      cells.for_each_near(item.positions[i], [&](std::uint32_t j, double squared) {
        is_free = is_free && std::sqrt(squared) >=
                                 std::max(source_.min_distance, (diameters[i] + obstacles[j].diameter) / 2);
      });
      return is_free && is_clear(item.positions[i], item.type_names[item.types[i]],
                                 std::max(source_.min_distance, diameters[i]) / 2);
    };
    const bool turns = item.ids.size() > 1 && !item.attributes.contains(orientation_names[0]);
    const auto tries_once = [&] {
      Vector at{};
      for (int k = 0; k < box_.dimensions; ++k) at[k] = draws.between(low[k], high[k]);
      const auto [w, x, y, z] =
          turns ? draw_orientation(draws, box_.dimensions) : std::array{1.0, 0.0, 0.0, 0.0};
      for (std::size_t i = 0; i < item.ids.size(); ++i) {
        item.positions[i] = as_vector(as_triple(at) + rotated(w, {x, y, z}, as_triple(offsets[i])));
        if (!fits(i)) return false;
      }
      return true;
    };
    int tries = 0;
    while (tries < most_tries && !tries_once()) ++tries;
    if (tries == most_tries) continue;

    ++placed;
    if (item.ids.size() > 1) std::ranges::fill(item.molecules, std::int64_t(placed));
    for (std::size_t i = 0; i < item.ids.size(); ++i) {
      cells.add(item.positions[i], std::uint32_t(obstacles.size()));
      obstacles.push_back({item.positions[i], diameters[i]});
    }
    append_item(all, item);
  }
  return all;
}

}  // namespace forcelink
