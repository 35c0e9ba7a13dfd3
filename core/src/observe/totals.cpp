#include "observe/totals.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace forcelink::observing {
namespace {

using Kind = BinTotals::Kind;

/// Adds up the copies of one total.
double total_of(const BinTotals& work, const std::vector<std::uint64_t>& words, std::uint32_t bin,
                std::uint32_t value) {
  BinTotals::Total total{};
  for (std::uint32_t copy = 0; copy < work.copies; ++copy) {
    const std::uint64_t* const own = &words[work.first_word(copy, bin) + 1 + 3 * std::size_t{value}];
    total = {work.kind == Kind::sum ? total.high + own[0] : std::max(total.high, own[0]), total.low + own[1],
             total.failures + own[2]};
  }
  if (total.failures > 0) return NAN;
  if (work.kind == Kind::sum) {
    const double scaled =
        double(std::int64_t(total.high)) + std::ldexp(double(std::int64_t(total.low)), -work.digits);
    return std::ldexp(scaled, -work.exponent_for(words[value]));
  }
  const double greatest = total.high == 0 ? NAN : from_bits(BinTotals::plain_bits(total.high));
  return work.kind == Kind::least ? -greatest : greatest;
}

}  // namespace

TotalsByBin reduce(ObservedFrame& frame, Reduction reduction, std::span<const Values> values,
                   const Bins& bins, const Values& factor) {
  AnalysisDevice& device = frame.device();
  TotalsByBin totals{.counts = std::vector<double>(bins.count)};
  for (std::size_t first = 0; first < values.size(); first += BinTotals::max_values) {
    BinTotals work{
        .kind = reduction == Reduction::least      ? Kind::least
                : reduction == Reduction::greatest ? Kind::greatest
                                                   : Kind::sum,
        .bins = bins.of_particle.column,
        .factor = factor.column,
        .value_count = std::uint32_t(std::min<std::size_t>(values.size() - first, BinTotals::max_values)),
        .bin_count = bins.count,
        .copies = std::clamp(2048 / bins.count, 1U, 256U),
        .digits = 62 - int(std::bit_width(frame.count()))};
    for (std::uint32_t k = 0; k < work.value_count; ++k) work.values[k] = values[first + k].column;
    const std::size_t size = work.first_word(work.copies, 0);
    const auto memory = device.take<std::uint64_t>(size);
    work.words = memory.get();
    device.zero(work.words, size * sizeof(std::uint64_t));
    if (work.kind == Kind::sum) device.run(frame.count(), FindLargest{work});
    device.run(frame.count(), AddToBins{work});
    const std::vector<std::uint64_t> words = device.download(work.words, size);

    for (std::uint32_t bin = 0; first == 0 && bin < bins.count; ++bin) {
      for (std::uint32_t copy = 0; copy < work.copies; ++copy)
        totals.counts[bin] += double(words[work.first_word(copy, bin)]);
    }
    for (std::uint32_t k = 0; k < work.value_count; ++k) {
      std::vector<double>& by_bin = totals.values.emplace_back();
      for (std::uint32_t bin = 0; bin < bins.count; ++bin)
        by_bin.push_back(total_of(work, words, bin, k) /
                         (reduction == Reduction::mean ? totals.counts[bin] : 1));
    }
  }
  return totals;
}

}  // namespace forcelink::observing
