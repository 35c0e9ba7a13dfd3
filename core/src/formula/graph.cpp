#include "formula/graph.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>

namespace forcelink::formula {
namespace {

using enum Operation;

constexpr double largest_whole_power = 1024;

bool is_modest(double factor) { return std::abs(factor) >= 0x1p-12 && std::abs(factor) <= 0x1p12; }

bool is_power_of_two(double x) {
  int exponent = 0;
  return std::abs(std::frexp(x, &exponent)) == 0.5;
}

double fold(Operation operation, double a, double b) {
#define FORCELINK_BINARY_CASE(name) \
  case name:                        \
    return bytecode::apply<name>(a, b);
#define FORCELINK_UNARY_CASE(name) \
  case name:                       \
    return bytecode::apply<name>(a);
  switch (operation) {
    FORCELINK_BINARY_OPERATIONS(FORCELINK_BINARY_CASE)
    FORCELINK_UNARY_OPERATIONS(FORCELINK_UNARY_CASE)
    default:
      assert(false && "an operation without operands cannot be folded");
      return 0;
  }
#undef FORCELINK_UNARY_CASE
#undef FORCELINK_BINARY_CASE
}

}  // namespace

std::vector<Id> Node::operands() const {
  std::vector<Id> both = {a, b};
  both.resize(bytecode::operand_count(operation));
  return both;
}

Graph::Graph() {
  one_ = literal(1);
  r_squared_ = input(r_squared);
  inverse_r_ = make(rsqrt, r_squared_);
  r_ = make(Operation::multiply, r_squared_, inverse_r_);
}

Id Graph::literal(double value) { return intern({.operation = constant, .literal = value == 0 ? 0 : value}); }
Id Graph::setting(std::size_t index) { return intern({.operation = constant, .setting = index}); }
Id Graph::input(Operation operation) { return intern({.operation = operation}); }
Id Graph::field_input(int slot) { return intern({.operation = Operation::field_input, .a = Id(slot)}); }

Id Graph::intern(Node node) {
  std::optional<std::uint64_t> bits;  // a NaN cannot be a key
  if (node.literal) bits = std::bit_cast<std::uint64_t>(*node.literal);
  const auto [entry, is_new] = ids_.try_emplace({node.operation, node.a, node.b, bits, node.setting}, size());
  if (is_new) {
    describe(node);
    nodes_.push_back(node);
  }
  return entry->second;
}

void Graph::describe(Node& node) const {
  const Operation operation = node.operation;
  if (bytecode::operand_count(operation) == 0) {
    node.uniform = operation == constant;
    node.power_of_r = operation == r_squared;
    if (operation != r_times_dv && operation != angle && operation != Operation::field_input)
      node.degree = node.power_of_r ? 2 : 0;
    return;
  }
  const Node& a = nodes_[node.a];
  const Node& b = bytecode::operand_count(operation) == 2 ? nodes_[node.b] : a;
  node.uniform = a.uniform && b.uniform;
  node.piecewise = !node.uniform && (a.piecewise || b.piecewise || operation == abs ||
                                     (operation >= min && operation <= unless));
  if (!a.degree || !b.degree) return;
  if (operation == Operation::multiply || operation == square || operation == rsqrt) {
    node.degree = operation == rsqrt ? -*a.degree / 2 : *a.degree + *b.degree;
    node.power_of_r = a.power_of_r && b.power_of_r;
  } else if (a.degree == 0 && b.degree == 0) {
    node.degree = 0;
  }
}

Id Graph::make(Operation operation, Id a, Id b) {
  const std::optional<double> x = nodes_[a].literal;
  const std::optional<double> y = bytecode::operand_count(operation) == 2 ? nodes_[b].literal : x;
  if (x && y) return literal(fold(operation, *x, *y));
  // Sums and products have one order: a literal first, or else a uniform.
  const auto rank = [&](Id id) { return std::tuple(!nodes_[id].literal, !nodes_[id].uniform, id); };
  if ((operation == Operation::add || operation == Operation::multiply) && rank(b) < rank(a)) std::swap(a, b);
  return intern({.operation = operation, .a = a, .b = b});
}

Id Graph::apply(Operation operation, Id a) {
  if (operation == sqrt && a == r_squared_) return r_;
  if (operation == abs && nodes_[a].power_of_r) return a;
  return make(operation, a);
}

Id Graph::apply(Operation operation, Id a, Id b) {
  if (operation == Operation::add) return add(a, b);
  if (operation == Operation::subtract) return subtract(a, b);
  if (operation == Operation::multiply) return multiply(a, b);
  if (operation == Operation::divide) return divide(a, b);
  if (operation == pow) return power(a, b);
  if (operation == when || operation == unless) {
    if (is(b, 0)) return b;
    if (nodes_[a].literal) return is(a, 0) == (operation == unless) ? b : literal(0);
  }
  return make(operation, a, b);
}

Id Graph::choose(Id condition, Id if_true, Id if_false) {
  if (if_true == if_false) return if_true;
  const Id taken = apply(when, condition, if_true);
  return add(taken, apply(unless, condition, if_false));
}

Graph::Scaled Graph::split(Id id) const {
  const Node& node = nodes_[id];
  if (node.literal && is_modest(*node.literal)) return {*node.literal, one_};
  if (node.operation == Operation::multiply) {
    const std::optional<double> factor = nodes_[node.a].literal;
    if (factor && is_modest(*factor)) return {*factor, node.b};
  }
  return {1, id};
}

Id Graph::add(Id a, Id b) {
  if (is(a, 0)) return b;
  if (is(b, 0)) return a;
  if (nodes_[a].uniform || nodes_[b].uniform) {
    if (nodes_[b].uniform) std::swap(a, b);
    const Scaled other = split(b);
    return other.factor == -1 ? make(Operation::subtract, a, other.rest) : make(Operation::add, a, b);
  }
  const Scaled x = split(a);
  const Scaled y = split(b);
  if (x.rest == y.rest) return scale(x.factor + y.factor, x.rest);
  if (x.factor == y.factor) return with_factor(x.factor, make(Operation::add, x.rest, y.rest));
  if (y.factor == -1) return make(Operation::subtract, a, y.rest);
  if (x.factor == -1) return make(Operation::subtract, b, x.rest);
  if (x.factor == -y.factor) return with_factor(x.factor, make(Operation::subtract, x.rest, y.rest));
  // Taking out a factor lets it merge with the next one. With this ratio, it changes no rounding.
  if (const double ratio = y.factor / x.factor; x.factor != 1 && y.factor != 1 && is_power_of_two(ratio)) {
    return with_factor(x.factor, make(Operation::add, x.rest, with_factor(ratio, y.rest)));
  }
  return make(Operation::add, a, b);
}

Id Graph::multiply(Id a, Id b) {
  if (nodes_[a].literal && nodes_[b].literal) return make(Operation::multiply, a, b);
  if (is(a, 0) || is(b, 0)) return literal(0);
  const Scaled x = split(a);
  const Scaled y = split(b);
  if (!is_modest(x.factor * y.factor)) return product(a, b);
  return with_factor(x.factor * y.factor, product(x.rest, y.rest));
}

Id Graph::with_factor(double factor, Id id) {
  if (factor == 1) return id;
  const Node node = nodes_[id];
  if (!node.uniform && node.operation == Operation::multiply && nodes_[node.a].uniform) {
    return product(product(literal(factor), node.a), node.b);
  }
  return product(literal(factor), id);
}

Id Graph::product(Id a, Id b) {
  if (a == one_) return b;
  if (b == one_) return a;
  if (a == b) return a == r_ ? r_squared_ : make(square, a);
  if (std::minmax(a, b) == std::minmax(r_, inverse_r_)) return one_;
  return make(Operation::multiply, a, b);
}

Id Graph::divide(Id a, Id b) {
  if (nodes_[a].uniform && nodes_[b].uniform) return is(b, 1) ? a : make(Operation::divide, a, b);
  const Node divisor = nodes_[b];
  if (divisor.uniform || divisor.power_of_r) return multiply(a, reciprocal(b));
  if (divisor.operation == Operation::multiply && nodes_[divisor.a].uniform && nodes_[divisor.b].power_of_r) {
    const Id quotient = divide(a, divisor.a);
    return multiply(quotient, reciprocal(divisor.b));
  }
  return is(a, 0) ? a : make(Operation::divide, a, b);
}

Id Graph::reciprocal(Id id) {
  const double degree = nodes_[id].degree.value_or(0);
  // Powers of powers can take the degree to infinity, and their product to NaN.
  if (!nodes_[id].power_of_r || !(std::abs(degree) <= largest_whole_power))
    return make(Operation::divide, one_, id);
  return whole_power(degree > 0 ? inverse_r_ : r_, static_cast<int>(std::abs(degree)));
}

Id Graph::power(Id base, Id exponent) {
  if (is(exponent, 1)) return base;
  const std::optional<double> n = nodes_[exponent].literal;
  if (!n || nodes_[base].uniform) return make(pow, base, exponent);
  if (*n == 0.5) return apply(sqrt, base);
  if (*n != std::trunc(*n) || std::abs(*n) > largest_whole_power) return make(pow, base, exponent);
  return whole_power(*n < 0 ? reciprocal(base) : base, static_cast<int>(std::abs(*n)));
}

// From the top bit down, so that x^12 passes through x^6.
Id Graph::whole_power(Id base, int exponent) {
  if (exponent == 0) return one_;
  const Id half = whole_power(base, exponent / 2);
  const Id even = multiply(half, half);
  return exponent % 2 == 0 ? even : multiply(even, base);
}

std::vector<Id> Graph::pair_nodes(const std::vector<Id>& roots) const {
  std::vector<bool> needed(size());
  for (const Id root : roots) needed[root] = true;
  std::vector<Id> found;
  for (Id id = size(); id-- > 0;) {
    if (!needed[id] || nodes_[id].uniform) continue;
    found.push_back(id);
    for (const Id operand : nodes_[id].operands()) needed[operand] = true;
  }
  std::ranges::reverse(found);
  return found;
}

std::vector<double> Graph::evaluate(const std::vector<double>& settings) const {
  std::vector<double> values(size());
  for (Id id = 0; id < size(); ++id) {
    const Node& node = nodes_[id];
    if (node.literal) {
      values[id] = *node.literal;
    } else if (node.setting) {
      values[id] = settings.at(*node.setting);
    } else if (node.uniform) {
      values[id] = fold(node.operation, values[node.a], values[node.b]);
    }
  }
  return values;
}

}  // namespace forcelink::formula
