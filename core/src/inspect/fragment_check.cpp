#include "inspect/fragment_check.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "inspect/fragment.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

using Vectors = std::vector<Triple<double>>;

constexpr std::size_t most_centres = 6;
constexpr int shakes = 200;  // a narrow patch is seldom met by chance

double largest(const Vectors& vectors) {
  double size = 0;
  for (const Triple<double>& v : vectors) size = std::max(size, norm(v));
  return size;
}

/// The largest relative error of a test, and where it was.
struct Worst {
  double error = -1;
  std::string where;

  void note(double difference, double scale, const auto& describe) {
    if (scale > 0 && difference / scale > error) *this = {difference / scale, describe()};
  }

  [[nodiscard]] Finding finding(const char* test, double limit, Verdict otherwise, const char* claim) const {
    if (error < 0) return {test, Verdict::skipped, "the force is 0 wherever it was tried"};
    if (error <= limit) return {test, Verdict::passed, fmt::format("{}, to {:.1e}", claim, error)};
    return {test, otherwise, where};
  }
};

class FragmentCheck {
 public:
  FragmentCheck(const Model& model, std::size_t index, std::size_t part, Device& device)
      : subject_(model.interactions[index].only(part)),
        force_(*subject_.force),
        device_(device),
        precision_(model.precision) {
    const std::size_t count = model.system->ids.size();
    for (std::size_t k = 0; k < most_centres; ++k) {
      const std::size_t begin = k * count / most_centres, end = (k + 1) * count / most_centres;
      for (std::size_t i = begin; i < end; ++i) {
        if (!may_be_centre(i)) continue;
        if (const std::optional<Fragment> fragment = Fragment::around(i, model, index, part))
          add_samples(*fragment);
        break;
      }
    }
  }

  InteractionReport report() {
    InteractionReport report{
        .description = subject_.description(), .axis = "r", .has_energy = force_.info().has_energy};
    report.findings = {derivative(), symmetry(),
                       failure_ ? Finding{"finite", Verdict::failed, *failure_}
                                : Finding{"finite", samples_.empty() ? Verdict::skipped : Verdict::passed,
                                          fmt::format("on {} clusters of particles", samples_.size())},
                       agreement("precision", mixed_cpu_, Precision::mixed, Precision::full, Verdict::warning,
                                 "mixed agrees with double"),
                       device_.gpu() ? agreement("gpu", device_, precision_, precision_, Verdict::failed,
                                                 "the GPU agrees with the CPU")
                                     : Finding{"gpu", Verdict::skipped, "the device is not a GPU"}};
    const auto is_zero = [&](const Fragment& fragment) {
      const Fragment::Values values = fragment.evaluate(full_cpu_, Precision::full, false);
      return largest(values.forces) + largest(values.torques) == 0;
    };
    // Only a warning, since a force may wait for a motion or a contact that the fragments lack.
    if (!samples_.empty() && !failure_ &&
        (force_.routine(FORCELINK_STAGE_FORCE) || force_.has_neighborhood()) &&
        std::ranges::all_of(samples_, is_zero))
      report.findings.insert(report.findings.begin(),
                             {"nonzero", Verdict::warning, "the force is 0 on every cluster"});
    if (!samples_.empty() && subject_.scope != Scope::field) report.curve = curve(samples_[0]);
    return report;
  }

 private:
  [[nodiscard]] bool may_be_centre(std::size_t i) const {
    const Interaction::Part& part = subject_.parts[0];
    return subject_.is_bonded() ||
           (subject_.first->members[i] &&
            (!part.first_type || part.first_type->members[i] || part.second_type->members[i]));
  }

  Fragment::Values at_rest(const Fragment& fragment) {
    return fragment.evaluate(full_cpu_, Precision::full, true);
  }

  static std::string place(const Fragment& fragment) {
    const std::vector<std::int64_t>& ids = fragment.system().ids;
    if (fragment.gap() == 0) return fmt::format("for particle {}", ids[0]);
    return fmt::format("with particle {} at {:.6g} from {}", ids[0], fragment.gap(),
                       ids.size() > 1 ? fmt::format("particle {}", ids[1]) : "the wall");
  }

  /// As it stands if it is within range, and at other distances. Only the former must be finite.
  void add_samples(const Fragment& fragment) {
    const bool rotates = needs_rotation(force_);
    const auto add = [&](const Fragment& sample, bool must_work) {
      try {
        for (int attempt = 0; attempt < (rotates ? shakes : 1); ++attempt) {
          const Fragment shaken = sample.shaken(bits_);
          const Fragment::Values values = shaken.evaluate(full_cpu_, Precision::full, false);
          if (rotates && largest(values.forces) + largest(values.torques) == 0) continue;
          return samples_.push_back(shaken);
        }
      } catch (const SimulationError& error) {
        if (must_work) failure_ = error.what();
      }
    };
    const double cutoff = fragment.cutoff();
    if (fragment.gap() < cutoff) add(fragment, true);
    if (!(fragment.gap() > 0) || !std::isfinite(cutoff)) return;
    for (const double share : {0.93, 0.8, 0.6}) add(fragment.with_gap(share * cutoff), false);
  }

  /// Minus the slope of the energy, if two sizes of step agree on it: they do not across a kink or a jump.
  std::optional<double> descent(double step, double scale, const auto& changed) {
    try {
      const auto by = [&](double h) {
        return (at_rest(changed(-h)).energy - at_rest(changed(h)).energy) / (2 * h);
      };
      const double fine = by(step), coarse = by(2 * step);
      if (std::abs(fine - coarse) <= 1e-4 * std::max(scale, std::abs(fine))) return fine;
    } catch (const SimulationError&) {
      return {};
    }
    return {};
  }

  void compare_slopes(const Fragment& fragment, std::size_t i, Worst& worst) {
    const Fragment::Values values = at_rest(fragment);
    const double length =
        fragment.gap() > 0 ? fragment.gap() : least_width_of_edges(fragment.system().box) / 10;
    const double force_scale = std::max(largest(values.forces), largest(values.torques) / length);
    const double step = force_.uses_float() ? 2e-3 : 1e-5;
    const auto compare = [&](const char* what, std::size_t axis, const Vectors& found,
                             std::optional<double> wanted, double scale) {
      if (!wanted) return;
      const double value = component(found[i], std::uint32_t(axis));
      worst.note(std::abs(value - *wanted), std::max(scale, std::abs(*wanted)), [&] {
        return fmt::format("{}, the {} {} on particle {} is {:.6g}, but the energy gives {:.6g}",
                           place(fragment), what, "xyz"[axis], fragment.system().ids[i], value, *wanted);
      });
    };
    const bool flat = fragment.system().box.dimensions == 2;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      Vector along{};
      along.at(axis) = 1;
      const Triple<double> unit = as_triple(along);
      if (!flat || axis != 2)
        compare("force along", axis, values.forces,
                descent(step * length, force_scale, [&](double h) { return fragment.moved(i, unit * h); }),
                force_scale);
      if (!values.torques.empty() && (!flat || axis == 2))
        compare("torque about", axis, values.torques,
                descent(step, force_scale * length, [&](double h) { return fragment.turned(i, unit * h); }),
                force_scale * length);
    }
  }

  static double least_width_of_edges(const Box& box) {
    return std::min(edge_length(box, 0), edge_length(box, 1));
  }

  Finding derivative() {
    const auto has_rate = [&](forcelink_stage stage) {
      return std::ranges::count(force_.routine(stage).value_or(Routine()).outputs, FORCELINK_RATE,
                                &Routine::Slot::role) > 0;
    };
    const char* why_not = !force_.info().has_energy ? "there is no energy to compare the force with"
                          : has_rate(FORCELINK_STAGE_SUM) || has_rate(FORCELINK_STAGE_UPDATE)
                              ? "the energy follows an attribute with a rate, and not the positions alone"
                          : subject_.one_way || !force_.is_reciprocal()
                              ? "a force that is not reciprocal is the slope of no energy"
                              : nullptr;
    if (why_not != nullptr) return {"derivative", Verdict::skipped, why_not};
    Worst worst;
    for (const Fragment& fragment : samples_) {
      for (std::size_t i = 0; i < std::min<std::size_t>(2, fragment.system().ids.size()); ++i)
        compare_slopes(fragment, i, worst);
    }
    return worst.finding("derivative", force_.uses_float() ? 1e-2 : 1e-3, Verdict::failed,
                         "forces and torques are minus the slopes of the energy");
  }

  /// Lists are in order of position, so a cluster that is turned over has the same neighbours in another
  /// order.
  Finding independence_of_order() {
    Worst worst;
    for (const Fragment& fragment : samples_) {
      const Fragment::Values values = at_rest(fragment);
      const double difference = std::abs(at_rest(fragment.turned_over()).energy - values.energy);
      worst.note(difference, std::abs(values.energy) + largest(values.forces) * fragment.gap(), [&] {
        return fmt::format(
            "{}, the energy changes by {:.3g} when the cluster is turned over. Does it depend on the order "
            "of the neighbours?",
            place(fragment), difference);
      });
    }
    return worst.finding("symmetry", force_.uses_float() ? 1e-3 : 1e-6, Verdict::failed, "");
  }

  Finding symmetry() {
    if (subject_.scope == Scope::field || subject_.scope == Scope::wall)
      return {"symmetry", Verdict::skipped, "it acts on one particle"};
    if (subject_.one_way || !force_.is_reciprocal())
      return {"symmetry", Verdict::skipped, "it is declared not to be reciprocal"};
    if (force_.has_neighborhood() && !needs_rotation(force_)) {
      if (Finding order = independence_of_order(); order.verdict == Verdict::failed) return order;
    }
    Worst linear, angular;
    for (const Fragment& fragment : samples_) {
      try {
        const Fragment::Values values =
            fragment.evaluate(full_cpu_, Precision::full, false, force_.gives(FORCELINK_HISTORY) ? 3 : 0);
        Triple<double> force{}, moment{}, torque{};
        for (std::size_t i = 0; i < values.forces.size(); ++i) {
          force += values.forces[i];
          moment += cross(values.positions[i] - values.positions[0], values.forces[i]);
          if (!values.torques.empty()) torque += values.torques[i];
        }
        linear.note(norm(force), largest(values.forces), [&] {
          return fmt::format(
              "{}, the forces add up to {:.3g} where the largest is {:.3g}. If that is meant, {}",
              place(fragment), norm(force), largest(values.forces),
              force_.formula() != nullptr ? R"(use "on" and "from")"
                                          : "give the law `static constexpr bool reciprocal = false`");
        });
        angular.note(norm(moment + torque),
                     norm(moment) + norm(torque) + 1e-3 * largest(values.torques) +
                         1e-6 * largest(values.forces) * fragment.gap(),
                     [&] {
                       return fmt::format(
                           "{}, angular momentum is not conserved: the forces have a moment of {:.3g} and "
                           "the torques add up to {:.3g}, which leaves {:.3g}",
                           place(fragment), norm(moment), norm(torque), norm(moment + torque));
                     });
      } catch (const SimulationError&) {
        continue;  // it was pressed together too far to take a step
      }
    }
    const double limit = force_.uses_float() ? 1e-3 : 1e-6;
    if (linear.error > limit || angular.error <= 1e3 * limit)
      return linear.finding("symmetry", limit, Verdict::failed,
                            "momentum and angular momentum are conserved");
    // Levers that ignore the overlap, and forces across the line with no torque, are in common use.
    const bool is_wrong = force_.gives(FORCELINK_TORQUE) && angular.error > 0.3;
    return {"symmetry", is_wrong ? Verdict::failed : Verdict::warning, angular.where};
  }

  Finding agreement(const char* test, Device& device, Precision precision, Precision of_reference,
                    Verdict otherwise, const char* claim) {
    Worst worst;
    Device& reference = of_reference == Precision::mixed ? mixed_cpu_ : full_cpu_;
    for (const Fragment& fragment : samples_) {
      try {
        const Fragment::Values wanted = fragment.evaluate(reference, of_reference, false),
                               found = fragment.evaluate(device, precision, false);
        const double length = fragment.gap() > 0 ? fragment.gap() : 1;
        const double scale = std::max(largest(wanted.forces), largest(wanted.torques) / length);
        const double torque_error =
            wanted.torques.empty() ? 0 : norm(found.torques[0] - wanted.torques[0]) / length;
        const double error = std::max(norm(found.forces[0] - wanted.forces[0]), torque_error);
        worst.note(error, scale, [&] {
          return fmt::format("{}, the results differ by {:.2g} of the force", place(fragment), error / scale);
        });
      } catch (const Error& error) {
        return {test, Verdict::warning, error.what()};
      }
    }
    return worst.finding(test, 1e-2, otherwise, claim);
  }

  /// The energy of the fragment, and the force on particle 0 away from its nearest, as the fragment is
  /// stretched.
  std::vector<CurvePoint> curve(const Fragment& fragment) {
    constexpr int points = 100;
    const double end = std::isfinite(fragment.cutoff()) ? fragment.cutoff() : 3 * fragment.gap();
    const Triple<double> start = as_triple(fragment.system().positions[0]);
    const Triple<double> away =
        fragment.system().ids.size() > 1
            ? start - as_triple(fragment.system().positions[1])
            : as_triple(fragment.with_gap(2 * fragment.gap()).system().positions[0]) - start;
    std::vector<CurvePoint> found;
    for (int k = 1; k < points; ++k) {
      const double gap = end * k / points;
      try {
        const Fragment::Values values = at_rest(fragment.with_gap(gap));
        found.push_back({gap, values.energy, dot(values.forces[0], away) / norm(away)});
      } catch (const SimulationError&) {
        found.push_back({gap, NAN, NAN});
      }
    }
    return found;
  }

  Interaction subject_;
  const Force& force_;
  Device& device_;
  Precision precision_;
  Device full_cpu_{{.device = "cpu", .precision = Precision::full, .threads = 1}};
  Device mixed_cpu_{{.device = "cpu", .precision = Precision::mixed, .threads = 1}};
  std::mt19937_64 bits_;
  std::vector<Fragment> samples_;
  std::optional<std::string> failure_;
};

}  // namespace

InteractionReport check_on_fragments(const Model& model, std::size_t interaction, std::size_t part,
                                     Device& device) {
  return FragmentCheck(model, interaction, part, device).report();
}

}  // namespace forcelink
