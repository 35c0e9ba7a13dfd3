#include "cuda/device_linker.hpp"

#include <nvJitLink.h>

#include <mutex>
#include <set>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "cuda/cuda_backend.hpp"
#include "cuda/runtime_compiler.hpp"

namespace forcelink::cuda {
namespace {

class Link {
 public:
  explicit Link(const std::vector<std::string>& options) {
    const nvJitLinkResult result =
        nvJitLinkCreate(&handle_.link, static_cast<std::uint32_t>(options.size()), c_strings(options).data());
    check(result, "nvJitLinkCreate");
  }

  /// nvJitLinkComplete can succeed after this has failed.
  void add(nvJitLinkInputType type, const void* bytes, std::size_t size, const std::string& name) {
    inputs_.push_back(name);
    check(nvJitLinkAddData(handle_.link, type, bytes, size, name.c_str()), "nvJitLinkAddData");
  }

  std::vector<char> complete(LinkOutput output) {
    check(nvJitLinkComplete(handle_.link), "nvJitLinkComplete");
    const bool cubin = output == LinkOutput::cubin;
    std::size_t size = 0;
    check((cubin ? nvJitLinkGetLinkedCubinSize : nvJitLinkGetLinkedPtxSize)(handle_.link, &size),
          "reading the size of the result");
    std::vector<char> bytes(size);
    check(cubin ? nvJitLinkGetLinkedCubin(handle_.link, bytes.data())
                : nvJitLinkGetLinkedPtx(handle_.link, bytes.data()),
          "reading the result");
    return bytes;
  }

 private:
  struct Handle {
    nvJitLinkHandle link = nullptr;
    ~Handle() {
      if (link != nullptr) nvJitLinkDestroy(&link);
    }
  };

  void check(nvJitLinkResult result, const char* call) const {
    if (result == NVJITLINK_SUCCESS) return;
    std::size_t size = 0;
    std::string log;
    if (handle_.link != nullptr && nvJitLinkGetErrorLogSize(handle_.link, &size) == NVJITLINK_SUCCESS &&
        size > 0) {
      log.resize(size);
      nvJitLinkGetErrorLog(handle_.link, log.data());
    }
    throw InputError(fmt::format("cannot link {} for the GPU: {} failed with code {}\n{}",
                                 join_names(inputs_), call, static_cast<int>(result), log.c_str()));
  }

  Handle handle_;
  std::vector<std::string> inputs_;
};

std::vector<std::string> link_options(const KernelSource& source, int architecture, LinkOutput output) {
  std::vector<std::string> options = {fmt::format("-arch=sm_{}", architecture)};
  if (source.dispatch == Dispatch::table) return options;
  // The same as the inputs were compiled with, in nvJitLink's spelling.
  options.insert(options.end(), {"-lto", "-ftz=1", "-prec-div=0", "-prec-sqrt=0"});
  if (output == LinkOutput::ptx) options.emplace_back("-ptx");
  // A plugin's other forces are dropped, with their share of the 64 KB of constant memory.
  for (const Term* term : source.terms)
    options.push_back(fmt::format("-variables-used={}", term->code->device_pointer));
  return options;
}

}  // namespace

std::uint32_t linker_version() {
  unsigned major = 0;
  unsigned minor = 0;
  if (nvJitLinkVersion(&major, &minor) != NVJITLINK_SUCCESS) throw Error("nvJitLinkVersion failed");
  return 1000 * major + 10 * minor;
}

std::vector<char> link_kernels(const KernelSource& source, int architecture, LinkOutput output) {
  const std::vector<char> kernels = compile_kernels(source.text, architecture, source.dispatch);

  static std::mutex mutex;  // nvJitLink promises no thread safety
  const std::scoped_lock lock(mutex);
  Link link(link_options(source, architecture, output));
  link.add(source.dispatch == Dispatch::fused ? NVJITLINK_INPUT_LTOIR : NVJITLINK_INPUT_PTX, kernels.data(),
           kernels.size(), "the kernels");
  std::set<const forcelink_image*> added;
  for (const Term* term : source.terms) {
    const forcelink_image* image = term->code->image;
    if (added.insert(image).second)
      link.add(NVJITLINK_INPUT_FATBIN, image->bytes, image->byte_count, term->force->info().file.string());
  }
  return link.complete(output);
}

}  // namespace forcelink::cuda
