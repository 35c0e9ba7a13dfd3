#include "cuda/runtime_compiler.hpp"

#include <nvrtc.h>

#include <memory>

#include <fmt/format.h>
#include <forcelink/error.hpp>

namespace forcelink::cuda {
namespace {

constexpr std::pair<const char*, const char*> kernel_headers[] = {
#include "kernel_headers.inc"
};

void check(nvrtcResult result, const char* call) {
  if (result != NVRTC_SUCCESS) throw Error(fmt::format("{} failed: {}", call, nvrtcGetErrorString(result)));
}

struct DestroyProgram {
  void operator()(nvrtcProgram program) const { nvrtcDestroyProgram(&program); }
};

std::vector<char> fetch(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, std::size_t*),
                        nvrtcResult (*get)(nvrtcProgram, char*)) {
  std::size_t size = 0;
  check(get_size(program, &size), "reading the size of NVRTC's output");
  std::vector<char> bytes(size);
  check(get(program, bytes.data()), "reading NVRTC's output");
  return bytes;
}

}  // namespace

std::vector<char> compile_kernels(const std::string& text, int architecture, Dispatch dispatch) {
  std::vector<const char*> names;
  std::vector<const char*> headers;
  for (const auto& [name, header] : kernel_headers) {
    names.push_back(name);
    headers.push_back(header);
  }
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, text.c_str(), "kernels.cu", static_cast<int>(names.size()),
                           headers.data(), names.data()),
        "nvrtcCreateProgram");
  const std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, DestroyProgram> owner(program);

  std::vector<std::string> options = arithmetic_options;
  options.insert(options.end(), {"-std=c++20", "-rdc=true", "-default-device",
                                 fmt::format("-arch=compute_{}", architecture)});
  if (dispatch == Dispatch::fused) options.emplace_back("-dlto");
  if (const nvrtcResult result =
          nvrtcCompileProgram(program, static_cast<int>(options.size()), c_strings(options).data());
      result != NVRTC_SUCCESS) {
    throw Error(fmt::format("NVRTC could not compile the kernels for compute capability {}.{}: {}\n{}",
                            architecture / 10, architecture % 10, nvrtcGetErrorString(result),
                            fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).data()));
  }
  return dispatch == Dispatch::fused ? fetch(program, nvrtcGetLTOIRSize, nvrtcGetLTOIR)
                                     : fetch(program, nvrtcGetPTXSize, nvrtcGetPTX);
}

}  // namespace forcelink::cuda
