// The pairs that an external force is shown, and the forces that follow from its derivatives by their
// separations.
#pragma once

#include "physics/cells.hpp"
#include "physics/images.hpp"

namespace forcelink::observing {

/// Each pair is there from both sides, in order of its first particle.
struct PairArrays {
  uint32_t* starts;  ///< by particle, and one more
  int64_t *first, *second;
  Triple<double>* separations;
  Triple<int32_t>* shifts;
};

/// With `counts` it only counts each particle's pairs.
struct ListPairs {
  Cells cells;
  Triple<float> image_reach;
  uint32_t* counts;
  PairArrays pairs;

  FORCELINK_SHARED void operator()(uint32_t i) const {
    const Triple<double> at = cells.fractions[i];
    uint32_t count = 0;
    for (uint32_t place = 0; place < Cells::around; ++place) {
      const uint32_t cell = cells.cell_around(at, place);
      if (cell == absent) continue;
      for (uint32_t k = cells.starts[cell]; k < cells.starts[cell + 1]; ++k) {
        const Cells::Member other = cells.members[k];
        const Triple<double> apart = other.fraction - at;
        const Triple<double> to_nearest =
            Triple<double>{-rint(apart.x), -rint(apart.y), -rint(apart.z)} * cells.box.is_periodic;
        for_each_shift((apart + to_nearest).as<float>(), image_reach, [&](const Triple<int32_t>& further) {
          const Triple<double> shift = to_nearest + further.as<double>(),
                               separation = cells.box.edges.times(apart + shift);
          if (!(dot(separation, separation) < cells.cutoff_squared) ||
              (other.ordinal == i && is_nearest(further)))
            return;
          if (counts == nullptr) {
            const uint32_t row = pairs.starts[i] + count;
            pairs.first[row] = i, pairs.second[row] = other.ordinal;
            pairs.separations[row] = separation, pairs.shifts[row] = shift.as<int32_t>();
          }
          ++count;
        });
      }
    }
    if (counts != nullptr) counts[i] = count;
  }
};

/// Each particle takes its own rows, and looks for itself in those of its partners. So nothing is scattered.
struct GatherGradients {
  PairArrays pairs;
  const void* gradients;
  bool is_float;
  int64_t pair_stride, axis_stride;
  Triple<double>* forces;
  SymmetricTensor* virials;

  [[nodiscard]] FORCELINK_SHARED Triple<double> gradient(uint32_t row) const {
    const auto number = [&](int64_t axis) {
      const int64_t at = row * pair_stride + axis * axis_stride;
      return is_float ? double(static_cast<const float*>(gradients)[at])
                      : static_cast<const double*>(gradients)[at];
    };
    return {number(0), number(1), number(2)};
  }

  FORCELINK_SHARED void operator()(uint32_t i) const {
    Triple<double> force{};
    SymmetricTensor virial{};
    for (uint32_t row = pairs.starts[i]; row < pairs.starts[i + 1]; ++row) {
      force += gradient(row);
      virial.add_product(pairs.separations[row], gradient(row) * -1.0);
      const int64_t j = pairs.second[row];
      if (row > pairs.starts[i] && pairs.second[row - 1] == j) continue;  // another image of it
      for (uint32_t its = pairs.starts[j]; its < pairs.starts[j + 1]; ++its) {
        if (pairs.second[its] == i) force = force - gradient(its);
      }
    }
    forces[i] = force, virials[i] = virial;
  }
};

/// Each of the `parts` adds up its share, in a fixed order.
struct AddVirials {
  const SymmetricTensor* virials;
  uint32_t count, parts;
  SymmetricTensor* sums;

  FORCELINK_SHARED void operator()(uint32_t part) const {
    SymmetricTensor sum{};
    for (uint32_t i = part; i < count; i += parts) sum.add(virials[i], 1);
    sums[part] = sum;
  }
};

}  // namespace forcelink::observing
