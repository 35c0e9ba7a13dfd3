#include "formula/derivative.hpp"

#include <numbers>

namespace forcelink::formula {
namespace {

using enum Operation;

class Differentiator {
 public:
  Differentiator(Graph& graph, Id root, Id variable)
      : g_(graph), variable_(variable), zero_(graph.literal(0)), slopes_(graph.size(), zero_) {
    for (const Id id : graph.pair_nodes({root})) slopes_[id] = slope_of(id);
  }

  [[nodiscard]] Id slope(Id id) const { return slopes_[id]; }

 private:
  /// inner * outer, but 0 wherever inner is, even if outer is infinite: think of sqrt(max(0, x)).
  Id guarded(Id inner, Id outer) { return g_.apply(when, inner, g_.multiply(inner, outer)); }

  /// The chain rule, through `operand`.
  Id chain(Id operand, Id outer) {
    return g_[operand].piecewise ? guarded(slopes_[operand], outer) : g_.multiply(slopes_[operand], outer);
  }

  /// x, if `id` is x / r.
  std::optional<Id> times_r(Id id) {
    const auto [factor, rest] = g_.split(id);
    const Node node = g_[rest];
    if (node.operation != multiply) return {};
    if (node.a == g_.inverse_r()) return g_.scale(factor, node.b);
    if (node.b == g_.inverse_r()) return g_.scale(factor, node.a);
    return {};
  }

  /// The slopes of inverse powers share one division by r.
  Id sum(Id a, Id b) {
    const std::optional<Id> x = times_r(a);
    const std::optional<Id> y = times_r(b);
    return x && y ? g_.multiply(g_.add(*x, *y), g_.inverse_r()) : g_.add(a, b);
  }

  Id slope_of(Id y) {
    const Node node = g_[y];
    if (node.degree == 0) return zero_;
    if (y == variable_ || node.operation == angle) return g_.literal(1);
    if (node.operation == field_input) return zero_;
    if (node.operation == r_squared) return g_.scale(2, g_.r());
    if (node.degree && *node.degree < 0) return g_.multiply(g_.scale(*node.degree, y), g_.inverse_r());
    if (bytecode::operand_count(node.operation) == 2) return binary_slope(node.operation, node.a, node.b, y);

    const Id outer = function_slope(node.operation, node.a, y);
    const bool steep = node.operation == sqrt || node.operation == asin || node.operation == acos;
    return steep ? guarded(slopes_[node.a], outer) : chain(node.a, outer);
  }

  Id binary_slope(Operation operation, Id a, Id b, Id y) {
    const Id da = slopes_[a];
    const Id db = slopes_[b];
    switch (operation) {
      case add:
        return sum(da, db);
      case subtract:
        return sum(da, g_.scale(-1, db));
      case multiply: {
        const Id first = g_.multiply(da, b);
        return sum(first, g_.multiply(db, a));
      }
      case divide: {
        const Id inverse = g_.divide(g_.literal(1), b);
        const Id first = g_.multiply(da, inverse);
        return g_.subtract(first, chain(b, g_.multiply(y, inverse)));
      }
      case pow: {
        const Id first = slope_through_base(a, b, y);
        return g_.add(first, g_.apply(when, y, guarded(db, g_.multiply(y, g_.apply(log, a)))));
      }
      case min:
      case max:
        if (da == zero_) return g_.apply(when, beats(operation, b, a), db);
        return g_.choose(beats(operation, a, b), da, db);
      case when:
      case unless:
        return g_.apply(operation, a, db);
      default:  // a comparison
        return zero_;
    }
  }

  Id beats(Operation min_or_max, Id a, Id b) {
    return min_or_max == min ? g_.apply(less, a, b) : g_.apply(less, b, a);
  }

  Id slope_through_base(Id base, Id exponent, Id y) {
    if (const std::optional<double> degree = g_[base].degree) {  // saves a second pow
      return g_.multiply(g_.multiply(g_.scale(*degree, exponent), y), g_.inverse_r());
    }
    const Id lower = g_.power(base, g_.add(exponent, g_.literal(-1)));
    return guarded(g_.multiply(exponent, slopes_[base]), lower);
  }

  /// f'(x), given y = f(x).
  Id function_slope(Operation f, Id x, Id y) {
    const Id one = g_.literal(1);
    switch (f) {
      case square:
        return g_.scale(2, x);
      case abs: {
        const Id positive = g_.apply(less, zero_, x);
        return g_.subtract(positive, g_.apply(less, x, zero_));
      }
      case sqrt:
        return g_.divide(g_.literal(0.5), y);
      case exp:
        return y;
      case log:
        // Unlike 1/x, this is NaN wherever the logarithm is. So a FENE bond past its limit stops the run.
        return g_[x].power_of_r ? g_.divide(one, x) : g_.apply(square, g_.apply(rsqrt, x));
      case sin:
        return g_.apply(cos, x);
      case cos:
        return g_.scale(-1, g_.apply(sin, x));
      case tan:
        return g_.add(one, g_.multiply(y, y));
      case asin:
      case acos:
        return g_.scale(f == asin ? 1 : -1, g_.apply(rsqrt, g_.subtract(one, g_.multiply(x, x))));
      case atan:
        return g_.divide(one, g_.add(one, g_.multiply(x, x)));
      case sinh:
        return g_.apply(cosh, x);
      case cosh:
        return g_.apply(sinh, x);
      case tanh:
        return g_.subtract(one, g_.multiply(y, y));
      case erf:
      case erfc:
        return g_.scale((f == erf ? 2 : -2) * std::numbers::inv_sqrtpi,
                        g_.apply(exp, g_.scale(-1, g_.multiply(x, x))));
      default:  // rsqrt
        return g_.scale(-0.5, g_.power(y, g_.literal(3)));
    }
  }

  Graph& g_;
  Id variable_, zero_;
  std::vector<Id> slopes_;
};

}  // namespace

Id derivative(Graph& graph, Id root) { return Differentiator(graph, root, graph.r()).slope(root); }

Id partial_derivative(Graph& graph, Id root, Id input) {
  return Differentiator(graph, root, input).slope(root);
}

}  // namespace forcelink::formula
