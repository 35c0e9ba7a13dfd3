// Links real plugins with the kernels, which needs no GPU.

#include "cuda/device_linker.hpp"
#include "plugins/force_registry.hpp"
#include "support/targets.hpp"

namespace forcelink::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// Each force acts between all particles, or on them.
ForcePlan plan_for(const std::map<std::string, Parameters>& forces, Precision precision) {
  const ForceRegistry registry({built_plugins()});
  const auto all = std::make_shared<ParticleSet>(ParticleSet{"all", {true, true}});
  const auto one = std::make_shared<ParticleSet>(ParticleSet{"one", {true, false}});
  std::vector<Interaction> interactions;
  interactions.reserve(forces.size());
  for (const auto& [name, params] : forces) {
    interactions.push_back(
        {registry.find(name), interactions.size() % 2 == 0 ? all : one, all, params, 2, Shift::yes});
  }
  return plan_forces(interactions, 2, precision, 0.01, 1);
}

std::string link(const ForcePlan& plan, Precision precision, Dispatch dispatch, cuda::LinkOutput output,
                 int architecture = 90) {
  const std::vector<char> bytes = cuda::link_kernels({plan, true, precision, dispatch}, architecture, output);
  return {bytes.begin(), bytes.end()};
}

const std::map<std::string, Parameters> of_every_sort = {
    {"dpd", {{"a", 1}, {"gamma", 1}, {"temperature", 1}}},
    {"charge_sum", {}},
    {"driven", {}},
    {"twin_a", {}},
    {"twin_b", {}},
    {"staircase", {}},
    {"wall", {}},
    {"well", {}}};

TEST(DeviceLinker, LinksEveryPrecisionAndDispatchWithEachForcesPointer) {
  for (const Precision precision : {Precision::mixed, Precision::full}) {
    const ForcePlan plan = plan_for(of_every_sort, precision);
    for (const auto& [dispatch, architecture] :
         {std::pair(Dispatch::fused, 75), std::pair(Dispatch::table, 120)}) {
      const std::string cubin = link(plan, precision, dispatch, cuda::LinkOutput::cubin, architecture);
      EXPECT_TRUE(cubin.starts_with("\177ELF"));
      for (const char* name : {cuda::step_kernel, cuda::measure_kernel, plan.pairs[0].code->device_pointer,
                               plan.fields[1].code->device_pointer}) {
        EXPECT_NE(cubin.find(name), std::string::npos) << name;
      }
    }
  }
}

TEST(DeviceLinker, AFusedKernelHasNoCallEvenToALargeLaw) {
  const ForcePlan plan =
      plan_for({{"expression", {{"which", 0}}}, {"many_registers", {}}, {"spring_func", {}}, {"wall", {}}},
               Precision::mixed);
  const std::string ptx = link(plan, Precision::mixed, Dispatch::fused, cuda::LinkOutput::ptx);
  EXPECT_THAT(ptx, HasSubstr(".entry forcelink_step"));
  EXPECT_EQ(ptx.find("\tcall"), std::string::npos);
}

TEST(DeviceLinker, DoubleLiteralsAndWholePowersStayInSinglePrecision) {
  const ForcePlan plan = plan_for({{"expression", {{"which", 0}}}}, Precision::mixed);
  const std::string ptx = link(plan, Precision::mixed, Dispatch::fused, cuda::LinkOutput::ptx);
  const std::size_t start = ptx.rfind(std::string(plan.pairs[0].code->device_function) + "(\n");
  ASSERT_NE(start, std::string::npos);
  const std::string law = ptx.substr(start, ptx.find("\n}\n", start) - start);
  EXPECT_THAT(law, HasSubstr("mul.ftz.f32"));
  EXPECT_THAT(law, Not(HasSubstr("fma.rn.f64")));
}

TEST(DeviceLinker, ADamagedImageIsAnErrorThatNamesItsPlugin) {
  ForcePlan plan = plan_for({{"well", {}}}, Precision::mixed);
  const std::string junk(4096, 'x');
  const forcelink_image image{sizeof image, 0, junk.data(), junk.size()};
  forcelink_force code = *plan.pairs[0].code;
  code.image = &image;
  plan.pairs[0].code = &code;
  EXPECT_THAT(message_of([&] { link(plan, Precision::mixed, Dispatch::fused, cuda::LinkOutput::cubin); }),
              HasSubstr("well.so"));
}

}  // namespace
}  // namespace forcelink::testing
