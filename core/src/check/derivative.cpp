// Judges whether a force is the slope of its energy.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "check/energy_balance.hpp"
#include "check/findings.hpp"

namespace forcelink::check {
namespace {

/// A fault is `run` blocks in a row, of `width` cells each, that are all off in the same direction.
struct Rule {
  std::size_t width, run;
  double tolerance;
};

// Interpolation errors change sign with each row of a table, and mistakes do not, so a longer stretch gets a
// tighter tolerance. Wide blocks also see past the rounding of a large energy. The first rule that finds a
// fault describes that fault.
constexpr Rule rules[] = {{4, 4, 1e-4}, {1, 4, 3e-3}, {1, 1, 0.1}, {16, 4, 1e-4}, {64, 3, 1e-4}};

Cell merged(const std::vector<Cell>& cells, std::size_t first, std::size_t count) {
  Cell block{.from = cells[first].from, .to = cells[first + count - 1].to};
  for (std::size_t i = first; i < first + count; ++i) {
    block.work += cells[i].work;
    block.fall += cells[i].fall;
    block.scale += cells[i].scale;
    block.doubt += cells[i].doubt;
    block.rounding = std::max(block.rounding, cells[i].rounding);
  }
  return block;
}

std::vector<Cell> faulty_blocks(const std::vector<Cell>& cells, const Rule& rule) {
  std::vector<Cell> faults, run;
  const auto end_run = [&] {
    if (run.size() >= rule.run) faults.insert(faults.end(), run.begin(), run.end());
    run.clear();
  };
  for (std::size_t first = 0; first + rule.width <= cells.size(); first += rule.width) {
    const Cell block = merged(cells, first, rule.width);
    const bool off =
        std::abs(block.work - block.fall) > rule.tolerance * block.scale + block.rounding + block.doubt;
    if (!off || (!run.empty() && (block.work > block.fall) != (run[0].work > run[0].fall))) end_run();
    if (off) run.push_back(block);
  }
  end_run();
  return faults;
}

std::string hint(const std::vector<Cell>& faults, const std::string& slope) {
  std::vector<double> ratios;
  for (const Cell& block : faults) {
    if (block.fall != 0) ratios.push_back(block.work / block.fall);
  }
  if (ratios.empty()) return "; the energy is constant there";
  std::sort(ratios.begin(), ratios.end());
  const double ratio = ratios[ratios.size() / 2];
  const double spread = ratios[ratios.size() * 7 / 8] - ratios[ratios.size() / 8];
  if (ratios.size() < 3 || spread > 0.05 * std::min(1.0, std::abs(ratio - 1))) return "";
  if (ratio == 0) return "; the force is missing there";
  if (std::abs(ratio + 1) < 1e-3) return "; the sign is wrong";
  return fmt::format("; the force is {:.{}g} times {}", ratio, std::abs(ratio - 1) < 5e-3 ? 6 : 4, slope);
}

std::string describe(const Line& line, const std::vector<Cell>& faults, const std::string& slope) {
  const Cell& example = faults[faults.size() / 2];
  const double width = example.to - example.from;
  return fmt::format("the force is not {} {}: around {} it is {:.6g}{} and {} is {:.6g}{}", slope,
                     line.stretch(faults.front().from, faults.back().to),
                     line.place(example.from + width / 2), example.work / width,
                     line.subject->is_field() ? " along that line" : "", slope, example.fall / width,
                     hint(faults, slope));
}

}  // namespace

Outcome test_derivative(const Subject& subject) {
  if (!subject.has_energy) return {Verdict::skipped, "the law has no energy"};
  const std::string slope =
      subject.is_field() ? "-grad U" : fmt::format("-dU/d{}", variable_name(subject.kind));
  const std::vector<Line> lines = lines_at_rest(subject);
  std::string jump;
  int compared = 0, resolved = 0, with_force = 0;
  for (const Line& line : lines) {
    const auto [cells, jumps] = balance_energy(line);
    for (const Rule& rule : rules) {
      const std::vector<Cell> faults = faulty_blocks(cells, rule);
      if (!faults.empty()) return {Verdict::failed, describe(line, faults, slope)};
    }
    if (jump.empty() && !jumps.empty()) {
      const Jump largest = *std::max_element(jumps.begin(), jumps.end(), [](const Jump& a, const Jump& b) {
        return std::abs(a.rise) < std::abs(b.rise);
      });
      jump = fmt::format("the energy jumps by {:.4g} at {}{}, so it is not conserved there", largest.rise,
                         line.place(largest.at),
                         jumps.size() > 1 ? fmt::format(", the largest of {} jumps", jumps.size()) : "");
    }
    for (const Cell& cell : cells) {
      compared += cell.finite;
      with_force += cell.scale > 0;
      resolved += cell.scale > cell.rounding;
    }
  }
  if (compared == 0) return {Verdict::skipped, "the law is not finite"};
  if (!jump.empty()) return {Verdict::warning, fmt::format("{}; elsewhere the force is {}", jump, slope)};
  if (with_force > 0 && resolved == 0) {
    return {Verdict::warning, "the energy is so large that its rounding could hide an error in the force"};
  }
  return {Verdict::passed,
          fmt::format("the force is {} in {} intervals {}", slope, compared,
                      subject.is_field() ? fmt::format("on {} lines through the box", lines.size())
                                         : lines[0].stretch(lines[0].begin, lines[0].end))};
}

}  // namespace forcelink::check
