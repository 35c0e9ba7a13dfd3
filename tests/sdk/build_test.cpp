// Builds real plugins outside the tree, and reads the messages that an author would get.

#include <cstdlib>

#include "support/files.hpp"
#include "support/targets.hpp"

namespace forcelink::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;

double force_at_two(const fs::path& folder, const std::string& force) {
  Simulation physics(two_particles(2), {.precision = Precision::full, .plugin_folders = {folder}});
  physics.add_interaction("all", "all", force, 3);
  return physics.forces()[1][0];
}

std::string error_for(const std::string& code) {
  const TemporaryFolder folder;
  const fs::path source = folder.write("bad.cu", "#include <forcelink/plugin.hpp>\n" + code);
  std::string message = message_of([&] { build_plugin(source, folder.path()); });
  EXPECT_FALSE(fs::exists(folder.path() / "bad.so"));
  return message;
}

TEST(Build, TakesASourceAsPeopleSaveItWithHeadersAndHelpersOfAnyName) {
  const TemporaryFolder folder;
  fs::create_directories(folder.path() / "my \"$(forces)\" é" / "parts");
  folder.write("my \"$(forces)\" é/parts/helpers.h",
               "#pragma once\n#include <array>\n#include \"helpers.h\"\n"
               "struct Vec3 { double x; };\n"
               "template <class T> __device__ T erf(T x) { return 10 * x; }\n"
               "__device__ double y1(double x) { return std::array{x, 1.0}[1]; }\n");
  const fs::path source = folder.write("my \"$(forces)\" é/my force.v2.cu",
                                       "\xEF\xBB\xBF#include <forcelink/plugin.hpp>\r\n#include "
                                       "\"parts/helpers.h\"\r\n#include \"parts/helpers.h\"\r\n"
                                       "#if 0\r\n#include <absent>\r\n#endif\r\n/*\r\n#include "
                                       "<absent>\r\n*/\r\n  #  include \"numbers\" // a standard one\r\n"
                                       "struct time { template <class T> __device__ T energy(T r) const { "
                                       "return -erf(r) * y1(Vec3{0}.x) * std::numbers::ln2; } };\r\n"
                                       "FORCELINK_PAIR_POTENTIAL(mine, time);");
  const BuiltPlugin built = build_plugin(source, folder.path() / "new" / "plugins");
  EXPECT_EQ(built.file.filename(), "my force.v2.so");
  EXPECT_EQ(built.warnings, "");
  EXPECT_NEAR(force_at_two(built.file.parent_path(), "mine"), 6.931471805599453, 1e-12);
}

TEST(Build, APluginFromClangWithTheOldStringAbiGivesTheSameForce) {
  if (std::system("command -v clang++ > /dev/null") != 0) GTEST_SKIP() << "there is no clang++";
  const TemporaryFolder folder;
  const fs::path compiler =
      folder.write("compiler", "#!/bin/sh\nexec clang++ -D_GLIBCXX_USE_CXX11_ABI=0 \"$@\"\n");
  fs::permissions(compiler, fs::perms::owner_all);
  setenv("CXX", compiler.c_str(), 1);
  build_plugin(examples / "../../tests/plugins/well.cu", folder.path());
  unsetenv("CXX");
  EXPECT_NEAR(force_at_two(folder.path(), "well"), force_at_two(built_plugins(), "well"), 1e-14);
}

TEST(Build, AnErrorGivesTheAuthorsFileAndLine) {
  EXPECT_THAT(error_for("#include <vector>\n\n__device__ float f(float r) { return misspelt; }\n"),
              AllOf(::testing::ContainsRegex("bad\\.cu[(:]4"), HasSubstr("misspelt")));
  EXPECT_THAT(message_of([] { build_plugin("absent.cu", "."); }),
              AllOf(HasSubstr("absent.cu"), HasSubstr("No such file")));
}

TEST(Build, RefusesLawsThatWouldBeSilentlyWrong) {
  const auto law = [](const std::string& members) {
    return error_for("struct L {" + members + "};\nFORCELINK_PAIR_POTENTIAL(l, L);");
  };
  const std::string energy = "template <class T> __device__ T energy(T r) const { return r; }";
  EXPECT_THAT(law(energy + "__device__ float force(float r) { return r; }"),
              HasSubstr("must be one public const function"));
  for (const char* misdeclared :
       {"__device__ float force_over_r(forcelink::DistanceSquared) { return 1; }",
        "template <class T> __device__ T force_over_r(forcelink::DistanceSquared) const { return 1; }"})
    EXPECT_THAT(law(energy + misdeclared), HasSubstr("force_over_r() must be one public const function"));
  EXPECT_THAT(law("__device__ float force(forcelink::DistanceSquared) const { return 1; }"),
              HasSubstr("force() takes the distance"));
  EXPECT_THAT(law("__device__ float energy(float r) const { return r; }"),
              HasSubstr("must then be a template"));
  EXPECT_THAT(
      law("template <class T> __device__ T energy(T r, forcelink::Noise n) const { return r * n.value; }"),
      HasSubstr("not by energy()"));
  EXPECT_THAT(law("template <class T> __device__ T energy(T r) const { const float lost = r; return lost; }"),
              HasSubstr("Dual"));
  EXPECT_THAT(law(energy + "void prepare(forcelink::Setup copy) {}"),
              HasSubstr("take nothing or a forcelink::Setup&"));
  EXPECT_THAT(error_for("__constant__ float table[1] = {};\nvoid fill() { table[0] = 1; }"),
              HasSubstr("read-only"));
  EXPECT_THAT(
      error_for("struct L { __device__ float force(float, forcelink::Charges q) const { return q.sum; } };\n"
                "FORCELINK_ANGLE_POTENTIAL(l, L);"),
      HasSubstr("cannot take an argument of this type"));
}

TEST(Build, RefusesDeviceCodeThatCallsHostCode) {
  if (!list_plugins().forces.at(0).has_gpu_code) GTEST_SKIP() << "there is no nvcc";
  for (const std::string qualifier : {"__host__ __device__", "constexpr"}) {
    EXPECT_THAT(error_for("float taper(float r) { return r; }\n" + qualifier +
                          " float core(float r) { return r > 1 ? taper(r) : 1; }\n"
                          "__device__ float f(float r) { return core(r); }\nFORCELINK_PAIR_FORCE(f);"),
                HasSubstr("not allowed"));
  }
}

}  // namespace
}  // namespace forcelink::testing
