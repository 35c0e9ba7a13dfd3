#include "backend/external_pairs.hpp"

#include <numeric>

#include <forcelink/error.hpp>

#include "backend/sorted_cells.hpp"
#include "system/reduction.hpp"

namespace forcelink {

ExternalPairs::ExternalPairs(AnalysisDevice& device, ExternalFrame& frame, double cutoff) : device_(device) {
  using namespace observing;
  const auto count = std::uint32_t(frame.particle_count);
  if (const auto fault = fault_of_images(frame.box, cutoff, count)) throw InputError(*fault);
  const auto fractions = device.take<Triple<double>>(count);
  device.run(count, Unwrap{lengths_of(frame.box),
                           columns_of(reinterpret_cast<const Triple<double>*>(frame.positions)), nullptr,
                           /*as_fractions=*/true, fractions.get()});
  const SortedCells sorted = sort_into_cells(device, frame.box, count, fractions, {.constant = 1}, cutoff);
  const Vector width = widths(with_depth(frame.box));
  const auto reach = [&](std::size_t k) {
    return frame.box.periodic[k] && width[k] <= 2 * cutoff ? float(cutoff / width[k] * (1 + 1e-5)) : 0;
  };
  ListPairs list{sorted.cells, {reach(0), reach(1), reach(2)}};

  const auto counts = device.take<std::uint32_t>(count + 1);
  starts_ = device.take<std::uint32_t>(count + 1);
  list.counts = counts.get();
  device.zero(counts.get() + count, sizeof count);
  device.run(count, list);
  device.exclusive_sum(counts.get(), starts_.get(), count + 1);
  const std::vector<std::uint32_t> each = device.download(counts.get(), count);
  const std::uint64_t total = std::accumulate(each.begin(), each.end(), std::uint64_t{0});
  if (total > INT32_MAX) throw InputError("its cutoff holds more than the limit of 2^31 pairs");

  const auto indices = device.take<std::int64_t>(2 * total);
  const auto separations = device.take<Triple<double>>(total);
  const auto shifts = device.take<Triple<std::int32_t>>(total);
  arrays_ =
      list.pairs = {starts_.get(), indices.get(), indices.get() + total, separations.get(), shifts.get()};
  list.counts = nullptr;
  device.run(count, list);
  device.wait();
  frame.pairs = {total, indices.get(), &separations->x, &shifts->x};
  frame.owner = std::make_shared<std::array<std::shared_ptr<const void>, 4>>(
      std::array<std::shared_ptr<const void>, 4>{frame.owner, indices, separations, shifts});
}

void ExternalPairs::take_gradients(ExternalResult& result, const ExternalFrame& frame) const {
  using namespace observing;
  const ForceArray given = result.forces;
  const auto count = std::uint32_t(frame.particle_count);
  const auto forces = device_.take<Triple<double>>(count);
  const auto virials = device_.take<SymmetricTensor>(count);
  GatherGradients gather{arrays_,          given.data,   given.is_float, given.strides[0],
                         given.strides[1], forces.get(), virials.get()};
  std::shared_ptr<Triple<double>> uploaded;
  if (frame.gpu && !given.is_on_gpu) {
    std::vector<Triple<double>> rows(frame.pairs.count);
    for (std::uint32_t row = 0; row < rows.size(); ++row) rows[row] = gather.gradient(row);
    uploaded = device_.upload(rows);
    gather = {arrays_, uploaded.get(), false, 3, 1, forces.get(), virials.get()};
  }
  device_.run(count, gather);
  const std::uint32_t parts = std::min(count, 1024U);
  const auto sums = device_.take<SymmetricTensor>(parts);
  device_.run(parts, AddVirials{virials.get(), count, parts, sums.get()});
  const std::vector<SymmetricTensor> each = device_.download(sums.get(), parts);
  const auto [diagonal, others] = std::accumulate(each.begin(), each.end(), SymmetricTensor{});
  result.virial = {diagonal.x, diagonal.y, diagonal.z, others.x, others.y, others.z};
  result.forces = {};
  result.forces.data = forces.get();
  result.forces.particle_count = count;
  result.forces.is_on_gpu = frame.gpu.has_value();
  result.forces.owner = forces;
}

}  // namespace forcelink
