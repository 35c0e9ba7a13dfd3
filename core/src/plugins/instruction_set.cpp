#include "plugins/instruction_set.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "text/names.hpp"

namespace forcelink {
namespace {

constexpr std::array<std::string_view, FORCELINK_CPU_INSTRUCTION_SETS> set_names = {"baseline", "avx2",
                                                                                    "avx512"};

InstructionSet widest_supported() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
      __builtin_cpu_supports("bmi2")) {
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    return avx512 ? FORCELINK_CPU_AVX512 : FORCELINK_CPU_AVX2;
  }
#endif
  return FORCELINK_CPU_BASELINE;
}

}  // namespace

InstructionSet choose_instruction_set() {
  const char* wanted = std::getenv("FORCELINK_INSTRUCTION_SET");
  if (wanted == nullptr || *wanted == '\0') return widest_supported();
  const auto found = std::ranges::find(set_names, wanted);
  if (found == set_names.end()) {
    throw InputError(
        fmt::format("FORCELINK_INSTRUCTION_SET is {}; it can be baseline, avx2 or avx512", quote(wanted)));
  }
  return std::min(static_cast<InstructionSet>(found - set_names.begin()), widest_supported());
}

std::string_view name_of(InstructionSet set) { return set_names.at(set); }

}  // namespace forcelink
