// Each rank reads the files of forces for itself. So where rank 0 sends a pointer to its ForceInputs, the
// others use their own counterpart of those, and they too read each file once.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <forcelink/forces.hpp>

namespace forcelink {

struct InputsReference {
  std::uint64_t number = 0;  ///< 0 for a null pointer
  bool units_are_stated = true;
  std::vector<std::uint64_t> released;  ///< the numbers of those that rank 0 has finished with
};

// Only the thread that talks to the other ranks may call the two functions below.
InputsReference reference_to(const std::shared_ptr<ForceInputs>& inputs);
std::shared_ptr<ForceInputs> counterpart_of(const InputsReference& reference);

}  // namespace forcelink
