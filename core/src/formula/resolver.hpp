// Turns a formula into nodes of a graph, by finding what each of its names stands for.
#pragma once

#include <set>
#include <string>
#include <vector>

#include <forcelink/abi.h>

#include "formula/graph.hpp"
#include "formula/text.hpp"

namespace forcelink::formula {

/// The settings of a graph are these, and then the parameters.
enum Setting : std::size_t { cutoff_setting, dt_setting, first_parameter_setting };

/// An observable has no built-in name but pi. Each other is a listed input, whose place is the slot of its
/// node.
enum class Quantity { energy, force, observable };

/// Whether no parameter or definition may have this name.
[[nodiscard]] bool is_reserved(std::string_view name, forcelink_kind kind);

/// Returns the formula's value, which for a field's force is three components, and adds the parameters and
/// variables that it depends on to `used`.
std::vector<Id> resolve(Graph& graph, const Text& text, forcelink_kind kind, Quantity quantity,
                        const std::vector<std::string>& parameters, std::set<std::string>& used);

}  // namespace forcelink::formula
