// Makes PTX that stands alone: one potential, with its parameters built in.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cuda/cuda_backend.hpp"
#include "cuda/device_linker.hpp"
#include "cuda/runtime_compiler.hpp"

namespace forcelink::cuda {
namespace {

std::string initialiser(const std::vector<std::byte>& bytes) {
  const auto* first = reinterpret_cast<const unsigned char*>(bytes.data());
  return fmt::format("{{{}}}", fmt::join(first, first + bytes.size(), ","));
}

}  // namespace

ExportedKernel export_kernel(const ForcePlan& plan) {
  const Term& term = plan.terms[0];
  const bool mixed = term.precision == Precision::mixed;
  const std::string declaration = fmt::format(
      "extern \"C\" __global__ void forcelink_evaluate({0}* energy, {0}* force, const {0}* r, int count)",
      mixed ? "float" : "double");

  KernelSource source{
      Dispatch::fused,
      fmt::format("#include \"physics/bytecode.hpp\"\nnamespace forcelink {{\nusing Real = {};\n",
                  mixed ? "float" : "double")};
  const std::string function = add_function(source, term, 0);
  Potential potential = *term.potentials[0];
  std::string set_pointers;
  for (std::size_t k = 0; k < potential.blocks.size(); ++k) {
    source.text += fmt::format("alignas(16) __device__ const unsigned char block{}[] = {};\n", k,
                               initialiser(potential.blocks[k].data));
    set_pointers +=
        fmt::format("  *(const void**)(law + {}) = block{};\n", potential.blocks[k].pointer_offset, k);
    std::fill_n(&potential.bytes[potential.blocks[k].pointer_offset], sizeof(void*), std::byte{});
  }
  source.text +=
      fmt::format(R"({declaration} {{
  const long long k = (long long)blockIdx.x * blockDim.x + threadIdx.x;
  if (k >= count) return;
  alignas(16) unsigned char law[] = {law};
{set_pointers}  const Real cutoff_squared = {cutoff_squared:a};
  const Real distance = r[k];
  energy[k] = force[k] = 0;
  if (distance * distance >= cutoff_squared) return;
  const auto result = {function}(law, distance * distance, nullptr, nullptr, 0);
  energy[k] = result.energy - ({shifted} ? {function}(law, cutoff_squared, nullptr, nullptr, 0).energy : 0);
  force[k] = result.force_over_r * distance;
}}
}}
)",
                  fmt::arg("declaration", declaration), fmt::arg("law", initialiser(potential.bytes)),
                  fmt::arg("set_pointers", set_pointers),
                  fmt::arg("cutoff_squared", mixed ? double{term.cutoffs_squared<float>()[0]}
                                                   : term.cutoffs_squared<double>()[0]),
                  fmt::arg("function", function), fmt::arg("shifted", term.has_shift));
  return {link_kernels(source, oldest_architecture, LinkOutput::ptx),
          "// Launch one thread for each distance. Both results are 0 from the cutoff on, and a positive "
          "force repels.\n" +
              declaration + " {}\n"};
}

}  // namespace forcelink::cuda
