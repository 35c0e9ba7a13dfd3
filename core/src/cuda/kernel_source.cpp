#include "cuda/kernel_source.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace forcelink::cuda {
namespace {

int bits_of(const Term& term) {
  return term.precision == Precision::mixed && term.scope != Scope::field ? 32 : 64;
}

std::string function_type(const Term& term) {
  return fmt::format("forcelink_device_{}_f{}", term.scope == Scope::field ? "field" : "pair", bits_of(term));
}

std::string spell(const Wire& wire) {
  return fmt::format("Wire{{forcelink_role({}), Store({}), {}, {}}}", int(wire.role), int(wire.store),
                     wire.index, wire.at_wall);
}

std::string spell(const StepVariant& variant, const ColumnLayout& layout) {
  const auto member = [](const char* name, const auto& value) {
    return fmt::format(".{} = {}, ", name, value);
  };
  const std::string columns = "{" + member("integrated", layout.integrated) +
                              member("rotation", fmt::format("Rotation({})", int(layout.rotation))) +
                              member("sorted_labels", layout.sorted_labels) +
                              member("labels", layout.labels) + member("history_size", layout.history_size) +
                              member("stored", layout.stored) + member("is_split", layout.is_split) +
                              member("meshes", layout.meshes) + "}";
  return "{" + member("method", fmt::format("Method({})", int(variant.method))) +
         member("moves_box", variant.moves_box) + member("moves_tilts", variant.moves_tilts) +
         member("is_sheared", variant.is_sheared) + member("is_guided", variant.is_guided) +
         member("conserves_momentum", variant.conserves_momentum) + member("has_roles", variant.has_roles) +
         member("flat", variant.flat) + member("has_force_buffer", variant.has_force_buffer) +
         member("is_held", variant.is_held) + member("columns", columns) + "}";
}

/// A member of a Term or the Program.
template <class T> std::string constant(const char* name, T value) {
  return fmt::format("  static constexpr {} {} = {};\n", std::is_same_v<T, bool> ? "bool" : "uint32_t", name,
                     value);
}

std::string spell(const ClusterTable& table) {
  const auto bodies = std::size_t(std::ranges::count(table.clusters, 0, &Cluster::pairs));
  return constant("has_triangles", !table.triangles.empty()) +
         constant("has_small_clusters", table.small_count > 0) +
         constant("has_large_clusters", table.small_count < table.clusters.size()) +
         constant("has_bodies", bodies > 0) + constant("has_networks", bodies < table.clusters.size());
}

std::string spell_stage(const char* name, const Term& term, forcelink_stage stage) {
  const Wiring& wiring = term.wirings.at(stage);
  const auto visits = [](const std::vector<Wire>& wires) {
    std::string text;
    for (std::size_t slot = 0; slot < wires.size(); ++slot)
      text += fmt::format("visit({}, {}); ", slot, spell(wires[slot]));
    return text;
  };
  return fmt::format(R"(  struct {} {{
    static constexpr bool exists = {};
    static constexpr int stage = {}, inputs = {}, outputs = {};
    static FORCELINK_SHARED Wire scale() {{ return {}; }}
    template <class Visit> static FORCELINK_SHARED void for_each_input(Visit visit) {{ {}}}
    template <class Visit> static FORCELINK_SHARED void for_each_output(Visit visit) {{ {}}}
  }};
)",
                     name, wiring.exists, int(stage), wiring.inputs.size(), wiring.outputs.size(),
                     spell(wiring.scale), visits(wiring.inputs), visits(wiring.outputs));
}

/// How much of a term's table of potentials a block copies: all or nothing. It takes that from the
/// `room`.
std::size_t staged_words(const TermLayout& layout, Dispatch dispatch, std::size_t& room) {
  const Term& term = *layout.term;
  if (term.scope != Scope::pair || term.is_uniform() || layout.potential_in_arguments ||
      dispatch != Dispatch::fused || layout.interpreted || !layout.objects.empty())
    return 0;
  const std::size_t bytes = term.interactions.size() * term.potential_size();
  if (bytes > room || bytes % 4 != 0) return 0;
  room -= bytes;
  return bytes / 4;
}

/// Whether it pays to evaluate a term for every entry of a list, with no branch. A warp seldom skips one that
/// acts on a fair share of the pairs of classes.
bool is_evaluated_always(const TermLayout& layout) {
  const Term& term = *layout.term;
  const auto idle_cells = std::size_t(std::ranges::count(term.interactions, Term::none));
  const bool is_dense =
      term.has_one_cutoff() || (layout.is_masked && 10 * idle_cells <= 9 * term.interactions.size());
  return term.is_plain_pair() && (term.force->needs() == 0 || term.long_range) && is_dense;
}

std::string spell_radial_terms(const TermTables& tables) {
  std::vector<std::size_t> slots;
  for (std::size_t slot = 0; tables.dispatch == Dispatch::fused && slot < tables.terms.size(); ++slot) {
    if (is_evaluated_always(tables.terms[slot])) slots.push_back(slot);
  }
  const auto end_of = [&](std::size_t slot) {
    return std::ranges::max(tables.terms[slot].term->cutoffs_squared<double>());
  };
  const auto ends_as_first = [&](std::size_t slot) {
    return !tables.terms[slot].term->has_switch && end_of(slot) == end_of(slots[0]);
  };
  return constant("radial_terms_end_alike", slots.size() > 1 && std::ranges::all_of(slots, ends_as_first)) +
         constant("first_radial_term", slots.empty() ? 0 : slots[0]);
}

/// With no `meshes`, a long-range term is its law alone.
std::string spell_long_range(const TermLayout& layout, const Meshes& meshes) {
  const std::optional<LongRangeTerm>& long_range = layout.term->long_range;
  if (!long_range || meshes.empty()) return constant("is_long_range", false);
  return constant("is_long_range", true) + constant("has_weight_attribute", !long_range->attribute.empty()) +
         constant("has_weight_factors", !long_range->has_one_factor()) +
         constant("weight_factors", layout.weight_factors) +
         constant("smooth_terms", meshes[long_range->mesh].smooth_part<double>().terms) +
         fmt::format(
             "  static FORCELINK_SHARED Wire weight() {{ return {}; }}\n"
             "  static __device__ const SmoothPart<Real>& smooth_part() {{ return {}[{}]; }}\n",
             spell(long_range->wire), smooth_parts_variable, long_range->mesh);
}

void add_term(KernelSource& source, const TermLayout& layout, std::size_t slot, Precision precision,
              std::size_t& shared_room, const Meshes& meshes) {
  const Term& term = *layout.term;
  const bool fused = source.dispatch == Dispatch::fused;
  const std::string function = layout.interpreted ? "" : add_function(source, term, slot);
  std::string& text = source.text;
  const auto flag = [&](const char* name, bool value) { text += constant(name, value); };
  const auto number = [&](const char* name, std::size_t value) { text += constant(name, value); };

  text += fmt::format("struct Term{} {{\n", slot);
  text += fmt::format("  static constexpr Scope scope = Scope({});\n", int(term.scope));
  text += fmt::format("  static constexpr Reach reach = Reach({});\n", int(term.reach));
  text += fmt::format("  using Number = {};\n", bits_of(term) == 32 ? "float" : "double");
  text += spell_stage("Force", term, FORCELINK_STAGE_FORCE) + spell_stage("Sum", term, FORCELINK_STAGE_SUM) +
          spell_stage("Update", term, FORCELINK_STAGE_UPDATE) +
          spell_stage("Neighborhood", term, FORCELINK_STAGE_NEIGHBORHOOD);
  flag("fused", fused);
  flag("interpreted", layout.interpreted);
  flag("interpreted_in_quads", layout.interpreted && term.is_plain() && term.precision == precision);
  flag("is_radial", fused && is_evaluated_always(layout));
  flag("is_masked", layout.is_masked);
  flag("has_weighted_pairs", term.has_weighted_pairs);
  number("partners", layout.partners);
  number("bonded_weights", layout.bonded_weights);
  text += spell_long_range(layout, meshes);
  flag("is_event", term.event.has_value());
  if (term.event)
    text += fmt::format("  static FORCELINK_SHARED EventTest event() {{ return {{{}, {}, {}}}; }}\n",
                        term.event->number, term.event->every, term.event->is_rate);
  flag("has_general_walls", term.has_general_walls());
  flag("gives_vector", term.force->gives(FORCELINK_FORCE));
  flag("gives_torque", term.force->gives(FORCELINK_TORQUE));
  flag("has_history", term.has_history());
  flag("has_own_energy", term.energy_column.has_value());
  flag("watches_scale", term.largest_scale.has_value());
  flag("uniform", term.is_uniform());
  flag("one_cutoff", term.has_one_cutoff());
  flag("has_shift", term.has_shift);
  flag("has_switch", term.has_switch);
  flag("potential_in_arguments", layout.potential_in_arguments);
  number("slot", slot);
  number("staged_words", staged_words(layout, source.dispatch, shared_room));
  number("needs", layout.interpreted ? 0 : term.force->needs());
  number("potential_size", layout.interpreted ? 0 : term.potential_size());
  number("argument_offset", layout.potential_in_arguments ? layout.potentials : 0);
  number("cutoffs_squared", layout.cutoffs_squared);
  number("interactions", layout.interactions);
  number("shifted", layout.shifted);
  number("noise_keys", layout.noise_keys);
  number("switches", layout.switches);
  number("surfaces", layout.surfaces);
  number("wall_count", term.surfaces.size());
  number("ranges", layout.ranges);
  number("range_count", term.ranges.size());
  number("own_cells", layout.own_cells);
  number("neighborhood_table", term.neighborhood_table.value_or(0));
  number("energy_column", term.energy_column.value_or(0));
  if (layout.interpreted) {
    text += fmt::format("  static __device__ const bytecode::Instruction* programs() {{ return {}; }}\n}};\n",
                        programs_variable);
  } else {
    text += fmt::format(
        "  static __device__ {0}* function(const cuda::Arguments<Real>& args) {{ return {1}; }}\n}};\n",
        function_type(term),
        fused || term.force->formula() != nullptr
            ? function
            : fmt::format("({}*)args.terms[slot].function", function_type(term)));
  }
}

/// Opens namespace forcelink, and defines Real, each Term, and the kernel that constructs their objects.
KernelSource with_terms(const TermTables& tables, const char* header, Shape shape = {},
                        const Meshes& meshes = {}) {
  KernelSource source{tables.dispatch,
                      fmt::format("#include \"{}\"\nnamespace forcelink {{\nusing Real = {};\n", header,
                                  tables.precision == Precision::mixed ? "float" : "double")};
  if (!tables.programs.empty()) {
    source.text += fmt::format("extern \"C\" {{ __constant__ bytecode::Instruction {}[{}]; }}\n",
                               programs_variable, program_capacity);
  }
  if (!meshes.empty())
    source.text += fmt::format("extern \"C\" {{ __constant__ SmoothPart<Real> {}[{}]; }}\n",
                               smooth_parts_variable, meshes.size());
  std::string calls;
  std::size_t shared_room = shape.staged_bytes;
  for (std::size_t slot = 0; slot < tables.terms.size(); ++slot) {
    add_term(source, tables.terms[slot], slot, tables.precision, shared_room, meshes);
    if (tables.terms[slot].objects.empty()) continue;
    const char* function = tables.terms[slot].term->code()->device_lifetime;
    source.text += fmt::format("extern \"C\" __device__ forcelink_lifetime_function {};\n", function);
    calls += fmt::format("  if (slot == {}) {}(potential, begin);\n", slot, function);
  }
  if (!calls.empty()) {
    source.text += fmt::format(
        "extern \"C\" __global__ void {}(uint32_t slot, const void* potential, int32_t begin) {{\n{}}}\n",
        lifetime_kernel, calls);
  }
  return source;
}

std::string kernel(const std::string& name, Shape shape, const char* more_parameters, const std::string& body,
                   unsigned least_blocks = 0) {
  const std::string occupancy = least_blocks > 0 ? fmt::format(", {}", least_blocks) : "";
  return fmt::format(
      "extern \"C\" __global__ void __launch_bounds__({}{})\n"
      "{}(const __grid_constant__ cuda::Arguments<Real> args{}) {{ cuda::wait_for_earlier_kernels(); {}; "
      "}}\n",
      shape.threads(), occupancy, name, more_parameters, body);
}

/// The blocks of a small system should all run at once, but a measurement would take a few registers too many
/// for that. Under table dispatch, the link could not hold a plugin to the limit.
unsigned least_measuring_blocks(const TermTables& tables, Shape shape) {
  const auto is_light = [](const TermLayout& layout) { return layout.term->is_plain_pair(); };
  const bool fits = shape.shares > 1 && tables.precision == Precision::mixed &&
                    tables.dispatch == Dispatch::fused && std::ranges::all_of(tables.terms, is_light);
  return fits ? 1024 / shape.threads() : 0;
}

}  // namespace

bool meets_all_pairs(const ForcePlan& plan) {
  return std::ranges::count(plan.terms, Reach::unlimited, &Term::reach) > 0;
}

std::string add_function(KernelSource& source, const Term& term, std::size_t slot) {
  if (const formula::Compiled* formula = term.force->formula()) {
    std::string name = fmt::format("formula{}", slot);
    source.text += formula->device_source(name, bits_of(term));
    return name;
  }
  source.forces.push_back({term.code(), term.force->info().file.string(), term.force});
  source.text +=
      fmt::format("extern \"C\" __device__ {} {};\n", function_type(term), term.code()->device_function);
  return term.code()->device_function;
}

KernelSource simulation_source(const TermTables& tables, const ForcePlan& plan, bool tilted,
                               const StepVariant& variant, Shape shape, const Meshes& meshes) {
  const bool is_split = plan.columns.layout.is_split;
  KernelSource source =
      with_terms(tables, is_split ? "cuda/kernels/motion.cuh" : "cuda/kernels/passes.cuh", shape, meshes);
  std::string visits;
  unsigned scopes = 0;
  Needs pair_needs = 0;
  for (std::size_t slot = 0; slot < tables.terms.size(); ++slot) {
    const Scope scope = tables.terms[slot].term->scope;
    visits += fmt::format("visit(Term{}{{}}); ", slot);
    const bool is_far = tables.terms[slot].term->reach == Reach::unlimited;
    if (is_bonded(scope) ? !(*plan.groups)[group_kind(scope)].empty() : !is_far) scopes |= 1U << int(scope);
    if (scope == Scope::pair && !is_far && !tables.terms[slot].interpreted)
      pair_needs |= tables.terms[slot].term->force->needs();
  }
  std::string& text = source.text;
  text += "struct Program {\n  using Real = forcelink::Real;\n";
  text += fmt::format("  using Threads = cuda::Sharing<{}, {}>;\n", shape.particles, shape.shares);
  text += fmt::format("  using Integrator = integrators::{};\n", traits_of(variant.method).name);
  text += constant("fused", tables.dispatch == Dispatch::fused) + constant("tilted", tilted) +
          constant("meets_all", meets_all_pairs(plan)) + constant("has_ghosts", shape.has_ghosts) +
          constant("has_bricks", shape.has_bricks) + constant("fine_separations", plan.fine_separations) +
          constant("class_count", plan.class_count) + constant("term_count", tables.terms.size()) +
          constant("pair_needs", pair_needs);
  const auto is_listed_force = [](const Term& term) {
    return term.scope == Scope::pair && term.reach != Reach::unlimited &&
           term.wirings[FORCELINK_STAGE_FORCE].exists;
  };
  text += constant("has_pair_forces", std::ranges::any_of(plan.terms, is_listed_force)) +
          constant("has_images", shape.has_images) +
          constant("neighborhood_tables", plan.columns.neighborhood_terms.size()) +
          constant("neighborhood_room", shape.neighborhood_room);
  // A charge loses as many of its last bits as tell the classes apart. An interpreted formula would need the
  // index.
  const bool has_room_for_charges = shape.has_bricks && plan.class_count <= 32 && tables.programs.empty();
  text += constant("charges_in_tiles", has_room_for_charges && (pair_needs & need_charge) != 0) +
          constant("has_weighted_pairs", std::ranges::any_of(plan.terms, &Term::has_weighted_pairs)) +
          spell(plan.groups->clusters) + spell_radial_terms(tables);
  text += fmt::format(R"(  static __device__ constexpr StepVariant variant() {{ return {}; }}
  static __device__ constexpr bool has(Scope scope) {{ return ({} >> int(scope) & 1) != 0; }}
  template <class Visit> static __device__ __forceinline__ void for_each_term(Visit visit) {{ {}}}
}};
)",
                      spell(variant, plan.columns.layout), scopes, visits);
  for (std::size_t k = 0; k < plan.columns.early_terms.size(); ++k)
    source.text +=
        kernel(early_kernel(k), shape, "",
               fmt::format("cuda::early_pass<Program, Term{}>(args)", plan.columns.early_terms[k]));
  for (std::size_t k = 0; k < plan.columns.neighborhood_terms.size(); ++k)
    source.text += kernel(
        neighborhood_kernel(k), shape, "",
        fmt::format("cuda::neighborhood_pass<Program, Term{}>(args)", plan.columns.neighborhood_terms[k]));
  for (const auto& [name, measuring] :
       {std::pair{step_motion_kernel, false}, {measure_motion_kernel, true}}) {
    if (is_split)
      source.text += kernel(name, {}, ", const __grid_constant__ SplitArguments split",
                            fmt::format("cuda::motion<Program, {}>(args, split)", measuring));
  }
  source.text += kernel(step_kernel, shape, "", "cuda::step<Program>(args)") +
                 kernel(measure_kernel, shape, "", "cuda::measure<Program>(args)",
                        least_measuring_blocks(tables, shape)) +
                 "}\n";
  return source;
}

KernelSource observable_source(const TermTables& tables) {
  KernelSource source = with_terms(tables, "cuda/kernels/observables.cuh");
  for (const auto& [name, stage] :
       {std::pair{observed_sum_kernel, "Sum"}, {observed_update_kernel, "Update"}})
    source.text += kernel(name, {}, ", const observing::PluginWork* __restrict__ work",
                          fmt::format("cuda::observe<Term0, Term0::{}>(args, *work)", stage));
  source.text += "}\n";
  return source;
}

KernelSource rows_source(const TermTables& tables) {
  KernelSource source = with_terms(tables, "cuda/kernels/terms.cuh");
  source.text += kernel(rows_kernel, {}, ", const double* in, double* out, uint32_t count",
                        "cuda::evaluate_row<Term0>(args, in, out, count)") +
                 "}\n";
  return source;
}

}  // namespace forcelink::cuda
