#include "plan/quadrature.hpp"

#include <boost/math/quadrature/gauss.hpp>

namespace forcelink {

std::vector<Node> quadrature(const std::vector<double>& edges) {
  using Rule = boost::math::quadrature::gauss<double, nodes_per_panel>;
  std::vector<Node> nodes;
  for (std::size_t panel = 0; panel + 1 < edges.size(); ++panel) {
    const double half = (edges[panel + 1] - edges[panel]) / 2;
    for (std::size_t k = 0; k < Rule::abscissa().size(); ++k) {
      for (const double side : {-1, 1})
        nodes.push_back({edges[panel] + half * (1 + side * Rule::abscissa()[k]), half * Rule::weights()[k]});
    }
  }
  return nodes;
}

}  // namespace forcelink
