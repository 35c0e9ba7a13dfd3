#include <forcelink/plugin.hpp>

// The energy is 1 + x + ... + x^DEGREE, with x = scale / r. DEGREE comes from the entry's "constants".
template <int Degree> struct Polynomial {
  forcelink::real scale = 1;

  template <class T> __device__ T energy(T r) const {
    const T x = scale / r;
    T sum = x + 1;
    for (int k = 1; k < Degree; ++k) sum = sum * x + 1;
    return sum;
  }
};

using Law = Polynomial<DEGREE>;

FORCELINK_PAIR_POTENTIAL(polynomial, Law, scale);
