#pragma once

#include <complex>
#include <memory>

#include "physics/mesh.hpp"

namespace forcelink::cpu {

/// The Fourier transform of a real mesh, and its inverse times the number of points. Sizes must be even. No
/// result depends on the number of threads.
template <class Real> class Fft {
 public:
  Fft(const MeshShape& shape, int threads);

  void forward(const Real* mesh, std::complex<Real>* modes) const;
  /// It overwrites the modes.
  void backward(std::complex<Real>* modes, Real* mesh) const;

 private:
  struct Plans;

  void transform_columns(std::complex<Real>* modes, bool is_backward) const;

  MeshShape shape_;
  int threads_;
  std::shared_ptr<const Plans> plans_;
};

}  // namespace forcelink::cpu
