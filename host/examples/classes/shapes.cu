// Two subclasses of one base. Each object is constructed on the device that runs it.
#include <forcelink/plugin.hpp>

using forcelink::real;

/// A repulsion that fades out at r = 1, with a shape that a subclass supplies.
class Fading : public forcelink::PairModel {
 public:
  __device__ real force(real r) const override { return (1 - r) * shape(r); }

 private:
  __device__ virtual real shape(real r) const = 0;
};

class Flat : public Fading {
 public:
  struct Parameters {
    real height = 25;
  };
  __device__ explicit Flat(const Parameters& given) : height_(given.height) {}

  __device__ real energy(real r) const override { return height_ * (1 - r) * (1 - r) / 2; }

 private:
  __device__ real shape(real /*r*/) const override { return height_; }

  real height_;
};

class Polynomial : public Fading {
 public:
  struct Parameters {
    forcelink::Array coefficients;  // of the highest power first
  };
  __device__ explicit Polynomial(const Parameters& given) : coefficients_(given.coefficients) {}

 private:
  __device__ real shape(real r) const override {
    real sum = 0;
    for (const real coefficient : coefficients_) sum = sum * r + coefficient;
    return sum;
  }

  forcelink::Array coefficients_;
};

FORCELINK_PAIR_CLASS(flat, Flat, height);
FORCELINK_PAIR_CLASS(polynomial, Polynomial, coefficients);
