#include "cuda/fft.hpp"

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "cuda/toolkit.hpp"

namespace forcelink::cuda {
namespace {

void check_cufft(cufftResult result, const char* call) {
  if (result != CUFFT_SUCCESS)
    throw Error(fmt::format("{} failed with code {}{}", call, int(result),
                            result == CUFFT_ALLOC_FAILED ? ": the GPU is out of memory"
                                                         : ", which cufft.h names under cufftResult"));
}

}  // namespace

Fft::Fft(unsigned x, unsigned y, unsigned z, Direction direction, bool in_double, const Stream& stream)
    : direction_(direction), in_double_(in_double) {
  const cufftType type = direction == Direction::forward ? (in_double ? CUFFT_D2Z : CUFFT_R2C)
                                                         : (in_double ? CUFFT_Z2D : CUFFT_C2R);
  check_cufft(cufft().cufftPlan3d(&plan_, int(z), int(y), int(x), type), "cufftPlan3d");
  const cufftResult result = cufft().cufftSetStream(plan_, stream);
  if (result != CUFFT_SUCCESS) cufft().cufftDestroy(plan_);
  check_cufft(result, "cufftSetStream");
}

Fft::~Fft() { cufft().cufftDestroy(plan_); }

void Fft::queue(void* from, void* to) const {
  const auto call = [&]<class From, class To>(cufftResult (&function)(cufftHandle, From*, To*)) {
    check_cufft(function(plan_, static_cast<From*>(from), static_cast<To*>(to)), "cuFFT's transform");
  };
  if (direction_ == Direction::forward)
    return in_double_ ? call(cufft().cufftExecD2Z) : call(cufft().cufftExecR2C);
  in_double_ ? call(cufft().cufftExecZ2D) : call(cufft().cufftExecC2R);
}

}  // namespace forcelink::cuda
