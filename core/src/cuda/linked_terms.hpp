#pragma once

#include <algorithm>
#include <cstring>
#include <list>

#include <forcelink/error.hpp>

#include "cuda/device_linker.hpp"
#include "cuda/kernels/arguments.hpp"
#include "cuda/resources.hpp"

namespace forcelink::cuda {

/// A plan's terms on the current device: their module, its dispatch table, their data and their objects. All
/// of those are good for this module's kernels alone, so they never leave this class.
template <class Real> class LinkedTerms {
 public:
  LinkedTerms(Gpu gpu, const Stream& stream) : gpu_(std::move(gpu)), stream_(stream) {}

  /// Takes up another plan. `source` is linked unless it is that of a recent one.
  void assign(const TermTables& tables, const KernelSource& source) {
    const auto is_same = [&](const Linked& linked) {
      return linked.source.text == source.text && std::ranges::equal(linked.source.forces, source.forces, {},
                                                                     &LinkedForce::code, &LinkedForce::code);
    };
    auto linked = std::ranges::find_if(modules_, is_same);
    if (linked == modules_.end())
      linked = modules_.insert(
          linked, {source, Module(link_through_cache(source, gpu_.architecture, LinkOutput::cubin))});
    check(set_lifetimes(0), "destroying the objects of forces");
    objects_.clear();
    stream_.wait();
    modules_.splice(modules_.begin(), modules_, linked);
    if (modules_.size() > most_modules) modules_.pop_back();

    data_.resize(tables.bytes.size());
    uploaded_ = with_pointers(tables);
    stream_.upload(data_, uploaded_.data());
    arguments_.tables = reinterpret_cast<const unsigned char*>(data_.data());
    if (!tables.programs.empty())
      module().write(programs_variable, std::as_bytes(std::span(tables.programs)), stream_);
    for (std::uint32_t slot = 0; slot < tables.terms.size(); ++slot) {
      const TermLayout& layout = tables.terms[slot];
      const Term& term = *layout.term;
      arguments_.terms[slot] = {.function = term.code() != nullptr && tables.dispatch == Dispatch::table
                                                ? module().read_pointer(term.code()->device_pointer)
                                                : nullptr,
                                .noise_key = term.noise_keys[0],
                                .longest_cutoff_squared = std::ranges::max(term.cutoffs_squared<Real>()),
                                .largest_scale = Real(term.largest_scale.value_or(0)),
                                .potentials = layout.potentials,
                                .potential_size = static_cast<std::uint32_t>(term.potential_size()),
                                .needs = term.force->needs(),
                                .programs = {layout.programs[0], layout.programs[1]}};
      for (const std::uint32_t offset : layout.objects) objects_.push_back({slot, data_.data() + offset});
    }
    if (!objects_.empty()) lifetime_ = module().kernel(lifetime_kernel);
    check(set_lifetimes(1), "constructing the objects of forces");
    stream_.wait();
  }

  LinkedTerms(const LinkedTerms&) = delete;
  LinkedTerms& operator=(const LinkedTerms&) = delete;

  ~LinkedTerms() {
    try {
      if (objects_.empty()) return;
      const DeviceScope scope(gpu_.index);
      set_lifetimes(0);
      stream_.wait();
    } catch (const Error&) {
      return;  // the device has failed, and its objects are lost with it
    }
  }

  [[nodiscard]] cudaKernel_t kernel(const char* name) const { return module().kernel(name); }

  /// Overwrites a variable of the module, and waits for that.
  void write(const char* name, std::span<const std::byte> bytes) const {
    module().write(name, bytes, stream_);
  }

  /// Gives the launches that follow the potentials of `tables`, which must be laid out as before. It waits
  /// for nothing.
  void update(const TermTables& tables) {
    const std::vector<std::byte> bytes = with_pointers(tables);
    const std::size_t first = std::ranges::mismatch(bytes, uploaded_).in1 - bytes.begin();
    if (first == bytes.size()) return;
    const std::size_t end =
        bytes.rend() - std::mismatch(bytes.rbegin(), bytes.rend(), uploaded_.rbegin()).first;
    // Objects are constructed in the zeros of their blocks, as at the start.
    const std::size_t begin = objects_.empty() ? first : 0;
    check(set_lifetimes(0), "destroying the objects of forces");
    staging_.upload(data_.data() + begin,
                    std::span(bytes).subspan(begin, (objects_.empty() ? end : bytes.size()) - begin),
                    stream_);
    check(set_lifetimes(1), "constructing the objects of forces");
    uploaded_ = bytes;
  }

  /// Queues one of this module's kernels. `more` follow the Arguments.
  void launch(cudaKernel_t kernel, Launch size, const PassArguments<Real>& pass, auto... more) {
    static_cast<PassArguments<Real>&>(arguments_) = pass;
    stream_.launch(kernel, size, arguments_, more...);
  }

 private:
  /// A run that goes back and forth, as when the last particle of a type comes and goes, links nothing.
  static constexpr std::size_t most_modules = 4;

  struct Linked {
    KernelSource source;
    Module module;
  };

  struct Object {
    std::uint32_t slot;
    const void* potential;
  };

  [[nodiscard]] const Module& module() const { return modules_.front().module; }

  /// Sets the potentials in the arguments, and returns the rest.
  std::vector<std::byte> with_pointers(const TermTables& tables) {
    std::vector<std::byte> bytes = tables.bytes;
    auto* argument_potentials = reinterpret_cast<std::byte*>(arguments_.potentials);
    std::ranges::copy(tables.argument_potentials, argument_potentials);
    for (const TermTables::Pointer& pointer : tables.pointers) {
      const void* address = data_.data() + pointer.target;
      std::memcpy((pointer.in_arguments ? argument_potentials : bytes.data()) + pointer.place, &address,
                  sizeof address);
    }
    return bytes;
  }

  cudaError_t set_lifetimes(std::int32_t begin) noexcept {
    for (Object& object : objects_) {
      void* parameters[] = {&object.slot, &object.potential, &begin};
      if (const cudaError_t result = cudaLaunchKernel(lifetime_, {1}, {1}, parameters, 0, stream_);
          result != cudaSuccess)
        return result;
    }
    return cudaSuccess;
  }

  Gpu gpu_;
  std::list<Linked> modules_;  ///< the latest first
  DeviceArray<std::byte> data_;
  std::vector<std::byte> uploaded_;
  Staging staging_;
  const Stream& stream_;
  cudaKernel_t lifetime_ = nullptr;
  std::vector<Object> objects_;
  Arguments<Real> arguments_{};
};

}  // namespace forcelink::cuda
