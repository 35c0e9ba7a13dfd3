#include "check/energy_balance.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace forcelink::check {
namespace {

/// Distances closer than this, relatively, may be one to a potential: even a double potential can hold a
/// float table.
constexpr double resolution = 1e-6;
/// Bounds the time spent on a potential that is rough everywhere.
constexpr std::size_t most_pieces = 1 << 15;

struct Piece {
  std::size_t cell;
  double from, to;
};

/// Simpson's rule on each half of a piece, from five even samples.
struct Estimate {
  Estimate(const Line& line, const Sample* samples) {
    const double width = samples[4].at - samples[0].at;
    double f[5];
    for (int k = 0; k < 5; ++k) {
      f[k] = line.force_along(samples[k]);
      most_work = std::max(most_work, std::abs(f[k]) * width);
    }
    const double left = (f[0] + 4 * f[1] + f[2]) * width / 12;
    const double right = (f[2] + 4 * f[3] + f[4]) * width / 12;
    work = left + right;
    fall = samples[0].energy() - samples[4].energy();
    error = std::abs(work - (f[0] + 4 * f[2] + f[4]) * width / 6);
    lopsidedness = std::abs(2 * (left - (samples[0].energy() - samples[2].energy())) - (work - fall));
    finite = std::isfinite(error + lopsidedness + samples[1].energy() + samples[3].energy());
  }

  double work = 0, fall = 0, error = 0, most_work = 0;
  double lopsidedness = 0;  ///< how unevenly the halves share the difference of work and fall
  bool finite = false;
};

std::vector<Cell> empty_cells(const Line& line) {
  const Samples edges = line.sample(line.grid());
  const std::vector<double> forces = line.envelope(edges, force_column);
  const std::vector<double> energies = line.envelope(edges, energy_column);
  const double plateau = line.plateau(edges);
  const double epsilon = line.subject->uses_float ? FLT_EPSILON : DBL_EPSILON;
  const double least = line.subject->uses_float ? FLT_MIN : DBL_MIN;
  std::vector<Cell> cells;
  for (std::size_t i = 0; i + 1 < edges.size(); ++i) {
    const double from = edges[i].at, to = edges[i + 1].at, reach = line.reach(to);
    const double force = std::max(forces[i], forces[i + 1]);
    const double energy = std::max({energies[i], energies[i + 1], plateau});
    cells.push_back(
        {.from = from,
         .to = to,
         .finite = true,
         .scale = force * (to - from),
         .rounding = 8 * epsilon * energy + resolution * reach * force + least * (1 + reach * reach)});
  }
  return cells;
}

Samples sample_pieces(const Line& line, const std::vector<Piece>& pieces) {
  std::vector<double> points;
  for (const Piece& piece : pieces) {
    for (int k = 0; k <= 4; ++k) points.push_back(std::lerp(piece.from, piece.to, k / 4.0));
  }
  return line.sample(points);
}

}  // namespace

EnergyBalance balance_energy(const Line& line) {
  EnergyBalance balance{empty_cells(line)};
  std::vector<Piece> pieces;
  for (const Cell& cell : balance.cells) pieces.push_back({pieces.size(), cell.from, cell.to});

  while (!pieces.empty()) {
    const Samples samples = sample_pieces(line, pieces);
    std::vector<Piece> halves;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      const auto [index, from, to] = pieces[i];
      Cell& cell = balance.cells[index];
      const Estimate estimate(line, &samples[5 * i]);
      if (!estimate.finite) cell = {cell.from, cell.to};
      if (!cell.finite) continue;

      // A wrong force shows alike in both halves of a piece. A jump, or a feature between the samples, shows
      // in one half.
      const double gap = std::abs(estimate.work - estimate.fall);
      const bool unsettled = estimate.error > 1e-6 * std::max(cell.scale, estimate.most_work) ||
                             (gap > cell.rounding && estimate.lopsidedness > gap / 2);
      const double middle = (from + to) / 2;
      if (!unsettled || pieces.size() > most_pieces) {
        cell.work += estimate.work;
        cell.fall += estimate.fall;
        cell.doubt += estimate.error;
      } else if (to - from > resolution * line.reach(to)) {
        halves.push_back({index, from, middle});
        halves.push_back({index, middle, to});
      } else {
        cell.doubt += 4 * estimate.most_work;
        if (gap > cell.rounding + 4 * estimate.most_work) balance.jumps.push_back({middle, -estimate.fall});
      }
    }
    pieces = std::move(halves);
  }
  return balance;
}

}  // namespace forcelink::check
