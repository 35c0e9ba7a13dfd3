// Reads what the compiler made of a potential.

#include <regex>
#include <sstream>

#include <forcelink/error.hpp>

#include "cuda/cuda_backend.hpp"
#include "cuda/device_linker.hpp"

namespace forcelink::cuda {
namespace {

/// The first number before `label`, in the assembler's report on the step kernel.
int reported(const std::string& log, const std::string& label) {
  const std::size_t start = log.find(std::string("Function properties for ") + step_kernel);
  std::smatch match;
  const std::string rest = start == std::string::npos ? "" : log.substr(start, 1000);
  if (!std::regex_search(rest, match, std::regex("(\\d+) " + label)))
    throw InputError("the linker's report has no \"" + label + "\"");
  return std::stoi(match.str(1));
}

/// In the copy of the potential that its pointer keeps, which is apart from the engine's own arithmetic.
int count_double_arithmetic(const std::string& ptx, const std::string& function) {
  static const std::regex arithmetic(R"(^\s*(add|sub|mul|fma|div|rcp|sqrt|rsqrt)(\.\w+)*\.f64\s)");
  const std::size_t start = ptx.rfind(function + "(\n");
  if (start == std::string::npos) return 0;
  std::istringstream lines(ptx.substr(start, ptx.find("\n}\n", start) - start));
  int count = 0;
  // CUDA's own sinf and cosf multiply by this, pi / 2^65, but only for huge arguments.
  constexpr const char* range_reduction = "0d3BF921FB54442D19";
  for (std::string line; std::getline(lines, line);) {
    if (std::regex_search(line, arithmetic) && line.find(range_reduction) == std::string::npos) ++count;
  }
  return count;
}

}  // namespace

check::KernelFacts examine_kernel(const ForcePlan& plan, int architecture) {
  const KernelSource source = simulation_source({plan, Precision::mixed, Dispatch::fused}, plan, false, {});
  const std::string log = link_through_cache(source, architecture, LinkOutput::report);
  check::KernelFacts facts{architecture, reported(log, "registers"), reported(log, "bytes spill stores"),
                           reported(log, "bytes stack frame")};
  // A field, and a potential that reads the time, are in double precision by design.
  if (const Term& term = plan.terms[0];
      term.scope != Scope::field && term.precision == Precision::mixed && term.code() != nullptr) {
    facts.double_instructions = count_double_arithmetic(
        link_through_cache(source, architecture, LinkOutput::ptx), term.code()->device_function);
  }
  return facts;
}

}  // namespace forcelink::cuda
