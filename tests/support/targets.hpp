// Runs one test body on every device, precision and way of dispatching.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <forcelink/forcelink.hpp>

namespace forcelink::testing {

inline const Parameters unit_lj = {{"epsilon", 1}, {"sigma", 1}};

/// A folder of plugins that the build made for the tests.
inline std::filesystem::path built_plugins(const std::string& folder = "good") {
  return std::filesystem::path(FORCELINK_TEST_PLUGINS) / folder;
}

/// Particles at rest in a cube that is centred on the origin.
inline System in_cube(double side, std::vector<Vector> positions) {
  return {.box = Box::rectangular({side, side, side}, {-side / 2, -side / 2, -side / 2}),
          .positions = std::move(positions)};
}

/// Two particles, the second at `r` along x from the first.
inline System two_particles(double r) { return in_cube(10, {{0, 0, 0}, {r, 0, 0}}); }

/// Empty if there is a GPU. Only a missing driver or card, or a CPU-only build, is a reason to skip a test,
/// and with FORCELINK_REQUIRE_GPU=1 nothing is. Any other error is thrown.
inline std::string why_no_gpu() {
  try {
    const Simulation probe(two_particles(1), {.device = "gpu"});
    return "";
  } catch (const InputError& error) {
    const char* const value = std::getenv("FORCELINK_REQUIRE_GPU");
    const std::string required = value != nullptr ? value : "";
    if (!required.empty() && required != "0") throw;
    std::string message = error.what();
    for (const char* absence :
         {"no NVIDIA driver is installed", "the driver lists none", "was built without the CUDA Toolkit"}) {
      if (message.find(absence) != std::string::npos) return message;
    }
    throw;
  }
}

struct Target {
  const char* name;
  const char* device;
  Precision precision;
  Dispatch dispatch;

  friend std::ostream& operator<<(std::ostream& out, const Target& target) { return out << target.name; }
};

inline constexpr Target targets[] = {
    {"cpu_mixed", "cpu", Precision::mixed, Dispatch::fused},
    {"cpu_double", "cpu", Precision::full, Dispatch::fused},
    {"gpu_mixed_fused", "gpu", Precision::mixed, Dispatch::fused},
    {"gpu_double_fused", "gpu", Precision::full, Dispatch::fused},
    {"gpu_mixed_table", "gpu", Precision::mixed, Dispatch::table},
    {"gpu_double_table", "gpu", Precision::full, Dispatch::table},
};

class OnEveryTarget : public ::testing::TestWithParam<Target> {
 protected:
  void SetUp() override {
    if (!on_gpu()) return;
    static const std::string reason = why_no_gpu();
    if (!reason.empty()) GTEST_SKIP() << reason;
  }

  static bool on_gpu() { return std::string(GetParam().device) == "gpu"; }
  static bool mixed() { return GetParam().precision == Precision::mixed; }

  /// A relative error that rounding alone stays below: a few hundred units in the last place.
  static double rounding() { return mixed() ? 2e-5 : 1e-12; }

  static Options options() {
    return {.device = GetParam().device,
            .precision = GetParam().precision,
            .dispatch = GetParam().dispatch,
            .threads = 2,
            .plugin_folders = {built_plugins()}};
  }

  static Simulation simulation(System system) { return Simulation(std::move(system), options()); }
};

/// The message of the exception, of type Expected, that `call` throws.
template <class Expected = InputError> std::string message_of(const auto& call) {
  try {
    call();
  } catch (const Expected& error) {
    return error.what();
  }
  return "nothing was thrown";
}

inline std::vector<Vector> unwrapped_positions(const System& system) {
  std::vector<Vector> positions;
  for (std::size_t i = 0; i < system.ids.size(); ++i)
    positions.push_back(system.box.unwrapped(system.positions[i], system.images[i]));
  return positions;
}

}  // namespace forcelink::testing

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORCELINK_SUITE_ON_EVERY_TARGET(Suite)                                            \
  class Suite : public ::forcelink::testing::OnEveryTarget {};                            \
  INSTANTIATE_TEST_SUITE_P(On, Suite, ::testing::ValuesIn(::forcelink::testing::targets), \
                           ::testing::PrintToStringParamName())
// NOLINTEND(bugprone-macro-parentheses)
