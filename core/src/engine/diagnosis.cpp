#include "engine/diagnosis.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "backend/scenery.hpp"
#include "cpu/coordinate_batch.hpp"
#include "cpu/neighborhood.hpp"
#include "cpu/particle_batch.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

/// One force on the particle.
struct Suspect {
  std::int32_t interaction = Term::none;
  double force = 0, energy = 0;
  std::string whom;  ///< as in: particles 1 and 2 at distance 0.1
  bool behind_wall = false, spans_box = false;
  std::optional<std::uint32_t> partner;  ///< the ordinal of the other particle of a pair

  [[nodiscard]] bool is_finite() const { return std::isfinite(force) && std::isfinite(energy); }
  [[nodiscard]] double severity() const {
    return is_finite() ? force : std::numeric_limits<double>::infinity();
  }
};

/// What to do about a pair force between particles that are at most three bonds apart; or nothing.
std::string advice_on_exclusion(std::uint32_t first, std::uint32_t second, const Groups<2>& bonds) {
  std::set<std::uint32_t> reached = {first};
  for (int path = 1; path <= 3; ++path) {
    const std::set<std::uint32_t> before = reached;
    for (const auto& [a, b] : bonds.members) {
      if (before.contains(a) || before.contains(b)) reached.insert({a, b});
    }
    if (reached.contains(second))
      return fmt::format(
          R"(. They are 1-{} neighbours, which pair forces leave out only if "exclude" says so)", path + 1);
  }
  return {};
}

/// Some particles, and the id of each.
template <class Real> struct Scene {
  HostParticles<Real> arrays;
  std::vector<std::int64_t> ids;
};

/// The first rank gets the culprit and all that may act on it. Alone, it has them already.
template <class Real>
Scene<Real> scene_of(HostParticles<Real> slice, std::uint32_t culprit, const Model& model,
                     const ForcePlan& plan, const Metric<Real>& metric) {
  const Slicing& share = model.share;
  const auto id_of = [&](std::size_t i) {
    return model.system->ids[slice.ordinals[i] - share.first_ordinal()];
  };
  if (!share.are_several()) {
    std::vector<std::int64_t> ids(slice.size());
    for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = id_of(i);
    return {std::move(slice), std::move(ids)};
  }
  const Frame<Real> frame = slice.view().frame;
  const int home = share.home_of(culprit);
  const Fraction place = share.from_all(std::vector{
      home == share.index() ? frame.position(culprit - share.first_ordinal()) : Fraction{}})[home];
  std::set<std::uint32_t> partners = {culprit};
  for (const GroupList& table : plan.groups->lists)
    table.for_each_partner(culprit, [&](std::uint32_t ordinal) { partners.insert(ordinal); });
  const double reach = 1.01 * std::ranges::max(plan.cutoffs);
  const auto destination = [&](std::size_t i) {
    const Triple<Real> apart = metric.template separation<true>(place, frame.position(std::uint32_t(i)));
    return norm(apart) < reach || partners.contains(slice.ordinals[i]) ? 0 : Communicator::nowhere;
  };
  std::vector<std::int64_t> ids = share.deliver<std::int64_t>(
      slice.size(), 1, destination, [&](std::size_t i, std::int64_t* id) { *id = id_of(i); });
  return {send_particles(slice, share, destination), std::move(ids)};
}

template <class Real> class Inquiry {
 public:
  Inquiry(Scene<Real>& scene, std::uint32_t culprit, const ForcePlan& plan, const Geometry& geometry,
          const IntegratorState& state, const Instant& now)
      : ids_(scene.ids),
        indices_(plan.particle_count),
        terms_(plan.terms.begin(), plan.terms.end()),
        pass_{plan,
              terms_,
              scene.arrays.view(),
              static_cast<std::uint32_t>(ids_.size()),
              indices_.data(),
              geometry.metric<Real>().stretched(state.stretch),
              now,
              FORCELINK_CPU_BASELINE} {
    for (std::uint32_t i = 0; i < ids_.size(); ++i) indices_[scene.arrays.ordinals[i]] = i;
    i_ = indices_[culprit];
  }

  [[nodiscard]] std::int64_t id() const { return ids_[i_]; }

  [[nodiscard]] std::string particle() const {
    const Triple<double> at = position();
    return fmt::format("particle {} at ({:.6g}, {:.6g}, {:.6g})", id(), at.x, at.y, at.z);
  }

  [[nodiscard]] double speed() const {
    return norm(pass_.particles.frame.motions[i_].velocity.template as<double>());
  }

  /// Whether it is within one move of the end of an open edge's coordinates.
  [[nodiscard]] bool is_far_out() const {
    const Fraction at = pass_.particles.frame.position(i_);
    return pass_.metric.place.has_lost(reference_of(
        at + (at.as<std::int64_t>().as<double>() * 1e-3).as<std::int64_t>().as<std::uint64_t>(), 0));
  }

  /// What is wrong with an attribute that a force has given it, if anything.
  [[nodiscard]] std::optional<std::string> fault_of_attributes() const {
    const ColumnPlan& columns = pass_.plan.columns;
    const auto label = [&](std::uint32_t column) { return pass_.particles.labels.columns(column, i_); };
    for (const Term& term : pass_.plan.terms) {
      if (term.own_cells.empty()) continue;
      const std::int32_t cell = term.own_cells[pass_.particles.frame.packed_positions[i_].particle_class];
      if (cell == Term::none) continue;
      const std::string source =
          fmt::format("interactions[{}] ({})", term.interactions[cell], term.force->title());
      for (const forcelink_stage stage : {FORCELINK_STAGE_SUM, FORCELINK_STAGE_UPDATE}) {
        for (const Wire& wire : term.wirings[stage].outputs) {
          if (!is_finite(label(wire.index)))
            return fmt::format("{} gives {} a {} that is not finite", source, particle(),
                               quote(columns.labels[wire.index]));
        }
      }
      if (term.energy_column && !is_finite(label(*term.energy_column)))
        return fmt::format("{} gives {} an energy that is not finite", source, particle());
      if (pass_.has_outgrown(term, i_)) {
        return fmt::format("the {} of {} has become {:.6g}, and the cutoff of {} is bounded for 0 to {:.6g}",
                           quote(term.scale), particle(),
                           label(term.wirings[FORCELINK_STAGE_FORCE].scale.index), source,
                           term.largest_scale.value_or(0));
      }
    }
    return {};
  }

  [[nodiscard]] Suspect worst() const {
    Suspect worst;
    const auto consider = [&](Suspect suspect) {
      if (suspect.severity() > worst.severity()) worst = std::move(suspect);
    };
    const auto batch = std::make_unique<cpu::CoordinateBatch<Real>>();
    batch->start(pass_, i_, i_ + 1, std::nullopt);
    for (const HostTermIn<Real>& ready : terms_) {
      if (ready.term.neighborhood_table) consider(neighborhood(ready));
      if (!ready.term.wirings[FORCELINK_STAGE_FORCE].exists || ready.term.event) continue;
      if (ready.term.scope == Scope::field) consider(field(ready));
      batch->run(ready, FORCELINK_STAGE_FORCE, true, [&](int count) {
        for (int k = 0; k < count; ++k) consider(describe(ready.term, *batch, k));
      });
    }
    return worst;
  }

 private:
  /// NaN if the torque is not finite.
  static double size_of(const Triple<Real>& force, const Triple<Real>& torque) {
    return is_finite(torque) ? norm(force.template as<double>()) : std::nan("");
  }

  [[nodiscard]] Triple<double> position() const {
    return pass_.metric.place(pass_.particles.frame.position(i_));
  }

  [[nodiscard]] Suspect describe(const Term& term, const cpu::CoordinateBatch<Real>& batch, int at) const {
    const InternalCoordinate<Real> coordinate = batch.coordinate(at);
    const Triple<Real> torque = term.force->gives(FORCELINK_TORQUE) ? batch.torque(at) : Triple<Real>{};
    Suspect suspect{term.interactions[batch.place(at)], size_of(batch.force(at), torque),
                    batch.contribution(at).energy};
    if (term.scope == Scope::wall) {
      const Surface& surface = term.surfaces[batch.place(at) / pass_.plan.class_count];
      const Pose* const pose = surface.pose != no_pose ? pass_.now.around.poses + surface.pose : nullptr;
      const Triple<double> image = surface.nearest_image(position(), pass_.metric, pose);
      Touches touches;
      surface.find(pose != nullptr ? pose->to_rest(image) : image, 0, pass_.now.around.grids, touches);
      suspect.behind_wall = !is_finite(coordinate.direction);
      suspect.whom = particle();
      if (!suspect.behind_wall || touches.count > 0)
        suspect.whom +=
            fmt::format(", {:.6g} from the wall",
                        suspect.behind_wall ? std::abs(touches.each[0].gap) : std::sqrt(coordinate.value));
    } else if (term.scope == Scope::pair || term.scope == Scope::bond) {
      suspect.whom = fmt::format("particles {} and {} at distance {:.6g}", id(), ids_[coordinate.other],
                                 std::sqrt(coordinate.value));
      if (term.scope == Scope::pair) suspect.partner = pass_.particles.labels.ordinals[coordinate.other];
      suspect.spans_box = !is_finite(coordinate.direction);
    } else {
      const int others = member_count(term.scope) - 1;
      std::vector<std::int64_t> ids(others);
      for (int k = 0; k < others; ++k) ids[k] = ids_[indices_[batch.entry(at)[k]]];
      ids.insert(ids.begin() + GroupWord{batch.entry(at)[others]}.member(), id());
      suspect.whom = fmt::format("particles {} at the angle {:.6g}", fmt::join(ids, ", "), coordinate.value);
    }
    return suspect;
  }

  [[nodiscard]] Suspect neighborhood(const HostTermIn<Real>& ready) const {
    cpu::Neighborhood<Real> own;
    own.evaluate(pass_, ready, i_, std::nullopt);
    Suspect suspect{ready.term.first_interaction(), 0, own.energy, particle()};
    double nearest = INFINITY;
    for (std::size_t k = 0; k < own.neighbors.size(); ++k) {
      const double size =
          std::hypot(double(own.gradients[3 * k]), own.gradients[3 * k + 1], own.gradients[3 * k + 2]);
      suspect.force = size > suspect.force || std::isnan(size) ? size : suspect.force;
      const double distance = own.rows[(k + 1) * own.width + FORCELINK_NEIGHBOR_DISTANCE];
      if (distance < nearest)
        suspect.whom = fmt::format("particle {} and its {} neighbours, of which {} is at distance {:.6g}",
                                   id(), own.neighbors.size(), ids_[own.neighbors[k]], distance);
      nearest = std::min(nearest, distance);
    }
    return suspect;
  }

  [[nodiscard]] Suspect field(const HostTerm& ready) const {
    const Term& term = ready.term;
    const auto batch = std::make_unique<cpu::ParticleBatch<Real, true>>();
    batch->run(pass_, ready, FORCELINK_STAGE_FORCE, i_, i_ + 1, true);
    const auto lane = static_cast<int>(i_ % lanes);
    if (!batch->acts(lane)) return {};
    const Triple<Real> torque =
        listed_vector<Real>(term.wirings[FORCELINK_STAGE_FORCE], FORCELINK_TORQUE, batch->listed(lane));
    return {term.interactions[batch->place(lane)], size_of(batch->force(lane), torque), batch->energy(lane),
            particle()};
  }

  const std::vector<std::int64_t>& ids_;
  std::vector<std::uint32_t> indices_;
  std::vector<HostTermIn<Real>> terms_;
  cpu::PassArguments<Real> pass_;
  std::uint32_t i_ = 0;
};

}  // namespace

std::string diagnose(AnyParticles slice, const IntegratorState& state, std::uint32_t culprit,
                     const Model& model, ForcePlan plan, const Geometry& geometry) {
  Instant now = model.clock.now();
  Scenery scenery = Scenery::on_host();
  scenery.follow(plan.driving);
  now.around = scenery.at(now);
  plan.follow_ramps(now.step);  // a GPU has queued steps past this one
  const auto explain = [&]<class Real>(HostParticles<Real>& arrays) -> std::string {
    Scene<Real> scene =
        scene_of(std::move(arrays), culprit, model, plan, geometry.metric<Real>().stretched(state.stretch));
    if (!model.share.is_first()) return {};
    const Inquiry inquiry(scene, culprit, plan, geometry, state, now);
    if (const auto fault = inquiry.fault_of_attributes()) return *fault;
    const Suspect suspect = inquiry.worst();
    if (suspect.is_finite() && inquiry.is_far_out())
      return inquiry.particle() +
             " has left the open box by as far as coordinates reach. A wall would keep it in";
    const bool watches_shells = std::ranges::any_of(
        plan.driving.reflectors, [](const Reflector& wall) { return wall.surface.is_shell(); });
    const std::string too_far =
        fmt::format("particle {} would {}move more than {:g} in one step", inquiry.id(),
                    watches_shells ? "go through a wall, or " : "", geometry.longest_move);
    if (suspect.interaction == Term::none)
      return fmt::format("{}: its speed is {:.6g}, and dt is {:g}", too_far, inquiry.speed(), now.dt);

    const Interaction& interaction = model.interactions[suspect.interaction];
    const std::string source = fmt::format(
        "interactions[{}] ({}) for {}{}", suspect.interaction, interaction.description(), suspect.whom,
        suspect.partner ? advice_on_exclusion(culprit, *suspect.partner, model.system->bonds) : "");
    if (suspect.behind_wall) return "a particle is on or behind the wall in " + source;
    if (suspect.spans_box)
      return "a bond spans half the box, past which it would join another image, in " + source;
    if (!suspect.is_finite()) {
      return fmt::format(
          "the {} is not finite in {}{}", std::isfinite(suspect.force) ? "energy" : "force", source,
          now.dt == 0 && interaction.force->formula() != nullptr ? ". There is no integrator, so dt is 0"
                                                                 : "");
    }
    return fmt::format(
        "{}, or its force is not finite. Its speed is {:.6g}, and the largest force on it, {:.6g}, is in {}. "
        "Is dt too large, or do particles overlap?",
        too_far, inquiry.speed(), suspect.force, source);
  };
  return fmt::format("step {}: {}", now.step, std::visit(explain, slice));
}

}  // namespace forcelink
