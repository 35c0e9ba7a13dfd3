#include "simulation/diagnosis.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "cpu/batch.hpp"

namespace forcelink {
namespace {

/// One force on the particle.
struct Suspect {
  std::int32_t interaction = Term::none;
  double force = 0, energy = 0;
  std::uint32_t other_rank = 0;  ///< for a pair
  double distance = 0;           ///< for a pair

  [[nodiscard]] bool is_finite() const { return std::isfinite(force) && std::isfinite(energy); }
  [[nodiscard]] double severity() const {
    return is_finite() ? std::abs(force) : std::numeric_limits<double>::infinity();
  }
};

template <class Real> class Inquiry {
 public:
  Inquiry(HostParticles<Real>& arrays, std::uint32_t culprit, const Instant& now, const ForcePlan& plan,
          const Geometry& geometry)
      : particles_(arrays.view()),
        i_(static_cast<std::uint32_t>(std::ranges::find(arrays.ranks, culprit) - arrays.ranks.begin())),
        now_(now),
        plan_(plan),
        pairs_(on_host(plan.pairs)),
        fields_(on_host(plan.fields)),
        metric_(geometry.metric<double>()) {}

  [[nodiscard]] Triple<double> position() const { return metric_.place(particles_.frame.position(i_)); }

  [[nodiscard]] double speed() const {
    const Triple<Real> v = particles_.frame.motions[i_].velocity;
    return std::hypot(double(v.x), double(v.y), double(v.z));
  }

  [[nodiscard]] Suspect worst() const {
    Suspect worst;
    const auto consider = [&](const Suspect& suspect) {
      if (suspect.severity() > worst.severity()) worst = suspect;
    };
    for (std::uint32_t j = 0; j < plan_.classes.size(); ++j) {
      for (const HostTerm& term : pairs_) consider(j == i_ ? Suspect{} : pair(term, j));
    }
    for (const HostTerm& term : fields_) consider(field(term));
    return worst;
  }

 private:
  [[nodiscard]] Site<double> whole_site(std::uint32_t i) const {
    const Fraction at = particles_.frame.position(i);
    return {at.x, at.y, at.z, particles_.frame.sites[i].particle_class};
  }

  [[nodiscard]] Suspect pair(const HostTerm& ready, std::uint32_t j) const {
    const Term& term = ready.term;
    const Site<double> a = whole_site(i_);
    const Site<double> b = whole_site(j);
    const auto cell = static_cast<std::int32_t>(
        term.is_uniform() ? 0 : a.particle_class * plan_.class_count + b.particle_class);
    const Triple<double> separation = metric_.separation<true>(a, b);
    const double distance = std::sqrt(dot(separation, separation));
    if (distance >= term.cutoffs[cell]) return {};
    const Real cutoff_squared = term.cutoffs_squared<Real>()[cell];

    PairBatch<Real, lanes> batch{};
    std::array<std::int32_t, lanes> cells{};
    cells.fill(cell);
    for (int lane = 0; lane < lanes; ++lane) {
      // The second lane finds the energy that a shift subtracts.
      batch[lane][FORCELINK_PAIR_R_SQUARED] =
          lane == 1 ? cutoff_squared : std::min(static_cast<Real>(distance * distance), cutoff_squared);
      set_pair_inputs(batch[lane], term.force->needs(), particles_, i_, j, separation.as<Real>(),
                      term.noise_keys[cell], now_);
    }
    batch.evaluate(ready, FORCELINK_CPU_BASELINE, lanes, cells.data(), true);
    const auto& energy = batch.outputs[FORCELINK_PAIR_ENERGY];
    return {term.interactions[cell], batch.outputs[FORCELINK_PAIR_FORCE_OVER_R][0] * distance,
            energy[0] - (term.shifted[cell] != 0 ? energy[1] : 0), particles_.labels.ranks[j], distance};
  }

  [[nodiscard]] Suspect field(const HostTerm& ready) const {
    const Term& term = ready.term;
    const auto cell =
        static_cast<std::int32_t>(term.is_uniform() ? 0 : particles_.frame.sites[i_].particle_class);
    if (term.interactions[cell] == Term::none) return {};
    FieldBatch batch{};
    std::array<std::int32_t, lanes> cells{};
    cells.fill(cell);
    for (int lane = 0; lane < lanes; ++lane)
      set_field_inputs(batch[lane], term.force->needs(), particles_, i_, metric_.place, now_.time);
    batch.evaluate(ready, FORCELINK_CPU_BASELINE, lanes, cells.data(), true);
    const auto component = [&](int axis) {
      return double(Real(batch.outputs[FORCELINK_FIELD_FORCE + axis][0]));
    };
    return {term.interactions[cell], std::hypot(component(0), std::hypot(component(1), component(2))),
            batch.outputs[FORCELINK_FIELD_ENERGY][0]};
  }

  Particles<Real> particles_;
  std::uint32_t i_;
  Instant now_;
  const ForcePlan& plan_;
  std::vector<HostTerm> pairs_, fields_;
  Metric<double> metric_;
};

}  // namespace

std::string diagnose(Backend& backend, std::uint32_t culprit, const Instant& now, const System& system,
                     const std::vector<Interaction>& interactions, const ForcePlan& plan,
                     const Geometry& geometry) {
  const auto explain = [&](auto&& arrays) {
    const Inquiry inquiry(arrays, culprit, now, plan, geometry);
    const Suspect suspect = inquiry.worst();
    const std::int64_t id = system.ids[culprit];
    const std::string too_far = fmt::format("step {}: particle {} would move more than {:g} in one step",
                                            now.step, id, geometry.longest_move);
    if (suspect.interaction == Term::none)
      return fmt::format("{}: its speed is {:.6g}, and dt is {:g}", too_far, inquiry.speed(), now.dt);

    const Interaction& interaction = interactions[suspect.interaction];
    const Triple<double> at = inquiry.position();
    const std::string source =
        fmt::format("interactions[{}] ({}) for {}", suspect.interaction, interaction.description(),
                    interaction.force->is_pair()
                        ? fmt::format("particles {} and {} at distance {:.6g}", id,
                                      system.ids[suspect.other_rank], suspect.distance)
                        : fmt::format("particle {} at ({:.6g}, {:.6g}, {:.6g})", id, at.x, at.y, at.z));
    if (!suspect.is_finite()) {
      return fmt::format("step {}: the {} is not finite in {}{}", now.step,
                         std::isfinite(suspect.force) ? "energy" : "force", source,
                         now.dt == 0 && interaction.force->formula() != nullptr
                             ? ". There is no integrator, so dt is 0"
                             : "");
    }
    return fmt::format(
        "{}, or its force is not finite. Its speed is {:.6g}, and the largest force on it, {:.6g}, is in {}. "
        "Is dt too large, or do particles overlap?",
        too_far, inquiry.speed(), std::abs(suspect.force), source);
  };
  return std::visit(explain, backend.copy_to_host());
}

}  // namespace forcelink
