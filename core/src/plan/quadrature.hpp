#pragma once

#include <vector>

namespace forcelink {

/// A point of a quadrature.
struct Node {
  double at, weight;
};

inline constexpr std::size_t nodes_per_panel = 10;

/// Gauss-Legendre, on each panel between two of these edges.
std::vector<Node> quadrature(const std::vector<double>& edges);

double integral(const std::vector<Node>& nodes, const auto& function) {
  double sum = 0;
  for (const Node& node : nodes) sum += node.weight * function(node.at);
  return sum;
}

}  // namespace forcelink
