// One small owner for each CUDA resource.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <type_traits>
#include <utility>

namespace forcelink::cuda {

/// Throws an Error that names the failed call.
void check(cudaError_t result, const char* call);

/// Makes a device current, and puts the caller's back if this process has used that one. Within a scope of
/// the same device it makes no call.
class DeviceScope {
 public:
  explicit DeviceScope(int device);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  int device_, previous_, outer_;
};

template <auto release> struct Release {
  void operator()(auto* resource) const { release(resource); }
};

/// Throws an Error that says how much was asked for and how much is free.
void* allocate_on_device(std::size_t bytes);

/// Held while a stream is captured into a graph, since CUDA then lets no thread wait for the whole device.
extern std::mutex capture_mutex;

/// Waits for all streams of the current device.
void wait_for_device();

/// Uninitialised memory on the device that is current when it is made.
template <class T> class DeviceArray {
 public:
  DeviceArray() = default;
  explicit DeviceArray(std::size_t count) { resize(count); }

  /// It only ever takes more memory, with some to spare the second time. What it holds is then lost.
  void resize(std::size_t count) {
    if (count > capacity_) {
      const std::size_t capacity = count + (data_ ? spare_for(count * sizeof(T)) / sizeof(T) : 0);
      if (data_) wait_for_device();  // a kernel may still use it
      *this = {};                    // first, so that the old and the new need not both fit
      data_.reset(static_cast<T*>(allocate_on_device(capacity * sizeof(T))));
      capacity_ = capacity;
    }
    count_ = count;
  }

  /// Null if it is empty.
  [[nodiscard]] T* data() const { return count_ > 0 ? data_.get() : nullptr; }
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

 private:
  /// An allocation costs as much as several steps of a small system, while a large one may fill the device.
  static std::size_t spare_for(std::size_t bytes) { return std::min<std::size_t>(bytes / 2, 256 << 20); }

  std::unique_ptr<T, Release<cudaFree>> data_;
  std::size_t count_ = 0, capacity_ = 0;
};

/// Whether the code that the current device runs was compiled to wait for earlier kernels. On a new GPU, that
/// of a build for an old one is not.
bool kernels_may_overlap();

struct Launch {
  unsigned blocks, threads;
  unsigned shared_bytes = 0;  ///< beside those that the kernel declares
};

using KernelArguments = std::initializer_list<std::span<const std::byte>>;

/// Lets a kernel have this much shared memory in all on the current device, where the default is 48 KB.
void allow_shared_memory(const void* kernel, std::size_t bytes);

class Stream {
 public:
  enum class Priority { normal, high };

  explicit Stream(Priority priority = Priority::normal);

  /// What is queued through the handle comes after every earlier launch().
  operator cudaStream_t() const;

  /// Queues a kernel that begins with wait_for_earlier_kernels().
  template <class... Parameters>
  void launch(void (*kernel)(Parameters...), Launch size,
              std::type_identity_t<Parameters>... arguments) const {
    queue(reinterpret_cast<const void*>(kernel), size, {std::as_bytes(std::span(&arguments, 1))...});
  }
  void launch(cudaKernel_t kernel, Launch size, const auto&... arguments) const {
    queue(kernel, size, {std::as_bytes(std::span(&arguments, 1))...});
  }

  void wait() const { check(cudaStreamSynchronize(*this), "cudaStreamSynchronize"); }

  /// Waits for the copy, since CUDA does not promise to have read `from` before then.
  template <class T> void upload(const DeviceArray<T>& to, const T* from) const {
    copy(to.data(), from, to.size() * sizeof(T), cudaMemcpyHostToDevice);
    wait();
  }

  /// Waits for the copy, and so for all that came before it.
  template <class T> void download(T* to, const DeviceArray<T>& from) const {
    copy(to, from.data(), from.size() * sizeof(T), cudaMemcpyDeviceToHost);
    wait();
  }

  template <class T> void fill_bytes(const DeviceArray<T>& array, int byte) const {
    if (array.size() > 0)
      check(cudaMemsetAsync(array.data(), byte, array.size() * sizeof(T), *this), "cudaMemsetAsync");
  }

  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const {
    if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, kind, *this), "cudaMemcpyAsync");
  }

 private:
  void queue(const void* kernel, Launch size, KernelArguments arguments) const;

  std::unique_ptr<CUstream_st, Release<cudaStreamDestroy>> stream_;
  bool overlaps_kernels_ = kernels_may_overlap();
};

/// Lets one stream's later work wait for another's earlier work, while the host goes on.
class Event {
 public:
  Event();
  void record(const Stream& stream) const { check(cudaEventRecord(event_.get(), stream), "cudaEventRecord"); }
  void hold_up(const Stream& stream) const {
    check(cudaStreamWaitEvent(stream, event_.get()), "cudaStreamWaitEvent");
  }

 private:
  std::unique_ptr<CUevent_st, Release<cudaEventDestroy>> event_;
};

/// Page-locked memory, which a GPU copies to and from with no stop on the way.
template <class T> using Pinned = std::unique_ptr<T, Release<cudaFreeHost>>;

template <class T> Pinned<T> allocate_pinned(std::size_t count = 1) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, count * sizeof(T)), "cudaMallocHost");
  return Pinned<T>(static_cast<T*>(memory));
}

/// Page-locked memory for uploads that must not wait for the stream, as one from ordinary memory may. It
/// waits only when it is full.
class Staging {
 public:
  void upload(std::byte* to, std::span<const std::byte> bytes, const Stream& stream);

 private:
  Pinned<std::byte> memory_;
  std::size_t capacity_ = 0, used_ = 0;
};

/// Linked device code, loaded.
class Module {
 public:
  explicit Module(std::span<const char> cubin);

  [[nodiscard]] cudaKernel_t kernel(const char* name) const;

  /// The value, on the current device, of a __device__ variable that is a pointer.
  [[nodiscard]] const void* read_pointer(const char* name) const;

  /// Overwrites the start of a variable on the current device, and waits for that.
  void write(const char* name, std::span<const std::byte> bytes, const Stream& stream) const;

 private:
  [[nodiscard]] void* address_of(const char* name, std::size_t least_size) const;

  std::unique_ptr<CUlib_st, Release<cudaLibraryUnload>> library_;
};

}  // namespace forcelink::cuda
