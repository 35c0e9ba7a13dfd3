// Checks the structs that a plugin returns, before anything else reads them.
//
// Each struct must be at least as long as it was in the first release. A longer struct comes from a later
// SDK, where a member that is zero asks for nothing new. So a longer struct is accepted only if its unknown
// members are all zero.
#pragma once

#include <vector>

#include <forcelink/abi.h>

namespace forcelink {

// Both overloads of check_description() throw an InputError with the cause.

/// Checks a plugin's struct, after which the name and the model of each force are safe to read.
void check_description(const forcelink_plugin& plugin);

/// Checks a force's struct and the structs that it points to. PluginForce checks what the needs, stages and
/// roles mean.
void check_description(const forcelink_force& force);

/// What ParameterInfo::type calls a forcelink_parameter_type.
const char* parameter_type_name(uint32_t type);

/// The elements of one of the ABI's lists, which end with null.
template <class T> std::vector<T*> elements(T* const* list) {
  std::vector<T*> result;
  for (; list != nullptr && *list != nullptr; ++list) result.push_back(*list);
  return result;
}

}  // namespace forcelink
