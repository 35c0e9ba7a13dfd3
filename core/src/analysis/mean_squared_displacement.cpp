#include <utility>

#include <fmt/format.h>
#include <forcelink/analysis.hpp>
#include <forcelink/error.hpp>

#include "analysis/frame.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

MeanSquaredDisplacement::State unwrapped_fractions(const System& frame, const std::vector<bool>& members) {
  check_frame(frame, members.size());
  const Box box = with_depth(frame.box);
  const Matrix<double> inverse = inverse_edges(box);
  MeanSquaredDisplacement::State state;
  state.positions.reserve(count_members("sets", members));
  Triple<double> moment{};
  double total_mass = 0;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Image image = frame.images.empty() ? Image{} : frame.images[i];
    const Triple<double> fraction = inverse.times(as_triple(frame.positions[i]) - as_triple(box.origin)) +
                                    Triple<std::int32_t>{image[0], image[1], image[2]}.as<double>();
    const double mass = frame.masses.empty() ? 1 : frame.masses[i];
    moment += fraction * mass;
    total_mass += mass;
    if (members[i]) state.positions.push_back(as_vector(fraction));
  }
  state.center = as_vector(moment * (total_mass > 0 ? 1 / total_mass : 0));
  return state;
}

}  // namespace

MeanSquaredDisplacement::MeanSquaredDisplacement(std::vector<bool> members, const System& origin, Drift drift)
    : members_(std::move(members)), drift_(drift), state_(unwrapped_fractions(origin, members_)) {}

MeanSquaredDisplacement::MeanSquaredDisplacement(std::vector<bool> members, State state, Drift drift)
    : members_(std::move(members)), drift_(drift), state_(std::move(state)) {
  const std::size_t count = count_members("sets", members_);
  if (state_.positions.size() != count) {
    throw InputError(fmt::format("the saved mean squared displacement is of {} particles, not {}",
                                 state_.positions.size(), count));
  }
}

double MeanSquaredDisplacement::of(const System& frame) const {
  const State now = unwrapped_fractions(frame, members_);
  const Matrix<double> to_space = edges(with_depth(frame.box));
  const Triple<double> drift =
      drift_ == Drift::removed ? as_triple(now.center) - as_triple(state_.center) : Triple<double>{};
  double sum = 0;
  for (std::size_t i = 0; i < now.positions.size(); ++i) {
    const Triple<double> d =
        to_space.times(as_triple(now.positions[i]) - as_triple(state_.positions[i]) - drift);
    sum += dot(d, d);
  }
  return sum / static_cast<double>(now.positions.size());
}

}  // namespace forcelink
