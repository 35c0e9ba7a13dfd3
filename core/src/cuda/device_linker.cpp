#include "cuda/device_linker.hpp"

#include <mutex>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <forcelink/error.hpp>

#include "cuda/runtime_compiler.hpp"
#include "cuda/toolkit.hpp"
#include "plugins/cache.hpp"
#include "text/names.hpp"

namespace forcelink::cuda {
namespace {

class Link {
 public:
  explicit Link(const std::vector<std::string>& options) {
    const nvJitLinkResult result = toolkit().nvJitLinkCreate(
        &handle_.link, static_cast<std::uint32_t>(options.size()), c_strings(options).data());
    check(result, "nvJitLinkCreate");
  }

  /// nvJitLinkComplete can succeed after this has failed.
  void add(std::string_view bytes, const std::string& name) {
    inputs_.push_back(name);
    check(toolkit().nvJitLinkAddData(handle_.link, NVJITLINK_INPUT_ANY, bytes.data(), bytes.size(),
                                     name.c_str()),
          "nvJitLinkAddData");
  }

  std::string complete(LinkOutput output) {
    check(toolkit().nvJitLinkComplete(handle_.link), "nvJitLinkComplete");
    if (output == LinkOutput::cubin)
      return fetch(toolkit().nvJitLinkGetLinkedCubinSize, toolkit().nvJitLinkGetLinkedCubin);
    std::string text = output == LinkOutput::ptx
                           ? fetch(toolkit().nvJitLinkGetLinkedPtxSize, toolkit().nvJitLinkGetLinkedPtx)
                           : fetch(toolkit().nvJitLinkGetInfoLogSize, toolkit().nvJitLinkGetInfoLog);
    std::erase(text, '\0');
    return text;
  }

 private:
  struct Handle {
    nvJitLinkHandle link = nullptr;
    ~Handle() {
      if (link != nullptr) toolkit().nvJitLinkDestroy(&link);
    }
  };

  std::string fetch(auto get_size, auto get) const {
    std::size_t size = 0;
    check(get_size(handle_.link, &size), "reading the size of the result");
    std::string bytes(size, '\0');
    if (size > 0) check(get(handle_.link, bytes.data()), "reading the result");
    return bytes;
  }

  void check(nvJitLinkResult result, const char* call) const {
    if (result == NVJITLINK_SUCCESS) return;
    std::size_t size = 0;
    std::string log;
    if (handle_.link != nullptr &&
        toolkit().nvJitLinkGetErrorLogSize(handle_.link, &size) == NVJITLINK_SUCCESS && size > 0) {
      log.resize(size);
      toolkit().nvJitLinkGetErrorLog(handle_.link, log.data());
    }
    throw InputError(fmt::format("cannot link {} for the GPU: {} failed with code {}\n{}",
                                 join_names(inputs_), call, static_cast<int>(result), log.c_str()));
  }

  Handle handle_;
  std::vector<std::string> inputs_;
};

std::string_view bytes_of(const LinkedForce& force) {
  return {static_cast<const char*>(force.code->image->bytes), force.code->image->byte_count};
}

std::vector<std::string> link_options(const KernelSource& source, int architecture, LinkOutput output) {
  std::vector<std::string> options = {fmt::format("-arch=sm_{}", architecture),
                                      "-no-cache"};  // we have our own
  if (source.dispatch == Dispatch::table) return options;
  // The same as the inputs were compiled with, in nvJitLink's spelling.
  options.insert(options.end(), {"-lto", "-ftz=1", "-prec-div=0", "-prec-sqrt=0"});
  if (output == LinkOutput::ptx) options.emplace_back("-ptx");
  if (output == LinkOutput::report) options.insert(options.end(), {"-verbose", "-Xptxas=-v"});
  // A plugin's other forces are dropped, with their share of the 64 KB of constant memory.
  for (const LinkedForce& force : source.forces)
    options.push_back(fmt::format("-variables-used={}", force.code->device_pointer));
  return options;
}

std::string entry_name(const KernelSource& source, int architecture, LinkOutput output) {
  const std::string settings =
      fmt::format("{} {} {} {}", compiler_version(), linker_version(), static_cast<int>(output),
                  fmt::join(link_options(source, architecture, output), " "));
  std::vector<std::string_view> parts = {FORCELINK_VERSION, settings, source.text};
  for (const auto& [name, text] : kernel_headers()) parts.emplace_back(text);
  for (const LinkedForce& force : source.forces) parts.push_back(bytes_of(force));
  return digest(parts) + (output == LinkOutput::cubin ? ".cubin" : ".linked");
}

}  // namespace

std::uint32_t linker_version() {
  unsigned major = 0;
  unsigned minor = 0;
  if (toolkit().nvJitLinkVersion(&major, &minor) != NVJITLINK_SUCCESS) throw Error("nvJitLinkVersion failed");
  return 1000 * major + 10 * minor;
}

std::string link_kernels(const KernelSource& source, int architecture, LinkOutput output) {
  // pip installs the two apart.
  if (compiler_version() > linker_version()) {
    throw InputError(
        fmt::format("NVRTC is from CUDA {}, so nvJitLink from CUDA {} cannot read its code: update nvJitLink",
                    version_text(compiler_version()), version_text(linker_version())));
  }
  const int target = target_for(architecture);
  const Compilation kernels = run_nvrtc(source.text, kernel_headers(), {}, target, source.dispatch);
  if (!kernels.succeeded) {
    throw Error(fmt::format("NVRTC could not compile the kernels for compute capability {}.{}:\n{}",
                            architecture / 10, architecture % 10, kernels.log));
  }

  static std::mutex mutex;  // nvJitLink promises no thread safety
  const std::scoped_lock lock(mutex);
  Link link(link_options(source, target, output));
  link.add(kernels.code, "the kernels");
  std::set<const forcelink_image*> added;
  for (const LinkedForce& force : source.forces) {
    if (added.insert(force.code->image).second) link.add(bytes_of(force), force.file);
  }
  return link.complete(output);
}

std::string link_through_cache(const KernelSource& source, int architecture, LinkOutput output) {
  const CacheEntry entry(entry_name(source, architecture, output));
  std::optional<std::string> linked = entry.read();
  if (!linked) entry.write(linked.emplace(link_kernels(source, architecture, output)));
  return std::move(*linked);
}

}  // namespace forcelink::cuda
