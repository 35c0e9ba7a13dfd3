// Gives each attribute that the forces use a column, and wires the forces to them.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "model/model.hpp"
#include "plan/term.hpp"

namespace forcelink {

struct ColumnPlan {
  ColumnLayout layout{};
  std::vector<std::string> moving, labels;  ///< the attribute in each; the latter up to layout.sorted_labels
  std::vector<std::string> written;         ///< by sums and updates
  std::vector<std::size_t> early_terms;     ///< those with a sum or an update, in the order that they run
  std::vector<std::size_t> neighborhood_terms;

  /// Whether a run changes this attribute.
  [[nodiscard]] bool changes(const std::string& name) const {
    return std::ranges::count(moving, name) + std::ranges::count(written, name) > 0;
  }
  /// Whether arrays that were filled for the other serve for this.
  [[nodiscard]] bool is_stored_like(const ColumnPlan& other) const {
    return layout == other.layout && moving == other.moving && labels == other.labels &&
           written == other.written;
  }
  /// Whether a run changes any attribute.
  [[nodiscard]] bool has_changes() const { return layout.rotates() || !written.empty(); }
};

/// Fills in the terms' wirings. Throws an InputError if one reads what is not there, or not there yet.
ColumnPlan plan_columns(const Model& model, std::vector<Term>& terms, std::uint32_t meshes);

/// Whether a force makes particles turn.
bool needs_rotation(const Force& force);
bool reads_orientation(const Force& force);

}  // namespace forcelink
