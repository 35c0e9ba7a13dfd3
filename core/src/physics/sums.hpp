// Named sums. Whatever needs totals over the particles declares a struct of doubles, with a member for each
// total. The back ends and the ranks add such structs up number by number, in a fixed order.
#pragma once

#include "physics/portable.hpp"

namespace forcelink {

// NOLINTNEXTLINE(bugprone-sizeof-expression): a struct with no members has a size of 1, and so no sums
template <class Sums> inline constexpr int count_of_sums = sizeof(Sums) / sizeof(double);

template <class Sums> FORCELINK_SHARED double* numbers_of(Sums& sums) {
  return reinterpret_cast<double*>(&sums);
}

template <class Sums> FORCELINK_SHARED const double* numbers_of(const Sums& sums) {
  return reinterpret_cast<const double*>(&sums);
}

template <class Sums> FORCELINK_SHARED void add_sums(double* totals, const Sums& part) {
  for (int k = 0; k < count_of_sums<Sums>; ++k) totals[k] += numbers_of(part)[k];
}

template <class Sums> FORCELINK_SHARED Sums named_sums(const double* totals) {
  Sums sums{};
  for (int k = 0; k < count_of_sums<Sums>; ++k) numbers_of(sums)[k] = totals[k];
  return sums;
}

/// Room for any one struct of sums.
struct Totals {
  static constexpr int capacity = 32;

  double numbers[capacity];

  FORCELINK_SHARED Totals& operator+=(const Totals& other) {
    add_sums(numbers, other);
    return *this;
  }
};

}  // namespace forcelink
