#include "cpu/fft.hpp"

#include <array>
#include <vector>

#include <kissfft.hh>

#include "cpu/thread_pool.hpp"

namespace forcelink::cpu {

/// Forward and backward. Threads can share one, since no size has a factor above 5.
template <class Real> struct Fft<Real>::Plans { std::array<kissfft<Real>, 2> x, y, z; };

template <class Real> Fft<Real>::Fft(const MeshShape& shape, int threads) : shape_(shape), threads_(threads) {
  const auto both = [](std::size_t size) {
    return std::array{kissfft<Real>(size, false), kissfft<Real>(size, true)};
  };
  plans_ = std::make_shared<const Plans>(Plans{both(shape.size.x), both(shape.size.y), both(shape.size.z)});
}

// Two real rows go through one transform, as its real and its imaginary part.
template <class Real> void Fft<Real>::forward(const Real* mesh, std::complex<Real>* modes) const {
  const std::size_t size = shape_.size.x, kept = shape_.modes_along_x();
  parallel_for(shape_.size.y * shape_.size.z / 2, threads_,
               [&](std::size_t first, std::size_t last, int /*thread*/) {
                 std::vector<std::complex<Real>> in(size), out(size);
                 for (std::size_t row = 2 * first; row < 2 * last; row += 2) {
                   for (std::size_t k = 0; k < size; ++k)
                     in[k] = {mesh[row * size + k], mesh[(row + 1) * size + k]};
                   plans_->x[0].transform(in.data(), out.data());
                   for (std::size_t k = 0; k < kept; ++k) {
                     const std::complex<Real> mirror = std::conj(out[k > 0 ? size - k : 0]);
                     modes[row * kept + k] = (out[k] + mirror) * Real(0.5);
                     modes[(row + 1) * kept + k] = (out[k] - mirror) * std::complex<Real>(0, -0.5);
                   }
                 }
               });
  transform_columns(modes, /*is_backward=*/false);
}

template <class Real> void Fft<Real>::backward(std::complex<Real>* modes, Real* mesh) const {
  transform_columns(modes, /*is_backward=*/true);
  const std::size_t size = shape_.size.x, kept = shape_.modes_along_x();
  parallel_for(shape_.size.y * shape_.size.z / 2, threads_,
               [&](std::size_t first, std::size_t last, int /*thread*/) {
                 std::vector<std::complex<Real>> in(size), out(size);
                 for (std::size_t row = 2 * first; row < 2 * last; row += 2) {
                   for (std::size_t k = 0; k < kept; ++k) {
                     const std::complex<Real> a = modes[row * kept + k], b = modes[(row + 1) * kept + k];
                     in[k > 0 ? size - k : 0] = {a.real() + b.imag(), b.real() - a.imag()};
                     in[k] = {a.real() - b.imag(), b.real() + a.imag()};
                   }
                   plans_->x[1].transform(in.data(), out.data());
                   for (std::size_t k = 0; k < size; ++k)
                     mesh[row * size + k] = out[k].real(), mesh[(row + 1) * size + k] = out[k].imag();
                 }
               });
}

template <class Real> void Fft<Real>::transform_columns(std::complex<Real>* modes, bool is_backward) const {
  const std::size_t kept = shape_.modes_along_x();
  const auto along = [&](const kissfft<Real>& plan, std::size_t size, std::size_t stride, std::size_t sheets,
                         std::size_t sheet_stride) {
    parallel_for(sheets, threads_, [&](std::size_t first, std::size_t last, int /*thread*/) {
      std::vector<std::complex<Real>> out(size);
      for (std::size_t column = first * kept; column < last * kept; ++column) {
        std::complex<Real>* const start = modes + column / kept * sheet_stride + column % kept;
        plan.transform(start, out.data(), 0, 1, stride);
        for (std::size_t k = 0; k < size; ++k) start[k * stride] = out[k];
      }
    });
  };
  const auto [x, y, z] = shape_.size;
  along(plans_->y[is_backward], y, kept, z, kept * y);
  along(plans_->z[is_backward], z, kept * y, y, kept);
}

template class Fft<float>;
template class Fft<double>;

}  // namespace forcelink::cpu
