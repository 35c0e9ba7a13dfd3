#pragma once

#include <string>
#include <vector>

#include <forcelink/options.hpp>

namespace forcelink::cuda {

/// Plugins are compiled with the same. They do not touch double precision.
inline const std::vector<std::string> arithmetic_options = {"-ftz=true", "-prec-div=false",
                                                            "-prec-sqrt=false"};

/// Compiles `text`, which may include the kernels' headers, with NVRTC: to LTO-IR for `fused`, to PTX for
/// `table`.
std::vector<char> compile_kernels(const std::string& text, int architecture, Dispatch dispatch);

inline std::vector<const char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<const char*> pointers;
  pointers.reserve(strings.size());
  for (const std::string& text : strings) pointers.push_back(text.c_str());
  return pointers;
}

}  // namespace forcelink::cuda
