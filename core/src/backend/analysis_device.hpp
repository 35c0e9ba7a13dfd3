// What observables ask of a device. It has memory and a queue of its own, apart from the particles that move.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "physics/cells.hpp"
#include "physics/pair_list.hpp"
#include "plan/force_plan.hpp"

namespace forcelink {

class AnalysisDevice {
 public:
  using Work =
      std::variant<observing::Evaluate, observing::Unwrap, observing::SquaredDistance, observing::FindBin,
                   observing::Spread, observing::FindLargest, observing::AddToBins, observing::SortIntoCells,
                   observing::SumOverNeighbors, observing::CountPairs, observing::ListPairs,
                   observing::GatherGradients, observing::AddVirials>;
  /// Runs a stage for this many particles. It must not outlive the device.
  using Plugin = std::function<void(std::uint32_t count, const observing::PluginWork&)>;

  AnalysisDevice() = default;
  AnalysisDevice(const AnalysisDevice&) = delete;
  AnalysisDevice& operator=(const AnalysisDevice&) = delete;
  virtual ~AnalysisDevice() = default;

  // All of these happen in the order that they are called.

  virtual void run(std::uint32_t count, const Work& work) = 0;
  virtual void exclusive_sum(const std::uint32_t* sizes, std::uint32_t* starts, std::uint32_t count) = 0;
  virtual void zero(void* memory, std::size_t bytes) = 0;
  /// To or from the host. It waits.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void wait() = 0;
  /// `plan` is a plan_alone() in double precision.
  virtual Plugin load(std::shared_ptr<const ForcePlan> plan) = 0;

  /// Uninitialised. Memory that has been let go is used again, since an allocation on a GPU outlasts most
  /// work.
  template <class T> std::shared_ptr<T> take(std::size_t count) {
    return std::static_pointer_cast<T>(take_bytes(count * sizeof(T)));
  }

  template <class T> std::shared_ptr<T> upload(const std::vector<T>& values) {
    const std::shared_ptr<T> memory = take<T>(values.size());
    copy(memory.get(), values.data(), values.size() * sizeof(T));
    return memory;
  }

  template <class T> std::vector<T> download(const T* from, std::size_t count) {
    std::vector<T> values(count);
    copy(values.data(), from, count * sizeof(T));
    return values;
  }

  void free_unused() {
    wait();
    std::erase_if(pool_, [](const Allocation& allocation) { return allocation.memory.use_count() == 1; });
  }

 protected:
  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;

 private:
  struct Allocation {
    std::size_t bytes;
    std::shared_ptr<void> memory;
  };

  std::shared_ptr<void> take_bytes(std::size_t bytes) {
    for (const Allocation& allocation : pool_) {
      if (allocation.memory.use_count() == 1 && allocation.bytes >= bytes &&
          allocation.bytes / 2 <= bytes + 4096)
        return allocation.memory;
    }
    const std::size_t size = bytes + bytes / 16 + 256;  // the number of cells wavers with the box
    return pool_.emplace_back(Allocation{size, allocate(size)}).memory;
  }

  std::vector<Allocation> pool_;
};

}  // namespace forcelink
