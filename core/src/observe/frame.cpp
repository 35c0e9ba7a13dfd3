#include "observe/frame.hpp"

#include <algorithm>
#include <cstddef>

#include "system/box.hpp"

namespace forcelink::observing {
namespace {

enum class Array { positions, unwrapped, fractions, readings, shares };

struct Place {
  Array array;
  std::size_t offset;  ///< in doubles
};

const std::map<std::string, Place>& measured_names() {
  static const std::map<std::string, Place> table = [] {
    std::map<std::string, Place> names = {
        {"energy", {Array::shares, offsetof(Share, energy) / sizeof(double)}}};
    for (std::size_t k = 0; k < 3; ++k) {
      const std::string axis(1, "xyz"[k]);
      names[axis] = names["position_" + axis] = {Array::positions, k};
      names[axis + "u"] = {Array::unwrapped, k};
      names["fraction_" + axis] = {Array::fractions, k};
      names["v" + axis] =
          names["velocity_" + axis] = {Array::readings, offsetof(Reading, velocity) / sizeof(double) + k};
      names["f" + axis] =
          names["force_" + axis] = {Array::readings, offsetof(Reading, force) / sizeof(double) + k};
    }
    for (std::size_t k = offsetof(Share, virial) / sizeof(double);
         const char* const axes : {"xx", "yy", "zz", "xy", "xz", "yz"})
      names[std::string("virial_") + axes] = {Array::shares, k++};
    return names;
  }();
  return table;
}

template <class Row> Values member_of(const std::shared_ptr<const Row>& rows, std::size_t offset) {
  return {{reinterpret_cast<const double*>(rows.get()) + offset, 0, sizeof(Row) / sizeof(double)}, rows};
}

}  // namespace

void ObservedFrame::forget_step() {
  if (!of_step_.views.empty()) device_->wait();  // the engine fills the same arrays again
  of_step_ = {};
}

void ObservedFrame::forget_all() {
  forget_step();
  fixed_.clear();
  masks_.clear();
  groups_.clear();
  device_->free_unused();
}

const Situation& ObservedFrame::now() {
  if (!of_step_.situation) of_step_.situation = subject_.situation();
  return *of_step_.situation;
}

Lengths ObservedFrame::lengths() { return lengths_of(now().box); }

const ParticleView& ObservedFrame::view(Detail detail) {
  if (const auto found = of_step_.views.find(detail); found != of_step_.views.end()) return found->second;
  ParticleView view = subject_.view(detail);
  const auto move_to_device = [&]<class T>(std::shared_ptr<const T>& array) {
    if (view.is_on_device || !array) return;
    const std::shared_ptr<T> copy = device_->take<T>(count());
    device_->copy(copy.get(), array.get(), count() * sizeof(T));
    array = copy;
  };
  move_to_device(view.positions), move_to_device(view.images);
  move_to_device(view.readings), move_to_device(view.shares);
  return of_step_.views[detail] = std::move(view);
}

std::map<std::string, double> ObservedFrame::constants() {
  const Box& box = now().box;
  const UnitFactors units = factors_of(now().units);
  return {{"t", now().time},
          {"step", double(now().step)},
          {"dt", now().dt},
          {"N", count()},
          {"volume", box.volume()},
          {"lx", edge_length(box, 0)},
          {"ly", edge_length(box, 1)},
          {"lz", edge_length(box, 2)},
          {"dimensions", box.dimensions},
          {"boltzmann", units.boltzmann},
          {"inertia_unit", units.inertia},
          {"pressure_unit", units.pressure}};
}

std::optional<double> ObservedFrame::constant(const std::string& name) {
  if (variable_names_.contains(name)) {
    if (of_step_.variables.empty()) of_step_.variables = subject_.variables();
    return of_step_.variables.at(name);
  }
  const std::map<std::string, double> all = constants();
  return all.contains(name) ? std::optional(all.at(name)) : std::nullopt;
}

std::vector<std::string> ObservedFrame::names() {
  std::vector<std::string> all(variable_names_.begin(), variable_names_.end());
  for (const auto& entry : constants()) all.push_back(entry.first);
  for (const auto& entry : measured_names()) all.push_back(entry.first);
  return all;
}

std::optional<Values> ObservedFrame::measured(const std::string& name) {
  const auto found = measured_names().find(name);
  if (found == measured_names().end()) return {};
  const auto [array, offset] = found->second;
  if (array == Array::readings) return member_of(view(Detail::readings).readings, offset);
  if (array == Array::shares) return member_of(view(Detail::readings).shares, offset);
  if (array == Array::positions) return member_of(view(Detail::positions).positions, offset);
  return unwrap(array == Array::unwrapped, array == Array::fractions)[offset];
}

std::optional<Values> ObservedFrame::given(const std::string& name) {
  for (const auto* known : {&fixed_, &of_step_.attributes}) {
    if (known->contains(name)) return known->at(name);
  }
  const NamedValues found = subject_.values(name);
  if (found.values.empty()) return {};
  return (found.changes ? of_step_.attributes : fixed_)[name] = upload(found.values);
}

Values ObservedFrame::upload(const std::vector<double>& numbers) {
  if (std::ranges::count(numbers, numbers[0]) == std::ssize(numbers)) return Values::constant(numbers[0]);
  const std::shared_ptr<const double> memory = device_->upload(numbers);
  return {{memory.get()}, memory};
}

Values ObservedFrame::mask(const std::string& set) {
  if (masks_.contains(set)) return masks_.at(set);
  const std::vector<bool> members = subject_.members(set);
  return masks_[set] = upload({members.begin(), members.end()});
}

std::optional<std::pair<Values, std::uint32_t>> ObservedFrame::groups(const std::string& name) {
  if (groups_.contains(name)) return groups_.at(name);
  auto [values, changes] = subject_.values(name);
  if (values.empty()) return {};
  std::vector<double> distinct = values;
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  for (double& value : values) value = double(std::ranges::lower_bound(distinct, value) - distinct.begin());
  std::pair found{upload(values), std::uint32_t(distinct.size())};
  if (!changes) groups_[name] = found;
  return found;
}

VectorValues ObservedFrame::unwrap(bool with_images, bool as_fractions) {
  const std::pair key{with_images, as_fractions};
  if (of_step_.unwrapped.contains(key)) return of_step_.unwrapped.at(key);
  const ParticleView& particles = view(Detail::positions);
  const auto results = device_->take<Triple<double>>(count());
  device_->run(count(), Unwrap{lengths(), VectorValues{particles.positions}.columns(),
                               with_images ? &particles.images->x : nullptr, as_fractions, results.get(),
                               with_images ? inverse(now().first_basis) : Matrix<double>{1, 1, 1}});
  return of_step_.unwrapped[key] = {results};
}

VectorValues ObservedFrame::fractions(bool unwrapped) { return unwrap(unwrapped, /*as_fractions=*/true); }

SortedCells ObservedFrame::cells(const Values& is_member, double cutoff) {
  const VectorValues at = fractions(/*unwrapped=*/false);
  return sort_into_cells(*device_, now().box, count(), at.vectors, is_member.column, cutoff);
}

}  // namespace forcelink::observing
