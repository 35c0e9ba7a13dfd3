// Runs and reads forces on a GPU, with no particles.

#include "cuda/cuda_backend.hpp"
#include "cuda/linked_terms.hpp"

namespace forcelink::cuda {
namespace {

template <class Real>
void launch_rows(const TermTables& tables, const Gpu& gpu, const std::vector<double>& inputs,
                 std::vector<double>& outputs, std::uint32_t count) {
  const Stream stream;
  LinkedTerms<Real> terms(gpu, stream);
  terms.assign(tables, rows_source(tables));
  const DeviceArray<double> in(inputs.size());
  const DeviceArray<double> out(outputs.size());
  stream.upload(in, inputs.data());
  terms.launch(terms.kernel(rows_kernel), {Shape().blocks(count), block_size}, {.particle_count = count},
               in.data(), out.data(), count);
  stream.download(outputs.data(), out);
}

}  // namespace

std::vector<check::Row> evaluate_rows(const ForcePlan& plan, Dispatch dispatch, const Gpu& gpu,
                                      const std::vector<check::Row>& inputs) {
  if (inputs.empty()) return {};
  const bool is_field = plan.has(Scope::field);
  const Precision precision = is_field ? Precision::full : plan.terms[0].precision;
  const std::ptrdiff_t width = is_field ? int{FORCELINK_FIELD_OUTPUTS} : int{FORCELINK_PAIR_OUTPUTS};
  std::vector<double> in;
  for (const check::Row& row : inputs) in.insert(in.end(), row.begin(), row.end());
  std::vector<double> out(inputs.size() * width);

  const DeviceScope scope(gpu.index);
  const auto launch = precision == Precision::mixed ? launch_rows<float> : launch_rows<double>;
  launch({plan, precision, dispatch}, gpu, in, out, static_cast<std::uint32_t>(inputs.size()));
  std::vector<check::Row> outputs;
  for (auto row = out.begin(); row != out.end(); row += width) outputs.emplace_back(row, row + width);
  return outputs;
}

GatheredPointers gather_pointers(const std::vector<ForcePointer>& forces, Precision precision,
                                 const Gpu& gpu) {
  KernelSource source{Dispatch::table,
                      "extern \"C\" __global__ void forcelink_call(void (*function)()) { function(); }\n"};
  for (const ForcePointer& force : forces)
    source.forces.push_back({force->code(precision), force->info().file.string()});
  const DeviceScope scope(gpu.index);
  const auto module =
      std::make_shared<const Module>(link_through_cache(source, gpu.architecture, LinkOutput::cubin));
  std::vector<std::uint64_t> addresses;
  addresses.reserve(forces.size());
  for (const LinkedForce& force : source.forces)
    addresses.push_back(reinterpret_cast<std::uintptr_t>(module->read_pointer(force.code->device_pointer)));
  return {addresses, module};
}

}  // namespace forcelink::cuda
