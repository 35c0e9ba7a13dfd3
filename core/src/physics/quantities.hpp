// Quantities of each particle, which observables are made of. They are in double precision and in order of
// id, whatever the run's precision and order. A struct with an operator() is work for each index below some
// count.
#pragma once

#include "physics/operations.hpp"

namespace forcelink::observing {

/// Two particles within a cutoff. A quantity of one particle has only `i`.
struct Encounter {
  uint32_t i, j;
  Triple<double> separation;  ///< from j to i
};

/// A number for each particle, in the device's memory; or with no `data`, one for all.
struct Column {
  const double* data = nullptr;
  double constant = 0;
  uint32_t stride = 1;

  FORCELINK_SHARED double operator[](uint32_t i) const {
    return data != nullptr ? data[uint64_t{i} * stride] : constant;
  }
};

struct Input {
  enum class Source : uint32_t { own, other, difference, distance, distance_squared, x, y, z };

  Column column;
  Source source = Source::own;
  float slope = 0;  ///< it gains this times the separation along y, as a velocity does under shear

  FORCELINK_SHARED double operator()(const Encounter& at) const {
    return slope != 0 ? value(at) + slope * at.separation.y : value(at);
  }

  [[nodiscard]] FORCELINK_SHARED double value(const Encounter& at) const {
    switch (source) {
      case Source::own:
        return column[at.i];
      case Source::other:
        return column[at.j];
      case Source::difference:
        return column[at.i] - column[at.j];
      case Source::distance:
        return norm(at.separation);
      case Source::distance_squared:
        return dot(at.separation, at.separation);
      default:
        return source == Source::x   ? at.separation.x
               : source == Source::y ? at.separation.y
                                     : at.separation.z;
    }
  }
};

inline constexpr uint32_t max_inputs = 64;

/// A formula for a machine with registers. It is interpreted on every device, so an observable compiles
/// nothing.
struct Program {
  static constexpr uint32_t max_steps = 320, max_registers = 48;

  struct Step {
    bytecode::Operation operation;
    unsigned char a, b, result;  ///< registers; for Operation::field_input, `a` is the input
  };

  uint32_t step_count = 0;
  Step steps[max_steps] = {};

  /// The result of the last step.
  template <class Read> FORCELINK_SHARED double operator()(const Read& read) const {
    using bytecode::Operation;
    double registers[max_registers];
    double value = 0;
    for (uint32_t k = 0; k < step_count; ++k) {
      const Step step = steps[k];
#define FORCELINK_CASE(name, ...)                          \
  case Operation::name:                                    \
    value = bytecode::apply<Operation::name>(__VA_ARGS__); \
    break;
#define FORCELINK_BINARY_CASE(name) FORCELINK_CASE(name, registers[step.a], registers[step.b])
#define FORCELINK_UNARY_CASE(name) FORCELINK_CASE(name, registers[step.a])
      switch (step.operation) {
        FORCELINK_BINARY_OPERATIONS(FORCELINK_BINARY_CASE)
        FORCELINK_UNARY_OPERATIONS(FORCELINK_UNARY_CASE)
        default:
          value = read(step.a);
      }
#undef FORCELINK_UNARY_CASE
#undef FORCELINK_BINARY_CASE
#undef FORCELINK_CASE
      registers[step.result] = value;
    }
    return value;
  }
};

struct BoundFormula {
  Program program;
  Input inputs[max_inputs];

  FORCELINK_SHARED double operator()(const Encounter& at) const {
    return program([&](uint32_t k) { return inputs[k](at); });
  }
};

struct Evaluate {
  BoundFormula formula;
  double* results;

  FORCELINK_SHARED void operator()(uint32_t i) const { results[i] = formula({i, i, {}}); }
};

struct VectorColumn {
  Column x, y, z;

  FORCELINK_SHARED Triple<double> operator[](uint32_t i) const { return {x[i], y[i], z[i]}; }
};

/// A box, for positions in fractions of its edges.
struct Lengths {
  Matrix<double> edges, inverse;
  Triple<double> origin;
  Triple<double> is_periodic;  ///< 1 or 0

  [[nodiscard]] FORCELINK_SHARED Triple<double> fraction_of(const Triple<double>& position) const {
    return inverse.times(position - origin);
  }

  /// In space. It is the shortest image if any is shorter than half the least width.
  [[nodiscard]] FORCELINK_SHARED Triple<double> nearest(const Triple<double>& fraction) const {
    return edges.times(fraction -
                       Triple<double>{rint(fraction.x), rint(fraction.y), rint(fraction.z)} * is_periodic);
  }
};

/// Gives each particle's fractions of the edges, or the position, as if it had never been wrapped.
struct Unwrap {
  Lengths box;
  VectorColumn positions;
  const int32_t* images;  ///< three for each particle; null to leave it wrapped
  bool as_fractions;
  Triple<double>* results;
  Matrix<double> to_other_edges{1, 1, 1};  ///< for fractions

  FORCELINK_SHARED void operator()(uint32_t i) const {
    const Triple<double> image = images != nullptr
                                     ? reinterpret_cast<const Triple<int32_t>*>(images)[i].as<double>()
                                     : Triple<double>{};
    const Triple<double> center{0.5, 0.5, 0.5};  // which other edges share
    results[i] = as_fractions ? to_other_edges.times(box.fraction_of(positions[i]) + image) +
                                    (center - to_other_edges.times(center))
                              : positions[i] + box.edges.times(image);
  }
};

/// The squared distance between two positions that are given as fractions.
struct SquaredDistance {
  Lengths box;
  VectorColumn to, from;
  Triple<double> less;
  double* results;

  FORCELINK_SHARED void operator()(uint32_t i) const {
    const Triple<double> separation = box.nearest(to[i] - from[i] - less);
    results[i] = dot(separation, separation);
  }
};

}  // namespace forcelink::observing
