#include "inspect/mesh_error.hpp"

#include <fmt/format.h>

#include "engine/engine.hpp"

namespace forcelink {

Finding measure_mesh_error(Model model, std::size_t interaction, Device& device) {
  const std::string test = "accuracy";
  model.interactions = {model.interactions[interaction]};
  Model finer = model;
  Engine own(model, device);
  if (own.meshes().empty()) return {test, Verdict::skipped, "every weight is 0"};
  const std::vector<Reading> found = own.read_particles().get();

  Interaction& entry = finer.interactions[0];
  const double accuracy = std::get<LongRange>(entry.ending).accuracy;
  entry.ending = LongRange{accuracy / 100};
  finer.precision = Precision::full;
  entry = entry.prepared(finer.precision, finer.clock.dt, finer.clock.step);
  Device in_double = device.in_double();
  const std::vector<Reading> exact = Engine(finer, in_double).read_particles().get();

  double errors = 0, forces = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    errors += dot(found[i].force - exact[i].force, found[i].force - exact[i].force);
    forces += dot(exact[i].force, exact[i].force);
  }
  const MeshPlan& mesh = own.meshes()[0];
  const Term& term = own.plan().terms[mesh.term];
  const double count = term.long_range.value().weights.count;
  const double error = std::sqrt(errors / count), share = error / reference_force(term, own.box());
  const auto [x, y, z] = mesh.shape.size;
  // The rule is for particles in no order, so it may be somewhat off.
  const Verdict verdict = share <= accuracy                       ? Verdict::passed
                          : share <= 3 * accuracy || share < 1e-4 ? Verdict::warning
                                                                  : Verdict::failed;
  return {
      test, verdict,
      fmt::format("it is {:.2e}, where {:g} is asked for: an RMS error of {:.3g} in an RMS force of {:.3g}\n"
                  "alpha is {:.4g}, and the mesh has {} x {} x {} points and splines of order {}",
                  share, accuracy, error, std::sqrt(forces / count), 1 / mesh.shape.inverse_alpha, x, y, z,
                  mesh.shape.order)};
}

}  // namespace forcelink
