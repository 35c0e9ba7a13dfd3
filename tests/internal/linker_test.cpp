// Links real plugins with the kernels, which needs no GPU.

#include "cuda/device_linker.hpp"
#include "plugins/force_registry.hpp"
#include "support/files.hpp"
#include "support/targets.hpp"

namespace forcelink::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

/// Each force acts between all particles, or on them.
ForcePlan plan_for(const std::vector<std::pair<ForceChoice, Parameters>>& forces, Precision precision,
                   Dispatch dispatch = Dispatch::fused) {
  ForceRegistry registry({built_plugins()});
  const auto all = std::make_shared<ParticleSet>(ParticleSet{"all", {true, true}});
  const auto one = std::make_shared<ParticleSet>(ParticleSet{"one", {true, false}});
  std::vector<Interaction> interactions;
  interactions.reserve(forces.size());
  for (const auto& [choice, params] : forces) {
    const Interaction interaction{
        interactions.size() % 2 == 0 ? all : one,
        all,
        0.9,
        Shift::yes,
        choice,
        params,
        registry.find(choice, FORCELINK_KIND_PAIR, params, cuda::source_compiler(dispatch))};
    interactions.push_back(interaction.prepared(precision, 0.01));
  }
  return plan_forces(interactions, 2, precision, 1);
}

cuda::KernelSource source_for(const ForcePlan& plan, Dispatch dispatch = Dispatch::fused) {
  return cuda::simulation_source({plan, plan.pairs[0].precision, dispatch}, plan.class_count, true);
}

const std::filesystem::path examples = FORCELINK_EXAMPLES;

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

TEST(DeviceLinker, LinksEveryPrecisionAndDispatchWithEachForcesPointer) {
  for (const Precision precision : {Precision::mixed, Precision::full}) {
    for (const auto& [dispatch, architecture] :
         {std::pair(Dispatch::fused, 75), std::pair(Dispatch::table, 120)}) {
      const ForcePlan plan = plan_for(of_every_sort, precision, dispatch);
      const std::string cubin = cuda::link_kernels(source_for(plan, dispatch), architecture);
      EXPECT_TRUE(cubin.starts_with("\177ELF"));
      for (const char* name : {cuda::step_kernel, cuda::measure_kernel, cuda::lifetime_kernel,
                               plan.pairs[0].code()->device_pointer, plan.fields[1].code()->device_pointer}) {
        EXPECT_NE(cubin.find(name), std::string::npos) << name;
      }
    }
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
              AllOf(HasSubstr("vector.cu(2)"), HasSubstr("\"vector\""), HasSubstr("<cmath>")));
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
