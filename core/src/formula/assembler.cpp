#include "formula/assembler.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include <forcelink/error.hpp>

namespace forcelink::formula {
namespace {

using bytecode::code_of;
using bytecode::Field;
using bytecode::Instruction;

/// Operands before their users, the taller first: its result then waits in a register for the least time, and
/// the other is still in the accumulator when it is needed.
std::vector<Id> schedule(const Graph& graph, const std::vector<Id>& roots) {
  std::vector<unsigned> height(graph.size());
  for (const Id id : graph.pair_nodes(roots)) {
    for (const Id operand : graph[id].operands()) height[id] = std::max(height[id], height[operand] + 1);
  }
  enum class State : unsigned char { unseen, waiting, done };
  std::vector<State> states(graph.size());
  std::vector<Id> order;
  std::vector<Id> stack(roots.rbegin(), roots.rend());
  while (!stack.empty()) {
    const Id id = stack.back();
    if (states[id] == State::unseen && !graph[id].uniform) {
      states[id] = State::waiting;
      std::vector<Id> operands = graph[id].operands();
      std::ranges::sort(operands, {}, [&](Id operand) { return height[operand]; });
      stack.insert(stack.end(), operands.begin(), operands.end());
    } else {
      if (std::exchange(states[id], State::done) == State::waiting) order.push_back(id);
      stack.pop_back();
    }
  }
  return order;
}

/// One operation on the accumulator. Its result is a value, and values are known by the step that made them.
struct PlannedStep {
  Operation operation;
  unsigned form = 0;
  std::optional<std::size_t> load, operand;  // values that come from registers
  unsigned constant = 0;
  std::size_t last_reader = 0;  // the last step to read its value from a register; 0 if it needs none
};

/// Decides what passes through the accumulator and what through a register.
class StepList {
 public:
  StepList(const Potential& potential, bool with_energy, bool share_work)
      : potential_(potential), made_by_(potential.graph.size()) {
    const std::vector<Id> outputs = potential.outputs(with_energy);
    std::vector<Id> first = {potential.graph.inverse_r()};  // as the interpreter starts
    first.insert(first.end(), outputs.begin(), share_work ? outputs.end() : outputs.begin() + 1);
    compute(first);
    std::vector<std::size_t> results;
    for (const Id output : outputs) {
      if (!share_work && !results.empty()) compute({output});
      if (potential.graph[output].uniform) {
        made_by_[output] = steps.size();
        steps.push_back({.operation = Operation::constant, .constant = potential.constant_index(output) + 1});
      }
      results.push_back(made_by_[output]);
    }
    PlannedStep end{Operation::end};
    if (results.back() + 1 != steps.size()) end.load = read(results.back());
    if (results.size() == 2) end.operand = read(results.front());
    steps.push_back(end);
  }

  std::vector<PlannedStep> steps;

 private:
  std::size_t read(std::size_t value) {
    steps[value].last_reader = steps.size();
    return value;
  }

  [[nodiscard]] bool in_accumulator(Id id) const {
    return !potential_.graph[id].uniform && made_by_[id] + 1 == steps.size();
  }

  void compute(const std::vector<Id>& roots) {
    for (const Id id : schedule(potential_.graph, roots)) {
      const Node& node = potential_.graph[id];
      const int operand_count = bytecode::operand_count(node.operation);
      PlannedStep step{node.operation};
      Id first = node.a;
      if (operand_count == 2) {
        Id second = node.b;
        if (potential_.graph[first].uniform || in_accumulator(second)) {
          std::swap(first, second);
          step.form |= bytecode::reversed;
        }
        if (potential_.graph[second].uniform) {
          step.form |= bytecode::with_constant;
          step.constant = potential_.constant_index(second) + 1;
        } else {
          step.operand = read(made_by_[second]);
        }
      }
      if (operand_count > 0 && !in_accumulator(first)) step.load = read(made_by_[first]);
      made_by_[id] = steps.size();
      steps.push_back(step);
    }
  }

  const Potential& potential_;
  std::vector<std::size_t> made_by_;
};

Field field_for(const PlannedStep& step) {
  const bool constant = (step.form & bytecode::with_constant) != 0;
  if (step.operation == Operation::square) return Field::square;
  if (step.operation == Operation::multiply) return constant ? Field::times_constant : Field::times_register;
  if (step.operation == Operation::add) return constant ? Field::plus_constant : Field::plus_register;
  return Field::code;
}

/// Packs steps into instructions, but for the first two, which the interpreter does unasked.
/// Nothing, if the registers run out.
std::optional<std::vector<Instruction>> encode(const std::vector<PlannedStep>& steps) {
  std::vector<Instruction> program;
  Field filled = Field::store;  // the last field that the last instruction uses
  const auto put = [&](Field field, unsigned value) {
    if (field <= filled) program.emplace_back();
    program.back().set(field, value);
    filled = field;
  };

  std::array<std::size_t, bytecode::max_registers> busy_until{};
  std::vector<unsigned> register_of(steps.size());
  register_of[0] = bytecode::r_squared_register;
  register_of[1] = bytecode::inverse_r_register;
  for (const std::size_t given : {0, 1}) busy_until[register_of[given] - 1] = steps[given].last_reader;

  for (std::size_t now = 2; now < steps.size(); ++now) {
    const PlannedStep& step = steps[now];
    const unsigned operand = step.operand ? register_of[*step.operand] : step.constant;
    if (step.load) put(Field::load, register_of[*step.load]);
    if (const Field field = field_for(step); field == Field::code) {
      put(Field::code, code_of(step.operation, step.form));
      put(Field::operand, operand);
    } else {
      put(field, field == Field::square ? 1 : operand);
    }
    if (step.last_reader == 0) continue;

    // The lowest that is free, so that few rows of the register file are ever in the cache.
    const auto free = std::ranges::find_if(busy_until, [&](std::size_t until) { return until <= now; });
    if (free == busy_until.end()) return {};
    *free = step.last_reader;
    register_of[now] = static_cast<unsigned>(free - busy_until.begin()) + 1;
    put(Field::store, register_of[now]);
  }
  return program;
}

}  // namespace

std::vector<Instruction> assemble(const Potential& potential, bool with_energy, const std::string& argument) {
  // What the energy has in common with the force waits in registers. In a long sum that can be too much.
  std::optional<std::vector<Instruction>> program = encode(StepList(potential, with_energy, true).steps);
  if (!program) program = encode(StepList(potential, with_energy, false).steps);
  if (!program) {
    throw ArgumentError(argument, fmt::format("the formula is too large: it needs more than {} registers",
                                              bytecode::max_registers));
  }
  if (program->size() > bytecode::max_instructions) {
    throw ArgumentError(argument,
                        fmt::format("the formula is too large: it needs {} instructions, and the limit is {}",
                                    program->size(), bytecode::max_instructions));
  }
  return *std::move(program);
}

}  // namespace forcelink::formula
