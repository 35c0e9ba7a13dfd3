#include "backend/backend.hpp"

namespace forcelink {

SplitArguments split_arguments(const Task& task) {
  SplitArguments split{.space_to_fraction = task.geometry->metric<double>().space_to_fraction,
                       .inverse_total_mass = 1 / task.integrator->facts.total_mass,
                       .inverse_particle_count = 1 / double(task.plan->particle_count)};
  for (std::size_t k = 0; const MeshPlan& mesh : *task.meshes)
    split.mesh_interactions[k++] = task.plan->terms[mesh.term].first_interaction();
  return split;
}

MeshRequest mesh_request(const Task& task, const Evaluation& evaluation) {
  const bool has_barostat = traits_of(task.integrator->variant.method).has_barostat;
  return {evaluation.goal == Goal::measure || has_barostat, evaluation.request.shares,
          task.domains ? Communicator(task.domains->share()) : Communicator()};
}

}  // namespace forcelink
