// Compiles an author's source with NVRTC.

#include <fmt/format.h>

#include "builder/process.hpp"
#include "cuda/cuda_backend.hpp"
#include "cuda/runtime_compiler.hpp"

namespace forcelink::cuda {
namespace {

constexpr const char* integers = R"(
typedef signed char int8_t; typedef unsigned char uint8_t; typedef short int16_t; typedef unsigned short uint16_t;
namespace std { using ::int8_t, ::uint8_t, ::int16_t, ::uint16_t, ::int32_t, ::uint32_t, ::int64_t, ::uint64_t; }
)";

/// The rest of <cmath>, which takes plain numbers only.
constexpr const char* maths = R"(
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define HUGE_VAL double(INFINITY)
#define HUGE_VALF INFINITY
namespace std {
using ::copysign, ::fdim, ::fma, ::fmod, ::frexp, ::isfinite, ::isinf, ::isnan, ::ldexp, ::lgamma, ::lround, ::modf,
    ::nearbyint, ::nextafter, ::remainder, ::rint, ::signbit, ::tgamma, ::trunc;
}
)";

constexpr const char* limits = R"(
#define FLT_EPSILON 0x1p-23f
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define DBL_EPSILON 0x1p-52
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
)";

constexpr const char* numbers = R"(#pragma once
namespace std::numbers {
#define FORCELINK_NUMBER_NAMED(name, value) \
  template <class T> inline constexpr T name##_v = T(value); inline constexpr double name = value;
FORCELINK_NUMBER_NAMED(pi, M_PI) FORCELINK_NUMBER_NAMED(inv_pi, M_1_PI) FORCELINK_NUMBER_NAMED(inv_sqrtpi, M_2_SQRTPI / 2)
FORCELINK_NUMBER_NAMED(e, M_E) FORCELINK_NUMBER_NAMED(ln2, M_LN2) FORCELINK_NUMBER_NAMED(ln10, M_LN10)
FORCELINK_NUMBER_NAMED(sqrt2, M_SQRT2) FORCELINK_NUMBER_NAMED(sqrt3, 1.7320508075688772935)
}
)";

/// NVRTC has no standard library, and libcu++'s <cmath> takes two seconds to compile. What a potential can
/// use of the empty ones comes from the SDK.
const builder::Files standard_headers = {{"algorithm", ""},   {"array", ""},         {"cfloat", limits},
                                         {"cmath", maths},    {"cstddef", ""},       {"cstdint", integers},
                                         {"float.h", limits}, {"math.h", maths},     {"numbers", numbers},
                                         {"stddef.h", ""},    {"stdint.h", integers}};

/// Where the host compiler finds the author's headers, which NVRTC must be told.
struct HeaderPaths {
  explicit HeaderPaths(const builder::Command& options) {
    const auto values_of = [&](std::string_view name) {
      std::vector<std::string> values;
      for (const std::string& option : options) {
        if (option.starts_with(name)) values.push_back(option.substr(name.size()));
      }
      return values;
    };
    for (const auto& [option, variable] :
         {std::pair{"-I", "CPATH"}, std::pair{"--system-include=", "CPLUS_INCLUDE_PATH"}}) {
      for (const std::string& folder : values_of(option)) folders.push_back(builder::utf8_path(folder));
      for (const auto& folder : builder::folders_in(variable)) folders.push_back(folder);
    }
    read_first = values_of("--pre-include=");
  }

  std::vector<std::filesystem::path> folders;  ///< in the order that g++ searches them
  std::vector<std::string> read_first;
};

builder::Files with_standard_headers(builder::Files files) {
  files.insert(standard_headers.begin(), standard_headers.end());
  return files;
}

builder::Headers find_headers(const builder::IsolatedSource& source, const builder::Command& options) {
  const HeaderPaths paths(options);
  if (!source.has_other_headers && paths.read_first.empty()) return {};
  return builder::headers_in_folders(with_standard_headers(source.files), paths.read_first, paths.folders);
}

builder::DeviceCode compile(const builder::IsolatedSource& source, const builder::Command& given,
                            Dispatch dispatch) {
  const HeaderPaths paths(given);
  builder::Command options = {"-diag-suppress=177"};
  for (const std::string& option : given) {
    if (option.starts_with("-D") || option.starts_with("-U")) options.push_back(option);
  }
  for (const auto& folder : paths.folders) options.push_back("-I" + folder.string());
  for (const std::string& name : paths.read_first) {
    const std::filesystem::path file = builder::utf8_path(name);
    options.push_back("--pre-include=" + (exists(file) ? absolute(file).string() : name));
  }
  const Compilation result =
      run_nvrtc(source.files.at(builder::isolated_main_file), with_standard_headers(source.files), options,
                oldest_architecture, dispatch);
  if (result.succeeded) return {result.code, static_cast<int>(compiler_version()), result.log};

  std::string advice;
  if (result.log.find("open source file") != std::string::npos) {
    advice = "\nOn a GPU, a \"source\" can include your own headers, and only these standard ones:";
    for (const auto& [name, text] : standard_headers) advice += " <" + name + ">";
    advice += ". `forcelink build` takes any.";
  }
  throw builder::CompilerFailure("NVRTC", result.log, advice);
}

}  // namespace

GpuCompiler source_compiler(Dispatch dispatch) {
  std::string identity =
      fmt::format("NVRTC {} {} {}", compiler_version(), static_cast<int>(dispatch), FORCELINK_VERSION);
  for (const auto& [name, text] : standard_headers) identity += text;
  return {identity,
          [=](const builder::IsolatedSource& source, const builder::Command& options) {
            return compile(source, options, dispatch);
          },
          find_headers};
}

}  // namespace forcelink::cuda
