#pragma once

#include <string>

#include <forcelink/abi.h>

namespace forcelink::formula {

/// An input that a formula reads after the numbered inputs of its kind, as in a forcelink_slot.
struct ListedInput {
  forcelink_role role;
  std::string name;

  bool operator==(const ListedInput&) const = default;
};

}  // namespace forcelink::formula
