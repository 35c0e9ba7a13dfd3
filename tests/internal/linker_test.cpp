// Links real plugins with the kernels, which needs no GPU.

#include "cuda/device_linker.hpp"
#include "cuda/runtime_compiler.hpp"
#include "model/new_interaction.hpp"
#include "plugins/force_registry.hpp"
#include "support/cache.hpp"
#include "support/files.hpp"
#include "support/targets.hpp"

namespace forcelink::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// Each force acts on what it is made for, and some on only a part of the particles.
ForcePlan plan_for(const std::vector<std::pair<ForceChoice, Parameters>>& forces, Precision precision,
                   Dispatch dispatch = Dispatch::fused, const std::vector<Scope>& first_scopes = {}) {
  ForceRegistry registry({built_plugins()});
  const auto all = std::make_shared<ParticleSet>(ParticleSet{"all", {true, true, true, true}});
  const auto one = std::make_shared<ParticleSet>(ParticleSet{"one", {true, false, false, false}});
  const System system{.ids = {1, 2, 3, 4},
                      .masses = {1, 1, 1, 1},
                      .types = {0, 0, 0, 0},
                      .attributes = {{"density", {1, 1, 1, 1}}, {"diameter", {0.1, 0.2, 0.4, 0.8}}},
                      .bonds = {{{0, 1}}, {0}, {"1", "2"}},
                      .angles = {{{0, 1, 2}}, {0}, {"1"}},
                      .dihedrals = {{{0, 1, 2, 3}}, {0}, {"1"}}};
  Model model{.system = std::make_shared<System>(system), .precision = precision};
  for (const auto& [choice, params] : forces) {
    const std::size_t index = model.interactions.size();
    const Scope scope = index < first_scopes.size() ? first_scopes[index] : Scope::pair;
    const ForcePointer force =
        registry.find(choice, formula_kind(scope), params, cuda::source_compiler(dispatch));
    const bool is_plain = force->is_plain() || force->formula() != nullptr;
    const Interaction interaction{.scope = force->kind() == FORCELINK_KIND_FIELD ? Scope::field : scope,
                                  .first = index % 2 == 0 ? all : one,
                                  .second = all,
                                  .group_types = {0},
                                  .cutoff = force->info().name == "gravity" ? Cutoff() : 0.9,
                                  .ending = !is_plain        ? Shift::no
                                            : index % 3 == 2 ? Ending(Switch{0.5})
                                                             : Shift::yes,
                                  .choice = choice,
                                  .params = params,
                                  .force = force,
                                  .parts = {{}}};
    model.interactions.push_back(interaction.prepared(precision, 0.01, 0));
  }
  return ForcePlan(model);
}

cuda::KernelSource source_for(const ForcePlan& plan, Dispatch dispatch = Dispatch::fused,
                              const StepVariant& variant = {}, cuda::Shape shape = {}) {
  return cuda::simulation_source({plan, plan.terms[0].precision, dispatch}, plan, true, variant, shape);
}

const std::vector<std::pair<ForceChoice, Parameters>> of_every_sort = {
    {"dpd", {{"a", 1}, {"gamma", 1}, {"temperature", 1}}},
    {"charge_sum", {}},
    {"driven", {}},
    {"twin_a", {}},
    {"twin_b", {}},
    {"staircase", {}},
    {"wall", {}},
    {"well", {}},
    {"flat", {}},
    {Member{"models", "add"}, {{"p", {1, 2}}}},
    {"table", {{"file", (examples / "table/soft.csv").string()}}},
    {Formula{"a*qi*qj/r", "a*dv + rnd*t"}, {{"a", 2}}},
    {Source{examples / "source/taps.cu", "taps", {{"TAPS", 2}}}, {{"w", {1, 2}}}}};

TEST(DeviceLinker, LinksForTheOldestAndNewestGpusWithEachForcesPointer) {
  for (const auto& [precision, dispatch, architecture] :
       {std::tuple(Precision::mixed, Dispatch::fused, 75),
        std::tuple(Precision::full, Dispatch::table, 120)}) {
    const ForcePlan plan = plan_for(of_every_sort, precision, dispatch);
    const std::string cubin = cuda::link_kernels(source_for(plan, dispatch), architecture);
    EXPECT_TRUE(cubin.starts_with("\177ELF"));
    for (const char* name :
         {cuda::step_kernel, cuda::measure_kernel, cuda::lifetime_kernel,
          plan.terms.front().code()->device_pointer, plan.terms.back().code()->device_pointer}) {
      EXPECT_NE(cubin.find(name), std::string::npos) << name;
    }
  }
}

TEST(DeviceLinker, LinksTiles) {
  const std::vector forces(of_every_sort.begin(), of_every_sort.begin() + 4);
  for (const auto& [dispatch, architecture] :
       {std::pair(Dispatch::fused, 75), std::pair(Dispatch::table, 120)}) {
    const ForcePlan plan = plan_for(forces, Precision::mixed, dispatch);
    const cuda::KernelSource source = source_for(plan, dispatch, {.method = Method::npt, .moves_box = true},
                                                 {.particles = cuda::brick_threads, .has_bricks = true});
    EXPECT_THAT(cuda::link_kernels(source, architecture), HasSubstr(cuda::step_kernel));
  }
}

TEST(DeviceLinker, LinksWallsAndBondedGroupsWithEveryIntegrator) {
  const std::vector<std::pair<ForceChoice, Parameters>> forces = {
      {"fene", {{"k", 1}, {"r0", 1}}}, {Formula{"", "dv + rnd"}, {}}, {Formula{"qi/r"}, {}}, {"well", {}},
      {"cosine_angle", {{"k", 1}}},    {Formula{"cos(3*phi)"}, {}},   {"well", {}}};
  const std::vector scopes = {Scope::bond, Scope::bond,  Scope::wall,
                              Scope::wall, Scope::angle, Scope::dihedral};
  const StepVariant schemes[] = {
      {.method = Method::npt, .moves_box = true, .conserves_momentum = true, .has_force_buffer = true},
      {.method = Method::langevin, .moves_box = true, .has_roles = true},
      {.method = Method::brownian, .flat = true},
      {.method = Method::fire}};
  for (int k = 0; k < 4; ++k) {
    const Dispatch dispatch = k % 2 == 0 ? Dispatch::fused : Dispatch::table;
    const ForcePlan plan = plan_for(forces, k < 2 ? Precision::mixed : Precision::full, dispatch, scopes);
    EXPECT_THAT(cuda::link_kernels(source_for(plan, dispatch, schemes[k], {32, 1U << k, k >= 2}), 90),
                HasSubstr(cuda::step_kernel));
  }
}

TEST(DeviceLinker, LinksTorquesHistoriesSumsAndAllPairs) {
  const Parameters grains = {{"young", 1}, {"poisson", 0}, {"restitution", 1}, {"friction", 1}};
  const std::vector<std::pair<ForceChoice, Parameters>> forces = {
      {"hertz_mindlin", grains},
      {"hertz_mindlin", grains},
      {"gravity", {{"g", 1}, {"softening", 1}}},
      {"self_propulsion", {{"f", 1}}},
      {"sph", {{"h", 0.4}, {"rest_density", 1}, {"sound_speed", 1}, {"alpha", 1}}},
      {"growing", {{"rate", 1}}},
      {"kicked", {}},
      {Formula{"diameter_i*diameter_j/r"}, {}}};
  for (const auto& [dispatch, method] :
       {std::pair(Dispatch::fused, Method::langevin), std::pair(Dispatch::table, Method::fire)}) {
    const ForcePlan plan = plan_for(forces, dispatch == Dispatch::fused ? Precision::mixed : Precision::full,
                                    dispatch, {Scope::wall});
    EXPECT_THAT(cuda::link_kernels(source_for(plan, dispatch, {method}), 90),
                HasSubstr(cuda::early_kernel(1)));
  }
}

TEST(DeviceLinker, LinksShearGuidesMeshesAndEvents) {
  const std::string events = R"(#include <forcelink/plugin.hpp>
using namespace forcelink;
struct Meet { __device__ real rate(real r, Both<"diameter"> d) const { return r < d.i; } };
FORCELINK_PAIR_EVENT(meet, Meet);
struct Leave { __device__ real rate(Vec3<real> at) const { return at.x; } };
FORCELINK_PARTICLE_EVENT(leave, Leave);)";
  const std::vector<std::pair<ForceChoice, Parameters>> forces = {
      {"hertz_mindlin", {{"young", 1}, {"poisson", 0}, {"restitution", 1}, {"friction", 1}}},
      of_every_sort[0],
      {Source{.file = "events.cu", .force = "meet", .text = events}, {}},
      {Source{.file = "events.cu", .force = "leave", .text = events}, {}}};
  ForcePlan plan = plan_for(forces, Precision::mixed, Dispatch::fused, {Scope::wall});
  for (Term& term : plan.terms) {
    for (Surface& wall : term.surfaces) wall.shape = Surface::Shape::mesh;
    if (term.force->info().name == "meet" || term.force->info().name == "leave") term.event = {0, 1, true};
  }
  const cuda::KernelSource source =
      source_for(plan, Dispatch::fused, {.method = Method::langevin, .is_sheared = true, .is_guided = true});
  EXPECT_THAT(source.text, AllOf(HasSubstr("is_event = true"), HasSubstr("has_general_walls = true")));
  EXPECT_THAT(cuda::link_kernels(source, 90), HasSubstr(cuda::step_kernel));
}

TEST(DeviceLinker, LinksAnObservable) {
  for (const Dispatch dispatch : {Dispatch::fused, Dispatch::table}) {
    const ForcePlan alone = plan_for({{"steinhardt", {}}}, Precision::full, dispatch, {});
    EXPECT_THAT(cuda::link_kernels(cuda::observable_source({alone, Precision::full, dispatch}), 90),
                HasSubstr(cuda::observed_sum_kernel));
  }
}

TEST(DeviceLinker, LinksFieldsThatAreFormulasBesideAPairFormula) {
  const std::vector<std::pair<ForceChoice, Parameters>> forces = {
      {Formula{"k*x^2 + q*mass*sin(t*y)"}, {{"k", 1}}},
      {Formula{"diameter_i*zu"}, {}},
      {Formula{"", "-vx, 0, 1"}, {}},
      {Formula{"1/r"}, {}}};
  const std::vector scopes(3, Scope::field);
  for (const Dispatch dispatch : {Dispatch::fused, Dispatch::table}) {
    const ForcePlan plan = plan_for(forces, Precision::mixed, dispatch, scopes);
    EXPECT_THAT(
        cuda::link_kernels(cuda::simulation_source({plan, Precision::mixed, dispatch}, plan, true, {}), 90),
        HasSubstr(cuda::step_kernel));
    const ForcePlan alone = plan_for({forces[0]}, Precision::full, dispatch, scopes);
    EXPECT_THAT(cuda::link_kernels(cuda::rows_source({alone, Precision::full, dispatch}), 90),
                HasSubstr(cuda::rows_kernel));
  }
}

TEST(DeviceLinker, LinksTheKernelThatChecksALaw) {
  for (const ForceChoice& choice : {ForceChoice("well"), ForceChoice("wall"), ForceChoice(Formula{"1/r"})}) {
    const ForcePlan plan = plan_for({{choice, {}}}, Precision::full);
    for (const Dispatch dispatch : {Dispatch::fused, Dispatch::table}) {
      EXPECT_THAT(cuda::link_kernels(cuda::rows_source({plan, Precision::full, dispatch}), 90),
                  HasSubstr(cuda::rows_kernel));
    }
  }
}

TEST(DeviceLinker, AFusedKernelHasNoCallEvenToALargeLaw) {
  const ForcePlan plan = plan_for({{"expression", {{"which", 0}}},
                                   {"many_registers", {}},
                                   {"spring_func", {}},
                                   {"wall", {}},
                                   {Formula{"exp(-r)"}, {}}},
                                  Precision::mixed);
  const std::string ptx = cuda::link_kernels(source_for(plan), 90, cuda::LinkOutput::ptx);
  EXPECT_THAT(ptx, HasSubstr(".entry forcelink_step"));
  EXPECT_EQ(ptx.find("\tcall"), std::string::npos);
}

TEST(DeviceLinker, FindsDoubleArithmeticOnlyWhereALawHasIt) {
  const auto facts = [](const char* force, const Parameters& params) {
    return cuda::examine_kernel(plan_for({{force, params}}, Precision::mixed), 90);
  };
  const check::KernelFacts literals_and_powers = facts("expression", {{"which", 0}});
  EXPECT_EQ(literals_and_powers.double_instructions, 0);
  EXPECT_GT(literals_and_powers.registers, 20);
  EXPECT_GT(facts("stray_double", {}).double_instructions, 0);
}

TEST(DeviceLinker, ExaminesAForceOnceWhateverItsParameters) {
  const ScratchCache cache;
  const auto registers = [](double k) {
    return cuda::examine_kernel(plan_for({{"spring", {{"k", k}, {"r0", 1}}}}, Precision::mixed), 90)
        .registers;
  };
  const int first = registers(1);
  const auto entries = cache.entries();
  EXPECT_FALSE(entries.empty());
  EXPECT_EQ(registers(2), first);
  EXPECT_EQ(cache.entries(), entries);
}

TEST(DeviceLinker, TheKernelsForBytecodeDoNotDependOnTheFormula) {
  const auto text = [](const Formula& formula, const Parameters& params) {
    return source_for(plan_for({{formula, params}, {"well", {}}}, Precision::mixed), Dispatch::table).text;
  };
  EXPECT_EQ(text({"1/r"}, {}), text({"", "a*dv + b*rnd*exp(-r*qi*qj)"}, {{"a", 1}, {"b", 2}}));
}

TEST(DeviceLinker, NvrtcTakesEverySdkFeatureAndRefusesOtherHeadersByName) {
  const TemporaryFolder folder;
  const auto compile = [](const std::filesystem::path& file, const char* force) {
    return ForceRegistry({}).find(Source{file, force}, FORCELINK_KIND_PAIR, {},
                                  cuda::source_compiler(Dispatch::fused),
                                  [](const std::string& text) { ADD_FAILURE() << text; });
  };
  EXPECT_TRUE(compile(examples / "../../tests/plugins/maths.cu", "expression")->info().has_gpu_code);
  EXPECT_TRUE(compile(examples / "../../tests/plugins/inputs.cu", "wall")->info().has_gpu_code);
  EXPECT_TRUE(compile(examples / "../../plugins/table.cu", "")->info().has_gpu_code);
  EXPECT_TRUE(compile(examples / "classes/shapes.cu", "flat")->info().has_gpu_code);
  const std::string headers =
      "#include <cfloat>\n#include <cstddef>\n#include <cstdint>\n#include <numbers>\n#include <array>\n"
      "__device__ float f(float r) { return std::array{r, FLT_MAX}[std::size_t{0}] * "
      "std::numbers::pi_v<float> * std::int16_t{2}; }\n"
      "#include <cmath>\n__device__ float g(float r) { return std::isfinite(r) ? std::fmod(std::tgamma(r), "
      "2.0f) : HUGE_VALF; }\n"
      "FORCELINK_PAIR_FORCE(f);\n";
  EXPECT_TRUE(compile(folder.write("headers.cu", headers), "f")->info().has_gpu_code);
  EXPECT_THAT(message_of([&] { compile(folder.write("vector.cu", "\n#include <vector>\n"), ""); }),
              AllOf(HasSubstr("vector.cu:2:"), HasSubstr("\"vector\""), HasSubstr("<cmath>")));
}

TEST(DeviceLinker, AnUnknownGpuGetsTheCodeOfItsFamilyOrAClearError) {
  EXPECT_EQ(cuda::target_for(86), 86);
  EXPECT_EQ(cuda::target_for(99), 90);
  EXPECT_THAT(message_of([] { cuda::target_for(70); }), HasSubstr("7.0 is too old"));
  EXPECT_THAT(message_of([] { cuda::target_for(990); }), HasSubstr("99.0 is newer than"));
}

TEST(DeviceLinker, DamagedMachineCodeInTheCacheIsLinkedAgain) {
  const ScratchCache cache;
  const auto code = [] {
    return cuda::link_through_cache({Dispatch::table, "extern \"C\" __global__ void nothing() {}"}, 90,
                                    cuda::LinkOutput::cubin);
  };
  const std::string good = code();
  const std::filesystem::path entry = cache.entries().at(0);
  const std::string whole = read_file(entry);
  for (const std::string& damaged : damaged_copies(whole)) {
    cache.folder.write(entry, damaged);
    EXPECT_TRUE(code() == good);
    EXPECT_TRUE(read_file(entry) == whole);
  }
}

TEST(DeviceLinker, ADamagedImageIsAnErrorThatNamesItsPlugin) {
  const ForcePlan plan = plan_for({{"well", {}}}, Precision::mixed);
  cuda::KernelSource source = source_for(plan);
  const std::string junk(4096, 'x');
  const forcelink_image image{sizeof image, 0, junk.data(), junk.size()};
  forcelink_force code = *source.forces[0].code;
  code.image = &image;
  source.forces[0].code = &code;
  EXPECT_THAT(message_of([&] { cuda::link_kernels(source, 90); }), HasSubstr("well.so"));
}

}  // namespace
}  // namespace forcelink::testing
