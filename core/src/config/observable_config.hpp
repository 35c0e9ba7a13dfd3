// A config's "quantities" and "observables".
#pragma once

#include "config/force_config.hpp"
#include "config/json_cursor.hpp"
#include "output/output_config.hpp"

namespace forcelink {

struct QuantityConfig {
  std::string name;
  Quantity quantity;
  Parameters params;
  Place place;
};

/// A number is a formula too.
std::string read_formula(const JsonCursor& value);

/// Paths start from `folder`.
QuantityConfig read_quantity(const std::string& name, const JsonCursor& entry,
                             const std::filesystem::path& folder);

/// `interactions` are the names of a config's, by number.
ObservableConfig read_observable(const JsonCursor& entry, const std::vector<std::string>& interactions);

}  // namespace forcelink
