// A class that owns memory and knows where it lives, and a law with array and table parameters.
#include <forcelink/plugin.hpp>

using forcelink::real;

/// How many objects are alive on this device.
__device__ int alive = 0;

class Owner : public forcelink::PairModel {
 public:
  struct Parameters {
    forcelink::Array values;
  };

  __device__ explicit Owner(const Parameters& given) : self_(this), sum_(new real(0)) {
    for (const real value : given.values) *sum_ += value;
    ++alive;
  }
  __device__ ~Owner() override {
    delete sum_;
    --alive;
  }

  /// An object that had been copied would give 0.
  __device__ real force(real /*r*/) const override { return self_ == this ? *sum_ : 0; }
  __device__ real energy(real /*r*/) const override { return real(alive); }

 private:
  const Owner* self_;
  real* sum_;
};

struct Mixture {
  forcelink::Table shape;
  forcelink::Array weights;
  real offsets[2] = {0, 0.5};
  forcelink::Array squares;

  void prepare(forcelink::Setup& setup) {
    real* filled = setup.allocate(squares, weights.size());
    for (int k = 0; k < weights.size(); ++k) filled[k] = weights[k] * weights[k];
  }

  template <class T> __device__ T energy(T r) const { return squares[1] * shape.energy(r) + offsets[1] * r; }
};

struct KeepsAPointer {
  forcelink::Array weights;
  const real* first = nullptr;

  void prepare() { first = weights.begin(); }
  __device__ real force(real /*r*/) const { return *first; }
};

struct NeverFilled {
  real energy = 1;  // a parameter may have this name
  forcelink::Table table;

  __device__ real force(real r) const { return energy * table.force(r); }
};

FORCELINK_PAIR_POTENTIAL(keeps_a_pointer, KeepsAPointer, weights);
FORCELINK_PAIR_POTENTIAL(never_filled, NeverFilled, energy);
FORCELINK_PAIR_CLASS(owner, Owner, values);
FORCELINK_PAIR_POTENTIAL(mixture, Mixture, shape, weights, offsets);
