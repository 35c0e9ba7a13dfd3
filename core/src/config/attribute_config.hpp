// The config's "system.attributes" key.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <forcelink/system.hpp>

#include "config/json_cursor.hpp"
#include "start/distributions.hpp"

namespace forcelink {

struct AttributeConfig {
  struct RandomOrientation {};
  struct SphereMass {
    double density = 0;
  };
  using Value = std::variant<std::vector<double>, Distribution, RandomOrientation, SphereMass>;

  struct Rule {
    Place place;
    std::optional<std::string> type;  ///< empty for all types
    Value value;
  };

  Place place;
  std::string name;
  std::vector<Rule> rules;  ///< at least one, and all give as many numbers
};

std::vector<AttributeConfig> read_attributes(const JsonCursor& attributes);

/// The "types" of a system from a file, whose masses and charges replace the file's as attributes do.
std::vector<AttributeConfig> read_types_as_attributes(const JsonCursor& types);

/// Every array of `system` must be filled. Errors name their place, but the values are left to be checked.
void apply_attributes(const std::vector<AttributeConfig>& attributes, System& system, std::uint64_t seed);

}  // namespace forcelink
