// What a law's `prepare(forcelink::Setup&)` is given. That runs on the host, once the parameters are set.
#pragma once

#include <forcelink/sdk/arrays.hpp>
#include <forcelink/sdk/readers.hpp>

namespace forcelink {
inline namespace FORCELINK_SDK {

/// What the weight() of a long-range law returns. A particle's weight is `factor` times this attribute, which
/// may be "charge" or "mass"; or with no attribute, `factor` alone.
struct Weight {
  const char* attribute = nullptr;
  double factor = 1;
};

class Setup {
 public:
  FORCELINK_FUNCTION explicit Setup(const forcelink_setup& engine)
      : cutoff(engine.cutoff),
        dt(engine.dt),
        boltzmann(engine.boltzmann),
        inertia(engine.inertia),
        type_count(int(engine.type_count)),
        dimensions(engine.dimensions),
        engine_(engine) {}
  Setup(const Setup&) = delete;

  const double cutoff;     ///< 0 unless the interaction gives one for all its pairs
  const double dt;         ///< 0 if there is no integrator
  const double boltzmann;  ///< energy per temperature, in the run's units
  const double inertia;    ///< energy per (mass times velocity squared): 1 in `lj` and `si` units
  const int type_count;    ///< the types of the particles that the law will meet are below this
  const int dimensions;    ///< of the box

  /// Refuses the parameters, and leaves `prepare`, unless `condition` holds. `otherwise` is a string literal.
  static FORCELINK_FUNCTION void require(bool condition, const char* otherwise) {
    sdk::require(condition, otherwise);
  }

  /// Refuses the parameters, and leaves `prepare`. The parts of the message are texts and numbers.
  template <class... Parts> FORCELINK_FUNCTION void refuse(const Parts&... parts) const {
    sdk::refuse(engine_, parts...);
  }

  /// Prints a warning before the first step. Its parts, texts and numbers, follow the force's name.
  template <class... Parts> FORCELINK_FUNCTION void warn(const Parts&... parts) const {
    newer_engine().warn(&engine_, Message(parts...).text());
  }

  /// Prints a warning if an attribute that the law writes leaves the range during a run.
  template <class... Parts>
  FORCELINK_FUNCTION void expect_range(const char* attribute, double low, double high,
                                       const Parts&... parts) const {
    newer_engine().expect_range(&engine_, attribute, low, high, Message(parts...).text());
  }

  /// "lj", "real", "metal" or "si". It is empty if the config leaves the units out, and they are then lj.
  [[nodiscard]] FORCELINK_FUNCTION Text units() const { return newer_engine().units; }

  /// Lets the config leave the cutoff out. With INFINITY, every pair interacts.
  FORCELINK_FUNCTION void set_cutoff(double distance) { engine_.set_cutoff(&engine_, distance, nullptr); }

  /// Likewise: each pair's cutoff is `times` the mean of its two values of an attribute.
  FORCELINK_FUNCTION void set_cutoff(const char* attribute, double times = 1) {
    engine_.set_cutoff(&engine_, times, attribute);
  }

  /// Says that the energy and the force are 0 for a pair of which either particle has 0 for this attribute,
  /// or for "charge". Neighbour lists may then leave such pairs out.
  FORCELINK_FUNCTION void zero_without(const char* attribute) {
    if (engine_has(&engine_.declare_zero)) engine_.declare_zero(&engine_, attribute);
  }

  /// Likewise for every pair, with these values of the parameters.
  FORCELINK_FUNCTION void zero_everywhere() { zero_without(nullptr); }

  /// 1 / (4 pi epsilon_0) in the run's units, by CODATA 2018; or 1 in `lj` units.
  [[nodiscard]] FORCELINK_FUNCTION double coulomb_constant() const {
    constexpr double in_si = 8.9875517923e9, charge = 1.602176634e-19, in_metal = in_si * charge * 1e10;
    constexpr double kcal_per_mole = charge * 6.02214076e23 / 4184;  // in an eV
    const char first = *units().value;
    return first == 's' ? in_si : first == 'm' ? in_metal : first == 'r' ? in_metal * kcal_per_mole : 1;
  }

  /// The type of that name, or -1 if there is none below `type_count`.
  [[nodiscard]] FORCELINK_FUNCTION int find_type(Text name) const {
    return engine_.find_type(&engine_, name.value);
  }

  /// Any type of the system, counted from 0, whether the law will meet it or not. Null past the last.
  [[nodiscard]] FORCELINK_FUNCTION const forcelink_type* describe_type(int type) const {
    return newer_engine().describe_type(&engine_, uint32_t(type));
  }

  [[nodiscard]] FORCELINK_FUNCTION NumberReader open(Text file) const { return {engine_, file.value}; }

  [[nodiscard]] FORCELINK_FUNCTION Words read_words(Text file) const { return {newer_engine(), file.value}; }

  /// Gives `member`, which is in the law, `size` zeros to overwrite.
  template <class T> FORCELINK_FUNCTION T* allocate(Buffer<T>& member, int size) {
    static_assert(alignof(T) <= 16, "the elements of a Buffer can be aligned to 16 bytes at most");
    require(size >= 0, "an array cannot have a negative size");
    void* memory = engine_.allocate(&engine_, &member.data_, sizeof(T) * uint64_t(size));
    require(memory != nullptr, nullptr);
    member.size_ = size;
    return static_cast<T*>(memory);
  }

  /// Fills `member` from a LAMMPS table file or a CSV. `keyword` picks one of a LAMMPS file's tables. If a
  /// CSV has no forces, they are derived.
  FORCELINK_FUNCTION void read(Table& member, Text file, Text keyword = "") {
    const auto reader =
        engine_has(&engine_.read_energy_table) ? engine_.read_energy_table : engine_.read_table;
    const forcelink_table_rows* rows = reader(&engine_, file.value, keyword.value);
    require(rows != nullptr, nullptr);
    fit(member, int(rows->count), rows->r, rows->energy, rows->force);
  }

  /// Fills `member` from arrays. If `force` is empty, it is derived from the energy.
  FORCELINK_FUNCTION void fill(Table& member, Numbers r, Numbers energy, Numbers force = {}) {
    constexpr int max_rows = 1000000;
    if (r.size() < 2 || r.size() > max_rows)
      refuse("r needs from 2 to ", max_rows, " numbers, and has ", r.size());
    if (energy.size() != r.size())
      refuse("energy needs a number for each of the ", r.size(), " in r, and has ", energy.size());
    if (force.size() != r.size() && force.size() != 0) {
      refuse("force needs a number for each of the ", r.size(), " in r, and has ", force.size(),
             "; if it is left out, it is derived");
    }
    if (r[0] < 0) refuse("r cannot be negative, and r[0] is ", r[0]);
    for (int k = 1; k < r.size(); ++k) {
      if (r[k] <= r[k - 1]) refuse("r must increase, and r[", k, "] = ", r[k], " follows ", r[k - 1]);
    }
    fit(member, r.size(), r.begin(), energy.begin(), force.begin());
  }

 private:
  /// `force` may be null.
  FORCELINK_FUNCTION void fit(Table& member, int count, const double* r, const double* energy,
                              const double* force) {
    member.first_ = real(r[0]);
    member.last_ = real(r[count - 1]);
    const double spacing = (r[count - 1] - r[0]) / (count - 1);
    const double rounding = r[count - 1] * (sizeof(real) == 4 ? 0x1p-23 : 0x1p-51);
    bool is_even = true;
    for (int k = 1; k < count; ++k) {
      require(real(r[k]) > real(r[k - 1]), "the table's distances are too close for single precision");
      is_even = is_even && ::fabs(r[0] + k * spacing - r[k]) <= rounding;
    }
    Table::Cubic* energies = allocate(member.energies_, count - 1);
    Table::Cubic* forces = allocate(member.forces_, count - 1);
    fit_cubics(energies, r, energy, count, force == nullptr ? forces : nullptr);
    if (force != nullptr) fit_cubics(forces, r, force, count, nullptr);
    member.buckets_per_length_ = real(1 / spacing);
    member.is_even_ = is_even;
    if (is_even) return;

    real* knots = allocate(member.knots_, count);
    for (int k = 0; k < count; ++k) knots[k] = real(r[k]);
    // One bucket to spare at the end, and half a bucket at the start of each, allow for rounding.
    const int buckets = 2 * count;
    const double width = (double(knots[count - 1]) - knots[0]) / buckets;
    int* intervals = allocate(member.intervals_, buckets + 2);
    member.buckets_per_length_ = real(1 / width);
    for (int bucket = 0, k = 0; bucket < buckets + 2; intervals[bucket++] = k) {
      while (k + 2 < count && knots[k + 1] <= knots[0] + (bucket - 0.5) * width) ++k;
    }
  }

  /// Whether the engine's struct is long enough to hold this member of it.
  template <class Member> [[nodiscard]] FORCELINK_FUNCTION bool engine_has(const Member* member) const {
    return engine_.size >=
           reinterpret_cast<const char*>(member + 1) - reinterpret_cast<const char*>(&engine_);
  }

  /// For the members that forcelink 0.1.0 does not have.
  [[nodiscard]] FORCELINK_FUNCTION const forcelink_setup& newer_engine() const {
    require(engine_has(&engine_.expect_range), "this plugin needs a newer forcelink than 0.1.0");
    return engine_;
  }

  /// At x[k], of the polynomial through the five nearest rows. Being local, it does not carry a steep core's
  /// ringing along the table, as a spline would.
  static FORCELINK_FUNCTION double slope(const double* x, const double* y, int count, int k) {
    const int first = forcelink_scope::max(0, forcelink_scope::min(k - 2, count - 5));
    const int end = forcelink_scope::min(first + 5, count);
    double sum = 0;
    for (int j = first; j < end; ++j) {
      double term = j == k ? 0 : (y[j] - y[k]) / (x[j] - x[k]);
      for (int m = first; m < end; ++m) term *= m == j || m == k ? 1 : (x[k] - x[m]) / (x[j] - x[m]);
      sum += term;
    }
    return sum;
  }

  /// Hermite's cubic over each interval. Any `descents` get minus the slope of each, so that such a force
  /// conserves the interpolated energy exactly.
  static FORCELINK_FUNCTION void fit_cubics(Table::Cubic* cubics, const double* x, const double* y, int count,
                                            Table::Cubic* descents) {
    double knot_slope = slope(x, y, count, 0);
    for (int k = 0; k + 1 < count; ++k) {
      const double width = x[k + 1] - x[k], rise = y[k + 1] - y[k];
      const double start = knot_slope * width;
      knot_slope = slope(x, y, count, k + 1);
      const double end = knot_slope * width;
      const double square = 3 * rise - 2 * start - end, cube = start + end - 2 * rise;
      cubics[k] = {real(y[k]), real(start), real(square), real(cube)};
      if (descents != nullptr)
        descents[k] = {real(-start / width), real(-2 * square / width), real(-3 * cube / width), 0};
    }
  }

  const forcelink_setup& engine_;
};

}  // namespace FORCELINK_SDK
}  // namespace forcelink
