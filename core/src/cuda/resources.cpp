#include "cuda/resources.hpp"

#include <cuda.h>

#include <algorithm>

#include <fmt/format.h>
#include <boost/container/small_vector.hpp>
#include <forcelink/error.hpp>

#include "cuda/launch_batch.hpp"

namespace forcelink::cuda {
namespace {

thread_local int device_in_scope = -1;

/// Only the driver can tell. In case of doubt, it has.
bool has_context(int device) {
  static const auto get_state = [] {
    constexpr unsigned as_of_version = 12000;
    void* function = nullptr;
    cudaGetDriverEntryPointByVersion("cuDevicePrimaryCtxGetState", &function, as_of_version,
                                     cudaEnableDefault);
    return reinterpret_cast<decltype(&cuDevicePrimaryCtxGetState)>(function);
  }();
  unsigned flags = 0;
  int is_active = 0;
  return get_state == nullptr || get_state(device, &flags, &is_active) != CUDA_SUCCESS || is_active != 0;
}

}  // namespace

void check(cudaError_t result, const char* call) {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // so that a later check does not take it for its own
  throw Error(fmt::format("{} failed: {} ({})", call, cudaGetErrorString(result), cudaGetErrorName(result)));
}

DeviceScope::DeviceScope(int device) : device_(device), previous_(device), outer_(device_in_scope) {
  if (device == outer_) return;
  check(cudaGetDevice(&previous_), "cudaGetDevice");
  check(cudaSetDevice(device), "cudaSetDevice");
  device_in_scope = device;
}

// cudaSetDevice() makes a context. A run on any other GPU would take memory on device 0, where threads start.
DeviceScope::~DeviceScope() {
  device_in_scope = outer_;
  if (previous_ != device_ && has_context(previous_)) cudaSetDevice(previous_);
}

std::mutex capture_mutex;

void wait_for_device() {
  LaunchBatch::release();
  const std::scoped_lock lock(capture_mutex);
  check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

void* allocate_on_device(std::size_t bytes) {
  void* memory = nullptr;
  const cudaError_t result = bytes == 0 ? cudaSuccess : cudaMalloc(&memory, bytes);
  if (result == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    throw Error(fmt::format("the GPU is out of memory: {} MiB more are needed, and {} of its {} MiB are free",
                            bytes >> 20, free >> 20, total >> 20));
  }
  check(result, "cudaMalloc");
  return memory;
}

Stream::Stream(Priority priority) {
  int highest = 0;
  if (priority == Priority::high)
    check(cudaDeviceGetStreamPriorityRange(nullptr, &highest), "cudaDeviceGetStreamPriorityRange");
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, highest),
        "cudaStreamCreateWithPriority");
  stream_.reset(stream);
}

Event::Event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreateWithFlags");
  event_.reset(event);
}

void allow_shared_memory(const void* kernel, std::size_t bytes) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "cudaFuncGetAttributes");
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(bytes - attributes.sharedSizeBytes)),
        "cudaFuncSetAttribute");
}

Stream::operator cudaStream_t() const {
  LaunchBatch::release();
  return stream_.get();
}

void Stream::queue(const void* kernel, Launch size, KernelArguments arguments) const {
  if (size.blocks == 0 || LaunchBatch::hold(*this, kernel, size, arguments)) return;
  boost::container::small_vector<void*, 16> addresses;
  for (const std::span<const std::byte> bytes : arguments)
    addresses.push_back(const_cast<std::byte*>(bytes.data()));
  cudaLaunchAttribute overlap{.id = cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{{size.blocks}, {size.threads}, size.shared_bytes,
                                  *this,         &overlap,       overlaps_kernels_ ? 1U : 0U};
  check(cudaLaunchKernelExC(&config, kernel, addresses.data()), "cudaLaunchKernelExC");
}

void Staging::upload(std::byte* to, std::span<const std::byte> bytes, const Stream& stream) {
  if (used_ + bytes.size() > capacity_) {
    stream.wait();
    used_ = 0;
  }
  if (bytes.size() > capacity_) {
    const std::size_t capacity = std::max<std::size_t>(4 * bytes.size(), 4 << 20);
    memory_ = allocate_pinned<std::byte>(capacity);
    capacity_ = capacity;
  }
  std::byte* const copy = memory_.get() + used_;
  std::ranges::copy(bytes, copy);
  used_ += bytes.size();
  stream.copy(to, copy, bytes.size(), cudaMemcpyHostToDevice);
}

Module::Module(std::span<const char> cubin) {
  cudaLibrary_t library = nullptr;
  check(cudaLibraryLoadData(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
        "cudaLibraryLoadData");
  library_.reset(library);
}

cudaKernel_t Module::kernel(const char* name) const {
  cudaKernel_t kernel = nullptr;
  check(cudaLibraryGetKernel(&kernel, library_.get(), name), "cudaLibraryGetKernel");
  return kernel;
}

void* Module::address_of(const char* name, std::size_t least_size) const {
  void* address = nullptr;
  std::size_t size = 0;
  check(cudaLibraryGetGlobal(&address, &size, library_.get(), name), "cudaLibraryGetGlobal");
  if (size < least_size)
    throw Error(fmt::format("the device variable {} has {} bytes, not {}", name, size, least_size));
  return address;
}

const void* Module::read_pointer(const char* name) const {
  const void* pointer = nullptr;
  check(cudaMemcpy(&pointer, address_of(name, sizeof pointer), sizeof pointer, cudaMemcpyDeviceToHost),
        "cudaMemcpy");
  return pointer;
}

void Module::write(const char* name, std::span<const std::byte> bytes, const Stream& stream) const {
  stream.copy(address_of(name, bytes.size()), bytes.data(), bytes.size(), cudaMemcpyHostToDevice);
  stream.wait();
}

}  // namespace forcelink::cuda
