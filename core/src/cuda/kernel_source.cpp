#include "cuda/kernel_source.hpp"

#include <span>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "cuda/kernels/arguments.hpp"

namespace forcelink::cuda {
namespace {

static_assert(max_terms <= dispatch_slots);

std::size_t aligned(std::size_t size) { return (size + law_alignment - 1) / law_alignment * law_alignment; }

/// Returns the offset at which `values` now are.
template <class T> std::size_t append(std::vector<std::byte>& bytes, const std::vector<T>& values) {
  const std::size_t offset = aligned(bytes.size());
  const auto added = std::as_bytes(std::span(values));
  if (offset + added.size() > UINT32_MAX) throw InputError("the tables of parameters pass the limit of 4 GB");
  bytes.resize(offset);
  bytes.insert(bytes.end(), added.begin(), added.end());
  return offset;
}

/// Gives the term the next slot, and returns the call that visits it.
std::string add_term(KernelSource& source, const Term& term, Precision precision) {
  const std::size_t slot = source.terms.size();
  source.terms.push_back(&term);
  const bool fused = source.dispatch == Dispatch::fused;
  const bool in_arguments = fused && term.is_uniform() &&
                            aligned(source.argument_laws.size()) + term.laws.size() <= argument_law_bytes;
  const std::string type =
      fmt::format("forcelink_device_{}_f{}", term.force->info().kind, term.code->precision);

  source.text += fmt::format("extern \"C\" __device__ {} {};\nstruct Term{} {{\n", type,
                             term.code->device_function, slot);
  const auto flag = [&](const char* name, bool value) {
    source.text += fmt::format("  static constexpr bool {} = {};\n", name, value);
  };
  const auto number = [&](const char* name, std::size_t value) {
    source.text += fmt::format("  static constexpr uint32_t {} = {};\n", name, value);
  };
  flag("fused", fused);
  flag("uniform", term.is_uniform());
  flag("one_cutoff", term.has_one_cutoff());
  flag("has_shift", term.has_shift);
  flag("law_in_arguments", in_arguments);
  number("slot", slot);
  number("needs", term.force->needs());
  number("law_size", term.code->law_size);
  number("laws", append(in_arguments ? source.argument_laws : source.tables, term.laws));
  number("cutoffs_squared", precision == Precision::mixed
                                ? append(source.tables, term.cutoffs_squared<float>())
                                : append(source.tables, term.cutoffs_squared<double>()));
  number("interactions", append(source.tables, term.interactions));
  number("shifted", append(source.tables, term.shifted));
  number("noise_keys", append(source.tables, term.noise_keys));
  source.text +=
      fmt::format("  static __device__ {}* function(const Arguments<Real>& args) {{ return {}; }}\n}};\n",
                  type, fused ? term.code->device_function : fmt::format("({}*)args.dispatch[slot]", type));
  return fmt::format("visit(Term{}{{}}); ", slot);
}

}  // namespace

KernelSource::KernelSource(const ForcePlan& plan, bool tilted, Precision precision, Dispatch of_dispatch)
    : dispatch(of_dispatch) {
  text = fmt::format("#include \"cuda/kernels/passes.cuh\"\nnamespace forcelink::cuda {{\nusing Real = {};\n",
                     precision == Precision::mixed ? "float" : "double");
  std::string pairs;
  std::string fields;
  for (const Term& term : plan.pairs) pairs += add_term(*this, term, precision);
  for (const Term& term : plan.fields) fields += add_term(*this, term, precision);
  text += fmt::format(R"(struct Program {{
  using Real = cuda::Real;
  static constexpr bool tilted = {}, has_pairs = {};
  static constexpr uint32_t class_count = {};
  template <class Visit> static __device__ __forceinline__ void for_each_pair(Visit visit) {{ {}}}
  template <class Visit> static __device__ __forceinline__ void for_each_field(Visit visit) {{ {}}}
}};
)",
                      tilted, !plan.pairs.empty(), plan.class_count, pairs, fields);
  for (const auto& [name, pass] : {std::pair(step_kernel, "step"), std::pair(measure_kernel, "measure")}) {
    text += fmt::format(
        "extern \"C\" __global__ void __launch_bounds__(block_size) {}(const __grid_constant__ "
        "Arguments<Real> args) "
        "{{ {}<Program>(args); }}\n",
        name, pass);
  }
  text += "}\n";
}

}  // namespace forcelink::cuda
