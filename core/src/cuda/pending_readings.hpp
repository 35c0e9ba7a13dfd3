#pragma once

#include <mutex>
#include <vector>

#include "cuda/resources.hpp"
#include "physics/tally.hpp"

namespace forcelink::cuda {

/// Readings that stay on a device until some thread fetches them.
class PendingReadings {
 public:
  PendingReadings(DeviceArray<Reading> source, int device) : source_(std::move(source)), device_(device) {}

  /// Gives the device its memory back.
  void fetch() {
    const std::lock_guard lock(mutex_);
    if (source_.size() == 0) return;
    const DeviceScope scope(device_);
    copy_.resize(source_.size());
    Stream().download(copy_.data(), source_);
    source_ = DeviceArray<Reading>();
  }

  /// Once.
  std::vector<Reading> take() {
    fetch();
    return std::move(copy_);
  }

 private:
  std::mutex mutex_;
  DeviceArray<Reading> source_;
  int device_;
  std::vector<Reading> copy_;
};

}  // namespace forcelink::cuda
