#include <cstring>
#include <numeric>

#include "cpu/batch.hpp"
#include "cpu/cpu_backend.hpp"
#include "cpu/thread_pool.hpp"

namespace forcelink::cpu {
namespace {

using observing::Encounter;
using observing::PluginWork;

/// Evaluates a plugin for many encounters at once, and adds its outputs to those of each one's particle.
class PluginBatch {
 public:
  PluginBatch(const HostTerm& ready, const PluginWork& work, InstructionSet set)
      : ready_(ready), work_(work), set_(set) {}

  void add(const Encounter& encounter) {
    for (std::uint32_t slot = 0; slot < work_.input_count; ++slot)
      batch_->inputs[slot][count_] = work_.inputs[slot](encounter);
    particles_[count_] = encounter.i;
    if (++count_ == capacity) flush();
  }

  void flush() {
    if (count_ == 0) return;
    const int padded = (count_ + lanes - 1) / lanes * lanes;
    for (std::uint32_t slot = 0; slot < work_.input_count; ++slot)
      std::fill_n(&batch_->inputs[slot][count_], padded - count_, batch_->inputs[slot][0]);
    batch_->evaluate(ready_, set_, 0, padded, nullptr, true,
                     work_.is_sum ? FORCELINK_STAGE_SUM : FORCELINK_STAGE_UPDATE);
    const int first =
        ready_.term.scope == Scope::field ? int{FORCELINK_FIELD_OUTPUTS} : int{FORCELINK_PAIR_OUTPUTS};
    for (std::uint32_t slot = 0; slot < work_.output_count; ++slot) {
      for (int k = 0; k < count_; ++k) work_.outputs[slot][particles_[k]] += batch_->outputs[first + slot][k];
    }
    count_ = 0;
  }

 private:
  static constexpr int capacity = 128;
  using Columns = WiredBatch<double, FORCELINK_PAIR_INPUTS, FORCELINK_FIELD_OUTPUTS, capacity>;

  const HostTerm& ready_;
  const PluginWork& work_;
  InstructionSet set_;
  std::unique_ptr<Columns> batch_ = std::make_unique<Columns>();
  std::array<std::uint32_t, capacity> particles_{};
  int count_ = 0;
};

class CpuAnalysis final : public AnalysisDevice {
 public:
  CpuAnalysis(int threads, InstructionSet set) : threads_(threads), set_(set) {}

  void run(std::uint32_t count, const Work& any) override {
    std::visit(
        [&](const auto& work) {
          in_runs(count, [&](std::uint32_t first, std::uint32_t end) {
            for (std::uint32_t k = first; k < end; ++k) work(k);
          });
        },
        any);
  }

  void exclusive_sum(const std::uint32_t* sizes, std::uint32_t* starts, std::uint32_t count) override {
    std::exclusive_scan(sizes, sizes + count, starts, 0U);
  }
  void zero(void* memory, std::size_t bytes) override { std::memset(memory, 0, bytes); }
  void copy(void* to, const void* from, std::size_t bytes) override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }
  void wait() override {}

  Plugin load(std::shared_ptr<const ForcePlan> plan) override {
    struct Loaded {
      std::shared_ptr<const ForcePlan> plan;
      HostTerm ready{plan->terms[0]};
    };
    return [this, loaded = std::make_shared<Loaded>(Loaded{std::move(plan)})](std::uint32_t count,
                                                                              const PluginWork& work) {
      for (std::uint32_t slot = 0; slot < work.output_count; ++slot)
        std::fill_n(work.outputs[slot], count, 0);
      in_runs(count, [&](std::uint32_t first, std::uint32_t end) {
        PluginBatch batch(loaded->ready, work, set_);
        for (std::uint32_t i = first; i < end; ++i) {
          if (work.is_sum) work.cells.for_each_neighbor(i, [&](const Encounter& pair) { batch.add(pair); });
          if (!work.is_sum) batch.add({i, i, {}});
        }
        batch.flush();
      });
    };
  }

 private:
  std::shared_ptr<void> allocate(std::size_t bytes) override {
    return std::make_shared_for_overwrite<std::max_align_t[]>(bytes / sizeof(std::max_align_t) + 1);
  }

  void in_runs(std::uint32_t count, const std::function<void(std::uint32_t, std::uint32_t)>& work) const {
    constexpr std::size_t run = 512;
    parallel_for((count + run - 1) / run, threads_, [&](std::size_t first, std::size_t end, int /*thread*/) {
      work(std::uint32_t(first * run), std::uint32_t(std::min<std::size_t>(end * run, count)));
    });
  }

  int threads_;
  InstructionSet set_;
};

}  // namespace

std::unique_ptr<AnalysisDevice> make_analysis_device(int threads, InstructionSet instruction_set) {
  return std::make_unique<CpuAnalysis>(threads, instruction_set);
}

}  // namespace forcelink::cpu
