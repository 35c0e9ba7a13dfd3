// In HOOMD-blue, a rigid body's number is the tag of its central particle, which alone has the body's mass,
// moments of inertia, velocity and angular momentum. Numbers below -1 label floppy bodies.
#include "formats/gsd_bodies.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include <fmt/format.h>

#include "formats/attribute_columns.hpp"
#include "formats/point_masses.hpp"
#include "formats/quaternion.hpp"
#include "system/attributes.hpp"

namespace forcelink::gsd {
namespace {

using Members = std::vector<std::uint32_t>;

class BodyConverter {
 public:
  BodyConverter(Input& input, System& system)
      : input_(input),
        system_(system),
        box_(with_depth(system.box)),
        moments_(input.has("particles/moment_inertia")
                     ? input.numbers<double>("particles/moment_inertia", system.ids.size(), 3)
                     : std::vector<double>(3 * system.ids.size())) {
    for (std::size_t k = 0; k < 4; ++k) orientations_[k] = values_of(system, orientation_names[k]);
    for (std::size_t k = 0; k < 3; ++k) spins_[k] = values_of(system, spin_names[k]);
  }

  void convert(std::int64_t body, const Members& members) {
    if (std::ranges::count(members, body) == 0)
      refuse(body, "has no central particle, whose tag would be the body's number");
    const auto centre = static_cast<std::uint32_t>(body);
    const auto to_own_axes = formats::Quaternion::of(row_of(orientations_, centre)).normalised().conjugate();
    const Triple<double> velocity = as_triple(system_.velocities[centre]);
    const Triple<double> spin = as_triple(row_of(spins_, centre));
    std::vector<Triple<double>> offsets;
    for (const std::uint32_t i : members) {
      const Triple<double> offset = join(i, centre);
      offsets.push_back(to_own_axes.turn(offset));
      system_.velocities[i] = as_vector(velocity + cross(spin, offset));
    }

    const double mass = system_.masses[centre];
    const Triple<double> moments = moments_of(centre);
    if (!has_mass(mass) || !(box_.dimensions == 2 ? moments.z > 0 : moments.x + moments.y + moments.z > 0))
      refuse(body, "has no mass or no moment_inertia at its central particle");
    const double rounding = std::numeric_limits<float>::epsilon() * total_edge_length(box_);
    const PointMassProblem problem(offsets, moments * (1 / mass), box_.dimensions, rounding);
    // Bodies of one type get the very same masses, although their positions are rounded.
    std::vector<double>& shares = shares_by_type_[system_.types[centre]];
    if (!problem.is_solved_by(shares)) shares = problem.solution();
    if (!problem.is_solved_by(shares)) {
      refuse(body,
             fmt::format("has the mass {:g} and the moments of inertia {:g}, {:g} and {:g}, and no masses "
                         "at its members' positions give those about its centre",
                         mass, moments.x, moments.y, moments.z));
    }
    for (std::size_t k = 0; k < members.size(); ++k) system_.masses[members[k]] = mass * shares[k];
  }

  /// The members' positions and velocities now say how a body lies and rotates.
  void drop_rotation(const Bodies& bodies) {
    bool others_rotate = false;
    for (std::size_t i = 0; i < bodies.size(); ++i) others_rotate |= bodies[i] < 0 && norm(moments_of(i)) > 0;
    for (const auto& names : {spin_names, inertia_names}) {
      for (const char* const name : names) {
        if (!others_rotate) system_.attributes.erase(name);
        const auto found = system_.attributes.find(name);
        for (std::size_t i = 0; found != system_.attributes.end() && i < bodies.size(); ++i) {
          if (bodies[i] >= 0) found->second[i] = 0;
        }
      }
    }
  }

 private:
  [[nodiscard]] Triple<double> moments_of(std::size_t i) const {
    return {moments_[3 * i], moments_[3 * i + 1], moments_[3 * i + 2]};
  }

  /// Gives a member the image flags that put it next to the centre, and returns its offset from there.
  Triple<double> join(std::uint32_t member, std::uint32_t centre) {
    const Triple<double> apart = as_triple(system_.positions[member]) - as_triple(system_.positions[centre]);
    const Triple<double> offset = as_triple(nearest_image(box_, as_vector(apart)));
    const Vector crossed = as_vector(inverse_edges(box_).times(offset - apart));
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double flag = system_.images[centre][axis] + std::round(crossed[axis]);
      if (!(std::abs(flag) <= INT32_MAX)) refuse(centre, "is more than 2^31 box lengths away");
      system_.images[member][axis] = static_cast<std::int32_t>(flag);
    }
    return offset;
  }

  [[noreturn]] void refuse(std::int64_t body, std::string_view problem) const {
    input_.fail(fmt::format(
        R"(particles/body: body {} {}. forcelink's bodies are point masses: to use each member's )"
        R"(own mass and velocity, give "ignore": ["inertia"] in the config's "system")",
        body, problem));
  }

  Input& input_;
  System& system_;
  Box box_;
  std::vector<double> moments_;
  std::array<std::vector<double>, 4> orientations_;
  std::array<std::vector<double>, 3> spins_;
  std::map<std::uint32_t, std::vector<double>> shares_by_type_;
};

}  // namespace

Bodies read_bodies(Input& input, const ReadRequest& request, System& system) {
  if (!input.has("particles/body") || request.ignores("bodies")) return {};
  const std::vector<std::int32_t> numbers = input.numbers<std::int32_t>("particles/body", system.ids.size());
  std::map<std::int32_t, Members> members_by_number;
  for (std::uint32_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] != -1) members_by_number[numbers[i]].push_back(i);
  }

  const bool is_own = input.has("forcelink/molecule");
  Bodies bodies(numbers.size(), -1);
  for (const auto& [number, members] : members_by_number) {
    for (const std::uint32_t i : members) {
      if (!is_own) system.molecules[i] = members[0] + 1;
      if (number >= 0 && members.size() > 1) bodies[i] = static_cast<std::int32_t>(members[0]);
    }
  }
  if (std::ranges::max(bodies) < 0) return {};
  if (is_own) return bodies;

  BodyConverter converter(input, system);
  if (!request.ignores("inertia")) {
    for (const auto& [number, members] : members_by_number) {
      if (bodies[members[0]] >= 0) converter.convert(number, members);
    }
    request.note("the mass of each rigid body is shared among its members, so that it keeps its inertia");
  }
  converter.drop_rotation(bodies);
  return bodies;
}

}  // namespace forcelink::gsd
