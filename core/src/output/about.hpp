#pragma once

#include <string>

#include <forcelink/error.hpp>

namespace forcelink {

/// Returns `action()`, and makes any InputError from it one about `argument`, with `remedy` after it.
template <class Action>
auto about(const std::string& argument, const Action& action, const std::string& remedy = {}) {
  try {
    return action();
  } catch (const InputError& error) {
    throw ArgumentError(argument, error.what() + remedy);
  }
}

}  // namespace forcelink
