#include "observe/named_totals.hpp"

#include <algorithm>

namespace forcelink {
namespace {

template <std::size_t k> double pressure(const Sample& now) { return now.totals.pressure_tensor[k]; }
template <std::size_t edge, std::size_t axis> double box(const Sample& now) {
  return now.box.edges[edge][axis];
}

}  // namespace

constexpr std::array<NamedTotal, 21> named_totals = {{
    {"step", [](const Sample& now) { return static_cast<double>(now.totals.step); }},
    {"time", [](const Sample& now) { return now.totals.time; }},
    {"temperature", [](const Sample& now) { return now.totals.temperature; }},
    {"kinetic_energy", [](const Sample& now) { return now.totals.kinetic_energy; }},
    {"potential_energy", [](const Sample& now) { return now.totals.potential_energy; }},
    {"total_energy", [](const Sample& now) { return now.totals.total_energy(); }},
    {"pressure", [](const Sample& now) { return now.totals.pressure; }},
    {"volume", [](const Sample& now) { return now.totals.volume; }},
    {"rotational_energy", [](const Sample& now) { return now.totals.rotational_energy; },
     "rotational_energy"},
    {"pressure_xx", pressure<0>, "pressure_tensor"},
    {"pressure_yy", pressure<1>, "pressure_tensor"},
    {"pressure_zz", pressure<2>, "pressure_tensor"},
    {"pressure_xy", pressure<3>, "pressure_tensor"},
    {"pressure_xz", pressure<4>, "pressure_tensor"},
    {"pressure_yz", pressure<5>, "pressure_tensor"},
    {"box_xx", box<0, 0>, "box"},
    {"box_yy", box<1, 1>, "box"},
    {"box_zz", box<2, 2>, "box"},
    {"box_xy", box<1, 0>, "box"},
    {"box_xz", box<2, 0>, "box"},
    {"box_yz", box<2, 1>, "box"},
}};

const NamedTotal* find_total(std::string_view name) {
  const auto* const found = std::ranges::find(named_totals, name, &NamedTotal::name);
  return found == named_totals.end() ? nullptr : found;
}

}  // namespace forcelink
