// Expressions as a graph in which equal parts are one node, simplified as they are built.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "formula/listed_input.hpp"
#include "physics/operations.hpp"

namespace forcelink::formula {

using bytecode::Operation;

/// A node's place in its graph. Operands come before their users, so one pass in order replaces recursion.
using Id = std::uint32_t;

struct Node {
  Operation operation;
  Id a = 0, b = 0;  ///< as many as the operation has operands; for a field's input, `a` is its slot
  std::optional<double> literal;       ///< the value of a constant that is known now
  std::optional<std::size_t> setting;  ///< or its place among the values that Graph::evaluate is given

  bool uniform = false;          ///< the same for every pair
  bool piecewise = false;        ///< may be flat over a range of its variables
  bool power_of_r = false;       ///< r^degree, with no factor
  std::optional<double> degree;  ///< if it is proportional to r^degree; never for what depends on an angle

  [[nodiscard]] std::vector<Id> operands() const;
};

/// Simplifying moves only literals of modest size. Gathering other factors, as in s^12 r^-12 for (s/r)^12,
/// would leave the range of single precision in SI units.
class Graph {
 public:
  Graph();

  const Node& operator[](Id id) const { return nodes_[id]; }
  [[nodiscard]] Id size() const { return static_cast<Id>(nodes_.size()); }
  [[nodiscard]] bool is(Id id, double value) const { return nodes_[id].literal == value; }

  Id literal(double value);
  Id setting(std::size_t index);
  Id input(Operation operation);
  Id field_input(int slot);
  /// What the inputs from first_i on stand for, or a field's slots from FORCELINK_FIELD_INPUTS on.
  std::vector<ListedInput> listed_inputs;
  [[nodiscard]] Id r() const { return r_; }
  [[nodiscard]] Id inverse_r() const { return inverse_r_; }

  Id apply(Operation operation, Id a);
  Id apply(Operation operation, Id a, Id b);
  Id add(Id a, Id b);
  Id subtract(Id a, Id b) { return add(a, scale(-1, b)); }
  Id multiply(Id a, Id b);
  Id scale(double factor, Id a) { return multiply(literal(factor), a); }
  Id divide(Id a, Id b);
  Id power(Id base, Id exponent);
  Id choose(Id condition, Id if_true, Id if_false);

  struct Scaled {
    double factor;
    Id rest;
  };
  /// A node as a modest literal times the rest.
  [[nodiscard]] Scaled split(Id id) const;

  /// The nodes that must be computed for each pair to get `roots`, in order.
  [[nodiscard]] std::vector<Id> pair_nodes(const std::vector<Id>& roots) const;

  /// The value of each node that is uniform.
  [[nodiscard]] std::vector<double> evaluate(const std::vector<double>& settings) const;

 private:
  Id intern(Node node);
  Id make(Operation operation, Id a, Id b = 0);
  Id product(Id a, Id b);
  Id with_factor(double factor, Id id);
  Id whole_power(Id base, int exponent);
  Id reciprocal(Id id);
  void describe(Node& node) const;

  std::vector<Node> nodes_;
  std::map<std::tuple<Operation, Id, Id, std::optional<std::uint64_t>, std::optional<std::size_t>>, Id> ids_;
  Id one_ = 0, r_squared_ = 0, inverse_r_ = 0, r_ = 0;
};

}  // namespace forcelink::formula
