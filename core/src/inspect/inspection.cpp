#include "inspect/inspection.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <forcelink/error.hpp>

#include "check/checker.hpp"
#include "cpu/batch.hpp"
#include "cuda/cuda_backend.hpp"
#include "inspect/fragment_check.hpp"
#include "inspect/mesh_error.hpp"
#include "model/new_interaction.hpp"

namespace forcelink {
namespace {

using check::Row;

template <class Batch>
std::vector<Row> evaluate_rows(const Term& term, InstructionSet set, const std::vector<Row>& inputs) {
  const HostTerm ready(term);
  Batch batch{};
  std::vector<Row> outputs;
  for (std::size_t first = 0; first < inputs.size(); first += lanes) {
    for (int lane = 0; lane < lanes; ++lane) {
      const Row& row = inputs[std::min(first + lane, inputs.size() - 1)];
      for (int slot = 0; slot < std::ssize(row); ++slot)
        batch[lane][slot] = static_cast<std::decay_t<decltype(batch[0][0])>>(row[slot]);
    }
    batch.evaluate(ready, set, 0, lanes, nullptr, true);
    for (int lane = 0; lane < lanes && first + lane < inputs.size(); ++lane) {
      Row& row = outputs.emplace_back();
      for (const auto& column : batch.outputs) row.push_back(column[lane]);
    }
  }
  return outputs;
}

/// The interaction alone, with LTO-IR for its force. A source has none unless the run is a fused one.
ForcePlan plan_for_linking(Interaction interaction, Precision precision, const Clock& clock,
                           ForceRegistry& registry) {
  const GpuCompiler compiler = cuda::source_compiler(Dispatch::fused);
  if (std::holds_alternative<Source>(interaction.choice))
    interaction.force =
        registry.find(interaction.choice, formula_kind(interaction.scope), interaction.params, compiler);
  if (!interaction.force->info().has_gpu_code)
    throw InputError(interaction.force->title() + " has no GPU code");
  return plan_alone(interaction, precision, clock);
}

void describe_particles(const Interaction& interaction, const System& system, check::Subject& subject) {
  std::set<double> charges;
  double sum_of_squares = 0;
  double count = 0;
  for (std::size_t i = 0; i < system.ids.size(); ++i) {
    if (!interaction.is_bonded() && !interaction.first->members[i] && !interaction.second->members[i])
      continue;
    if (charges.size() < 4 && system.charges[i] != 0) charges.insert(system.charges[i]);
    subject.mass = system.masses[i];
    sum_of_squares += dot(as_triple(system.velocities[i]), as_triple(system.velocities[i]));
    ++count;
  }
  subject.charges = charges.empty() ? std::vector{1.0} : std::vector(charges.begin(), charges.end());
  subject.speed = count > 0 ? std::sqrt(sum_of_squares / count) : 0;
}

void describe_bonds(const Interaction& interaction, const System& system, check::Subject& subject) {
  std::vector<double> lengths;
  for (std::size_t k = 0; k < system.bonds.members.size(); ++k) {
    if (!std::ranges::binary_search(interaction.group_types, system.bonds.types[k])) continue;
    const auto [i, j] = system.bonds.members[k];
    const Triple<double> separation = as_triple(system.positions[i]) - as_triple(system.positions[j]);
    lengths.push_back(norm(as_triple(nearest_image(system.box, as_vector(separation)))));
  }
  if (lengths.empty()) return;
  subject.shortest_bond = std::ranges::min(lengths);
  subject.longest_bond = std::ranges::max(lengths);
}

/// Not 0, where a force that grows with time would pass every test.
double typical_time(const Clock& clock) { return clock.dt > 0 ? clock.after(1000).time : 1; }

/// Why interaction `index` fails on the particles, if it does. Others are left out, so that each is judged
/// alone.
std::optional<std::string> failure_of(std::size_t index, const Interaction& interaction, Model model) {
  for (Interaction& other : model.interactions) other.parts.clear();
  model.interactions[index] = interaction;
  try {
    Device cpu({.device = "cpu", .precision = model.precision});
    Engine(model, cpu).measure();
    return {};
  } catch (const SimulationError& error) {
    return error.what();
  }
}

Finding kernel_finding(const Interaction& interaction, const Model& model, const Device& device,
                       ForceRegistry& registry) {
  try {
    return check::judge_kernel(cuda::examine_kernel(
        plan_for_linking(interaction, Precision::mixed, model.clock, registry), device.architecture()));
  } catch (const ArgumentError& error) {
    return {"kernel", Verdict::warning, error.what()};  // it could not run on a GPU in `mixed`
  } catch (const InputError& error) {
    return {"kernel", Verdict::skipped, error.what()};
  }
}

/// A force that is 0 everywhere may then be meant, as with an epsilon of 0.
bool sets_a_zero(const Parameters& params, std::uint64_t step) {
  const auto is_zero = [&](const auto& content) {
    using Content = std::decay_t<decltype(content)>;
    if constexpr (std::is_same_v<Content, PerType>) {
      return std::ranges::any_of(content.values, [&](const auto& type) { return type.second.at(step) == 0; });
    } else if constexpr (std::is_same_v<Content, PerPair>) {
      return std::ranges::any_of(content.by_name, [&](const auto& row) {
        return std::ranges::any_of(row.second, [&](const auto& type) { return type.second.at(step) == 0; });
      });
    } else if constexpr (std::is_convertible_v<Content, Ramp>) {
      return Ramp(content).at(step) == 0;
    }
    return false;
  };
  return std::ranges::any_of(params,
                             [&](const auto& entry) { return std::visit(is_zero, entry.second.content); });
}

InteractionReport check_one(std::size_t index, std::size_t part, const Model& model, Device& device,
                            ForceRegistry& registry) {
  const Interaction interaction = model.interactions[index].only(part);
  const Force& force = *interaction.force;
  const Cutoff& cutoff = interaction.parts[0].cutoff;
  if (!force.is_plain() || reach_of(cutoff) != Reach::fixed) {
    InteractionReport report = check_on_fragments(model, index, part, device);
    report.findings.push_back(kernel_finding(interaction, model, device, registry));
    return report;
  }
  check::Subject subject{
      .description = interaction.description(),
      .kind = interaction.scope == Scope::bond ? FORCELINK_KIND_BOND : force.kind(),
      .has_energy = force.info().has_energy,
      .uses_float = force.uses_float(),
      .shifted = interaction.is_shifted() || std::holds_alternative<Switch>(interaction.ending),
      .needs = force.needs(),
      .cutoff = cutoff.distance.value_or(0),
      .box = model.system->box,
      .time = typical_time(model.clock),
      .failure_at_start = failure_of(index, interaction, model)};
  describe_particles(interaction, *model.system, subject);
  if (interaction.scope == Scope::bond) describe_bonds(interaction, *model.system, subject);

  std::map<Precision, ForcePlan> plans;
  for (const Precision precision : {Precision::mixed, Precision::full}) {
    try {
      plans.emplace(precision, plan_alone(interaction, precision, model.clock));
    } catch (const ArgumentError&) {  // NOLINT(bugprone-empty-catch)
      // The run's own precision took the parameters. If single precision cannot hold them, it has no answer.
    }
  }
  const auto evaluator = [&](auto evaluate) {
    return [&, evaluate](const std::vector<Row>& inputs, Precision precision) {
      if (plans.contains(precision)) return evaluate(plans.at(precision), inputs);
      return std::vector(
          inputs.size(),
          Row(subject.is_field() ? int{FORCELINK_FIELD_OUTPUTS} : int{FORCELINK_PAIR_OUTPUTS}, std::nan("")));
    };
  };
  subject.on_cpu = evaluator([&](const ForcePlan& plan, const auto& inputs) {
    return evaluate_on_cpu(plan, device.instruction_set(), inputs);
  });
  if (device.gpu())
    subject.on_gpu = evaluator(
        [&](const ForcePlan& plan, const auto& inputs) { return device.evaluate_on_gpu(plan, inputs); });
  InteractionReport report = check::examine(subject);
  report.findings.push_back(kernel_finding(interaction, model, device, registry));
  return report;
}

}  // namespace

std::vector<Row> evaluate_on_cpu(const ForcePlan& plan, InstructionSet set, const std::vector<Row>& inputs) {
  const Term& term = plan.terms[0];
  using ListedFieldBatch =
      Batch<double, FORCELINK_FIELD_INPUTS + max_listed_inputs, FORCELINK_FIELD_OUTPUTS, lanes>;
  if (term.scope == Scope::field) {
    return term.force->is_plain() ? evaluate_rows<FieldBatch>(term, set, inputs)
                                  : evaluate_rows<ListedFieldBatch>(term, set, inputs);
  }
  return term.precision == Precision::mixed ? evaluate_rows<PairBatch<float, lanes>>(term, set, inputs)
                                            : evaluate_rows<PairBatch<double, lanes>>(term, set, inputs);
}

CheckReport check_interactions(const Model& model, Device& device, ForceRegistry& registry) {
  CheckReport report;
  for (std::size_t index = 0; index < model.interactions.size(); ++index) {
    for (std::size_t part = 0; part < model.interactions[index].parts.size(); ++part) {
      report.push_back(check_one(index, part, model, device, registry));
      report.back().interaction = index;
      for (Finding& finding : report.back().findings) {
        if (finding.test == "nonzero" && sets_a_zero(model.interactions[index].params, model.clock.step))
          finding.verdict = Verdict::warning;
        if (finding.test == "cutoff" && model.interactions[index].is_long_range())
          finding = {"cutoff", Verdict::skipped, "the mesh carries the force on past it"};
      }
      if (part == 0 && model.interactions[index].is_long_range())
        report.back().findings.push_back(measure_mesh_error(model, index, device));
    }
  }
  return report;
}

ExportedKernel export_interaction(const Interaction& interaction, const Model& model,
                                  ForceRegistry& registry) {
  const Force& force = *interaction.force;
  const char* problem = interaction.scope == Scope::field ? "is a field"
                        : interaction.is_bonded()         ? "is bonded"
                        : interaction.parts.size() != 1   ? "has a law for each pair of types"
                        : std::holds_alternative<Switch>(interaction.ending) ? "has a switch"
                        : force.needs() != 0 || !force.is_plain()            ? "reads more than the distance"
                        : reach_of(interaction.parts[0].cutoff) != Reach::fixed
                            ? "needs one cutoff for all pairs"
                            : nullptr;
  if (force.code(model.precision) != nullptr && force.code(model.precision)->lifetime != nullptr) {
    problem = "is a class, whose object a lone kernel cannot construct and destroy";
  }
  if (problem != nullptr) throw InputError(force.title() + " cannot be exported: it " + problem);
  return cuda::export_kernel(plan_for_linking(interaction, model.precision, model.clock, registry));
}

}  // namespace forcelink
