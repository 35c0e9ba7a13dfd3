// How one thread meets the other particles, and what it gives a potential of each.
//
// NVRTC compiles this for each simulation, with the Program that kernel_source.cpp writes. All that a Program
// says is known at compile time, so a run pays only for what its forces use.
#pragma once

#include "cuda/kernels/sharing.cuh"
#include "cuda/kernels/terms.cuh"
#include "cuda/kernels/tile.cuh"

namespace forcelink::cuda {

/// How many rows of a list are on their way to the second-level cache, beyond the one that is being loaded.
inline constexpr int rows_ahead = 3;

/// A particle, and where its list is.
template <class Program> struct Seat {
  uint32_t i, number;
  RowSpan rows;
  uint32_t quad_count;  ///< where there are no bricks
  PackedPosition<typename Program::Real> packed;
  const Tile<Program>* tile;
  bool is_in_tile;
};

template <class Program> class Encounters {
 public:
  using Real = typename Program::Real;

  const PackedPosition<Real> packed;

 protected:
  __device__ __forceinline__ Encounters(const Arguments<Real>& args, const Metric<Real>& metric,
                                        const Seat<Program>& seat)
      : packed(seat.packed), args_(args), metric_(metric), i_(seat.i), seat_(seat) {}

  /// Reads this particle's inputs to a pair force. The compiler would read them again for each pair, since
  /// it may not take a load out of a branch.
  template <class Term, class Stage> __device__ __forceinline__ void keep_own_inputs() {
    OwnInputs& own = own_[Term::slot];
    own.member = pair_member(Term::needs, args_.particles, i_);
    if constexpr (Program::charges_in_tiles) {
      if (seat_.is_in_tile)
        own.member.charge = __uint_as_float(
            Tile<Program>::label_of(__float_as_uint(own.member.charge), packed.particle_class));
    }
    if constexpr (Term::is_masked)
      own.partners = table_entry<Term, uint32_t>(args_, Term::partners, uint32_t(packed.particle_class));
    if constexpr (Term::is_long_range)
      own.weight = weight_of<Term>(i_, uint32_t(packed.particle_class), own.member);
    if constexpr (Term::reach == Reach::scaled)
      own.scale = read(Stage::scale(), args_.particles, i_, args_.now);
    Stage::for_each_input([&](int slot, const Wire& wire) {
      if (wire.role == FORCELINK_OF_I) own.listed[slot] = read(wire, args_.particles, i_, args_.now);
    });
  }

  struct Pair {
    uint32_t j, cell;
    Triple<Real> separation;
    Real r_squared;
    bool is_itself;
    Real mass;                      ///< of j; only for_each_other() sets it
    PairMember<Real> other;         ///< only for_each_neighbor() sets it
    uint32_t label;                 ///< likewise; its last bits are the class of j
    Triple<int32_t> shift;          ///< from the nearest image
    const WallContact<Real>* wall;  ///< for a wall alone
  };

  /// Calls each(pair) for every entry of this thread's share of the list, and four(pairs) for each quad of
  /// them. Some are past the cutoff, and some are the particle itself.
  template <class Each, class Four>
  __device__ __forceinline__ void for_each_neighbor(Each each, Four four) const {
    if constexpr (Program::has_bricks) {
      if (seat_.is_in_tile) return walk_tile(each, four);
    }
    if constexpr (Program::has_images) {
      walk_images(each, four);
    } else {
      walk_indices(first_own_row(), own_quads(), each, four);
    }
  }

  /// Calls each(pair) for every other particle, and after_tile() now and then. All threads of the block must
  /// call this together: they share each tile of particles.
  template <class Each, class After>
  __device__ __forceinline__ void for_each_other(Each each, After after_tile) const {
    __shared__ Body tile[block_size];
    const Body own = body(i_);
    const auto meet = [&](uint32_t first, int k) {
      const Body other = tile[k];
      Triple<Real> separation = own.high - other.high;
      if constexpr (sizeof(Real) == 4) separation += own.low - other.low;
      each(Pair{first + k, cell_with(other.particle_class), separation, dot(separation, separation), false,
                other.mass});
    };
    const uint32_t count = args_.particle_count;
    for (uint32_t first = 0; first < count; first += block_size) {
      __syncthreads();
      tile[threadIdx.x] = body(min(first + threadIdx.x, count - 1));
      __syncthreads();
      if (first != blockIdx.x * block_size && first + block_size <= count) {
        // Copies of the bytecode interpreter would take most of a minute to link.
#pragma unroll(Program::fused ? 16 : 1)
        for (int k = 0; k < block_size; ++k) meet(first, k);
      } else {
#pragma unroll 1
        for (int k = 0; k < block_size && first + k < count; ++k) {
          if (first + k != i_) meet(first, k);
        }
      }
      after_tile();
    }
  }

  /// Calls each(pair, level) for this thread's share of the weighted pairs.
  template <class Each> __device__ __forceinline__ void for_each_weighted(Each each) const {
    const GroupView& view = args_.list.groups[int(GroupKind::weighted_pair)];
    const GroupSpan span = view.spans[i_];
    const Frame<Real>& frame = args_.particles.frame;
#pragma unroll 1
    for (uint32_t k = Program::Threads::share(); k < span.count; k += Program::Threads::shares) {
      const uint2 entry = reinterpret_cast<const uint2*>(view.words)[span.first + k];
      const PackedPosition<Real> other = frame.packed_positions[entry.x];
      const Triple<Real> separation = metric_.template separation<Program::tilted>(
          frame.position(i_, packed), frame.position(entry.x, other));
      each(Pair{entry.x, cell_with(uint32_t(other.particle_class)), separation, dot(separation, separation),
                false, 0, gather(entry.x), uint32_t(other.particle_class)},
           GroupWord{entry.y}.type());
    }
  }

  /// The product of a pair's two, for a long-range term.
  template <class Term> __device__ __forceinline__ Real weights_of(const Pair& pair) const {
    return own_[Term::slot].weight * weight_of<Term>(pair.j, class_in(pair), pair.other);
  }

  template <class Term> __device__ __forceinline__ bool acts_in(uint32_t cell) const {
    return Term::uniform || table_entry<Term, int32_t>(args_, Term::interactions, cell) >= 0;
  }

  /// The cell of its update, or a negative number.
  template <class Term> __device__ __forceinline__ int32_t own_cell() const {
    return Term::uniform
               ? 0
               : table_entry<Term, int32_t>(args_, Term::own_cells, uint32_t(packed.particle_class));
  }

  template <class Term, class Stage>
  __device__ __forceinline__ Real cutoff_squared(uint32_t cell, uint32_t j) const {
    const Real entry = Term::one_cutoff || Term::is_masked
                           ? args_.terms[Term::slot].longest_cutoff_squared
                           : table_entry<Term, Real>(args_, Term::cutoffs_squared, cell);
    if constexpr (Term::reach != Reach::scaled) return entry;
    if constexpr (Term::scope == Scope::pair)
      return scaled_cutoff_squared(entry, own_[Term::slot].scale,
                                   read(Stage::scale(), args_.particles, j, args_.now));
    return scaled_cutoff_squared(entry, Stage::scale(), args_.particles, i_, j, Term::scope == Scope::wall,
                                 args_.now);
  }

  template <class Term> __device__ __forceinline__ bool is_partner(const Pair& pair) const {
    return !Term::is_masked || (__funnelshift_l(0, 1, pair.label) & own_[Term::slot].partners) != 0;
  }

  template <class Term, class Stage> __device__ __forceinline__ bool acts(const Pair& pair) const {
    if constexpr (Term::reach == Reach::unlimited) return acts_in<Term>(pair.cell);
    const bool is_near = pair.r_squared < cutoff_squared<Term, Stage>(pair.cell, pair.j) && !pair.is_itself;
    if constexpr (Term::is_masked) return is_near & is_partner<Term>(pair);
    return is_near;
  }

  template <class Term> __device__ __forceinline__ uint64_t noise_key(uint32_t cell) const {
    if constexpr (Term::uniform) return args_.terms[Term::slot].noise_key;
    return table_entry<Term, uint64_t>(args_, Term::noise_keys, cell);
  }

  template <class Term>
  __device__ __forceinline__ void set_numbered_inputs(Real* inputs, Needs needs, const Pair& pair) const {
    constexpr bool is_kept = Term::scope == Scope::pair && !Term::interpreted;
    constexpr bool is_gathered = is_kept && Term::reach != Reach::unlimited;
    set_pair_inputs(
        inputs, needs, is_kept ? own_[Term::slot].member : pair_member(needs, args_.particles, i_),
        is_gathered ? pair.other : pair_member<Term::scope == Scope::wall>(needs, args_.particles, pair.j),
        pair.separation, needs & need_noise ? noise_key<Term>(pair.cell) : 0, args_.now,
        Program::has_images ? pair.shift : Triple<int32_t>{});
    if constexpr (is_carried<Term>) carried<Term>(pair).add_to_numbered(inputs, needs);
  }

  template <class Term, class Stage>
  __device__ __forceinline__ void set_inputs(Real* inputs, const Pair& pair,
                                             const ContactCell<Real>* history = nullptr) const {
    set_numbered_inputs<Term>(inputs, Term::interpreted ? args_.terms[Term::slot].needs : Term::needs, pair);
    const Party<Real> party{i_, pair.j, Term::scope == Scope::wall, 0, history};
    Stage::for_each_input([&](int slot, const Wire& wire) {
      const bool is_in_tile =
          Term::reach == Reach::unlimited && wire.role == FORCELINK_OF_J && wire.store == Store::mass;
      const bool is_kept = Term::scope == Scope::pair && wire.role == FORCELINK_OF_I;
      inputs[FORCELINK_PAIR_INPUTS + slot] = is_kept ? own_[Term::slot].listed[slot]
                                             : is_in_tile
                                                 ? pair.mass
                                                 : listed_input(wire, party, args_.particles, args_.now);
      if (is_carried<Term> && (wire.store == Store::velocity || wire.store == Store::spin))
        inputs[FORCELINK_PAIR_INPUTS + slot] +=
            carried<Term>(pair).for_listed(wire, Program::variant().columns);
    });
  }

  /// Calls use(energy, numbered outputs, listed), where listed(slot) is an output, for a field or an update.
  template <class Term, class Stage, class Use>
  __device__ __forceinline__ void evaluate_alone(uint32_t cell, Use use) const {
    const auto run = [&]<class Number>(Number* inputs, int numbered_inputs) {
      Stage::for_each_input([&](int slot, const Wire& wire) {
        const Party<Real> party{i_, i_, false, wire.role == FORCELINK_NORMAL ? noise_key<Term>(cell) : 0,
                                nullptr};
        if constexpr (Term::scope == Scope::field) {
          inputs[numbered_inputs + slot] =
              listed_field_input(wire, party, args_.particles, metric_.place, args_.now);
        } else {
          inputs[numbered_inputs + slot] = listed_input(wire, party, args_.particles, args_.now);
        }
      });
    };
    if constexpr (Term::scope == Scope::field) {
      double inputs[FORCELINK_FIELD_INPUTS + Stage::inputs],
          outputs[FORCELINK_FIELD_OUTPUTS + Stage::outputs];
      set_field_inputs(inputs, Term::needs, args_.particles, i_, metric_.place, args_.now);
      run(inputs, FORCELINK_FIELD_INPUTS);
      with_potential<Term>(args_, cell, [&](const void* potential) {
        Term::function(args_)(potential, inputs, outputs, Stage::stage);
      });
      use(outputs[FORCELINK_FIELD_ENERGY], outputs,
          [&](int slot) { return outputs[FORCELINK_FIELD_OUTPUTS + slot]; });
    } else {
      Real inputs[FORCELINK_PAIR_INPUTS + Stage::inputs], outputs[FORCELINK_PAIR_OUTPUTS + Stage::outputs];
      inputs[FORCELINK_PAIR_TIME] = Real(args_.now.time);
      run(inputs, FORCELINK_PAIR_INPUTS);
      const Real energy = evaluate<Term, Stage, true>(args_, cell, Real(0), inputs, outputs).energy;
      use(energy, outputs, [&](int slot) { return outputs[FORCELINK_PAIR_OUTPUTS + slot]; });
    }
  }

  const Arguments<Real>& args_;
  const Metric<Real>& metric_;
  const uint32_t i_;

 private:
  /// What no force reads takes no register.
  struct OwnInputs {
    PairMember<Real> member;
    Real scale, weight, listed[max_listed_inputs];
    uint32_t partners;  ///< a bit for each class that the term acts with
  };

  const Seat<Program> seat_;
  OwnInputs own_[Program::term_count + 1];

  template <class Term>
  static constexpr bool is_carried = Term::scope == Scope::wall ? Term::has_general_walls
                                                                : Program::variant().is_sheared;

  template <class Term> __device__ __forceinline__ Carried<Real> carried(const Pair& pair) const {
    if constexpr (Term::scope == Scope::wall) return {{}, pair.wall->velocity, pair.wall->spin};
    return Carried<Real>::by_flow(pair.separation, args_.now);
  }

  __device__ __forceinline__ uint32_t class_in(const Pair& pair) const { return pair.cell - cell_with(0); }

  /// One factor for all particles is in the term's SmoothPart instead.
  template <class Term>
  __device__ __forceinline__ Real weight_of(uint32_t j, uint32_t its_class,
                                            const PairMember<Real>& member) const {
    const Real factor =
        Term::has_weight_factors
            ? __ldg(reinterpret_cast<const Real*>(args_.tables + Term::weight_factors) + its_class)
            : 1;
    if constexpr (!Term::has_weight_attribute) return factor;
    const bool is_at_hand = Term::weight().store == Store::charge && (Term::needs & need_charge) != 0;
    return factor * (is_at_hand ? member.charge : read(Term::weight(), args_.particles, j, args_.now));
  }

  /// From one quad of this thread's share of the list to its next.
  static constexpr uint32_t row_stride = Program::Threads::shares * warp_size;

  __device__ __forceinline__ const NeighborQuad* first_own_row() const {
    return first_row() + Program::Threads::share() * warp_size;
  }

  __device__ __forceinline__ uint32_t own_quads() const {
    constexpr uint32_t shares = Program::Threads::shares;
    const uint32_t count = Program::has_bricks ? args_.list.quad_counts[seat_.number] : seat_.quad_count;
    return (count + shares - 1 - Program::Threads::share()) / shares;
  }

  /// Ahead of the test of the cutoff, so that the loads for several pairs are under way at once.
  __device__ __forceinline__ PairMember<Real> gather(uint32_t j) const {
    return pair_member(Program::pair_needs, args_.particles, j, [](const auto* at) { return load_here(at); });
  }

  template <class Slot> __device__ __forceinline__ PairMember<Real> member_in(const Slot& slot) const {
    if constexpr (!Program::charges_in_tiles) return gather(slot.index());
    PairMember<Real> member{};
    member.charge = slot.charge();
    return member;
  }

  __device__ __forceinline__ Pair pair_with(uint32_t j, const PackedPosition<Real>& other,
                                            const PairMember<Real>& member) const {
    const Triple<Real> separation = separation_from(j, other);
    return {j,          cell_with(uint32_t(other.particle_class)),
            separation, dot(separation, separation),
            j == i_,    0,
            member,     uint32_t(other.particle_class)};
  }

  template <class Each, class Four>
  __device__ __forceinline__ void walk_indices(const NeighborQuad* row, uint32_t quads_left, Each each,
                                               Four four) const {
    if (quads_left == 0) return;
    NeighborQuad next = stream_in(row);
    do {
      const NeighborQuad quad = next;
      if (--quads_left > 0) next = stream_in(row += row_stride);
      PackedPosition<Real> others[quad_size];
      PairMember<Real> members[quad_size];
      Pair pairs[quad_size];
#pragma unroll
      for (int k = 0; k < quad_size; ++k) others[k] = packed_position_of(quad.indices[k]);
#pragma unroll
      for (int k = 0; k < quad_size; ++k) members[k] = gather(quad.indices[k]);
#pragma unroll
      for (int k = 0; k < quad_size; ++k) pairs[k] = pair_with(quad.indices[k], others[k], members[k]);
      if constexpr ((Program::pair_needs & (need_velocity | need_charge | need_noise)) != 0)
        keep_loads_here(__activemask());
#pragma unroll
      for (int k = 0; k < quad_size; ++k) each(pairs[k]);
      four(pairs);
    } while (quads_left > 0);
  }

  /// See physics/images.hpp. The first share also takes the partners that the list leaves out.
  template <class Each, class Four> __device__ __forceinline__ void walk_images(Each each, Four four) const {
    const Frame<Real>& frame = args_.particles.frame;
    const GroupView& exclusions = args_.list.groups[int(GroupKind::excluded_pair)];
    const GroupSpan excluded = exclusions.words != nullptr ? exclusions.spans[i_] : GroupSpan{};
    const int unlisted = Program::Threads::share() == 0 ? excluded.count + 1 : 0,
              listed = own_quads() * quad_size;
    const Fraction own = frame.position(i_, packed);
#pragma unroll 1
    for (int k = -unlisted; k < listed; ++k) {
      const uint32_t j = k >= 0    ? first_own_row()[k / quad_size * row_stride].indices[k % quad_size]
                         : k == -1 ? i_
                                   : exclusions.words[excluded.first + unlisted + k];
      if (j == (k >= 0 ? i_ : absent)) continue;
      const PackedPosition<Real> other = packed_position_of(j);
      Pair pair{j,         cell_with(uint32_t(other.particle_class)),
                {},        0,
                false,     0,
                gather(j), uint32_t(other.particle_class)};
      for_each_image(metric_, own, frame.position(j, other), k < 0,
                     [&](const Triple<Real>& separation, const Triple<int32_t>& shift) {
                       pair.separation = separation, pair.r_squared = dot(separation, separation),
                       pair.shift = shift;
                       each(pair);
                       Pair pairs[quad_size] = {pair, pair, pair, pair};
                       pairs[1].is_itself = pairs[2].is_itself = pairs[3].is_itself = true;
                       four(pairs);
                     });
    }
  }

  template <class Each, class Four> __device__ __forceinline__ void walk_tile(Each each, Four four) const {
    const NeighborQuad* row = first_row();
    int rows_left = int(seat_.rows.count);
    if (rows_left == 0) return;
    NeighborQuad next = stream_past(row);
    const Triple<float> position = seat_.tile->in_space(packed);
#pragma unroll 1
    do {
      uint32_t places[octet_size];
#pragma unroll
      for (int k = 0; k < octet_size; ++k) places[k] = Tile<Program>::place_of(next.indices[k / 2], k % 2);
      if (rows_left > 1) next = stream_past(row + warp_size);
      if (rows_left > 1 + rows_ahead) prefetch(row + (1 + rows_ahead) * warp_size);
      asm volatile("add.u64 %0, %0, %1;" : "+l"(row) : "n"(warp_size * sizeof(NeighborQuad)));
      // Copies of the bytecode interpreter would take most of a minute to link.
#pragma unroll(Program::fused ? 2 : 1)
      for (int part = 0; part < 2; ++part) {
        typename Tile<Program>::Slot others[quad_size];
        Pair pairs[quad_size];
#pragma unroll
        for (int k = 0; k < quad_size; ++k)
          others[k] =
              Tile<Program>::slot_at(seat_.tile->address() + (part == 0 ? places[k] : places[quad_size + k]));
#pragma unroll
        for (int k = 0; k < quad_size; ++k) {
          const Triple<Real> separation = seat_.tile->separation(position, others[k]);
          pairs[k] = {others[k].index(),
                      cell_with(others[k].particle_class()),
                      separation,
                      dot(separation, separation),
                      false,
                      0,
                      member_in(others[k]),
                      others[k].label};
        }
#pragma unroll
        for (int k = 0; k < quad_size; ++k) each(pairs[k]);
        four(pairs);
      }
    } while (--rows_left > 0);
  }

  __device__ __forceinline__ const NeighborQuad* first_row() const {
    return args_.list.pool + uint64_t{seat_.rows.first} * warp_size + seat_.number % warp_size;
  }

  /// In `mixed`, a position is the sum of two numbers, so that a close pair far from the centre stays
  /// accurate.
  struct alignas(16) Body {
    Triple<Real> high;
    Real mass;
    Triple<Real> low;
    uint32_t particle_class;
  };

  __device__ __forceinline__ Body body(uint32_t j) const {
    const PackedPosition<Real> its = packed_position_of(j);
    const Triple<double> at = metric_.place(args_.particles.frame.position(j, its)) - metric_.place.center;
    const Triple<Real> high = at.as<Real>();
    return {high, args_.particles.frame.motions[j].mass,
            (at - high.template as<double>()).template as<Real>(), uint32_t(its.particle_class)};
  }

  __device__ __forceinline__ Triple<Real> separation_from(uint32_t j,
                                                          const PackedPosition<Real>& other) const {
    if constexpr (Program::fine_separations) {
      const Frame<Real>& frame = args_.particles.frame;
      return metric_.template separation<Program::tilted>(frame.position(i_, packed),
                                                          frame.position(j, other));
    } else {
      return metric_.template separation<Program::tilted>(packed, other);
    }
  }

  __device__ __forceinline__ uint32_t cell_with(uint32_t other_class) const {
    return uint32_t(packed.particle_class) * Program::class_count + other_class;
  }

  __device__ __forceinline__ PackedPosition<Real> packed_position_of(uint32_t j) const {
    return load_here(args_.particles.frame.packed_positions + j);
  }
};

}  // namespace forcelink::cuda
