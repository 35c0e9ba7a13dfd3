#pragma once

#include <memory>

#include <forcelink/external_force.hpp>

#include "backend/analysis_device.hpp"

namespace forcelink {

/// The neighbour list of an external force, for one configuration. It has a search of its own, so the force's
/// cutoff does not lengthen the lists of the others.
class ExternalPairs {
 public:
  /// Fills in the frame's `pairs`. Throws an InputError if they are too many.
  ExternalPairs(AnalysisDevice& device, ExternalFrame& frame, double cutoff);

  /// Replaces the result's derivatives by separation with forces and their virial.
  void take_gradients(ExternalResult& result, const ExternalFrame& frame) const;

 private:
  AnalysisDevice& device_;
  std::shared_ptr<std::uint32_t> starts_;
  observing::PairArrays arrays_{};
};

}  // namespace forcelink
