// Finds the particles that other ranks need, and packs and unpacks them. Each kind of work is called
// once for each number below some count, in any order.
#pragma once

#include <cstring>

#include "physics/region.hpp"

namespace forcelink {

/// The arrays that a message draws on. It has a record of 32-bit words for each particle.
class Record {
 public:
  /// An array with `each` elements for each particle; or `columns` of those, which are `length` apart.
  template <class T> void add(T* array, uint64_t each = 1, uint32_t columns = 1, uint64_t length = 0) {
    constexpr uint32_t words = sizeof(T) / 4;
    if (each * columns == 0) return;
    arrays_[count_++] = {reinterpret_cast<uint32_t*>(array), uint32_t(each * words), columns, length * words};
    size_ += uint32_t(each * words) * columns;
  }

  [[nodiscard]] FORCELINK_SHARED uint32_t size() const { return size_; }

  FORCELINK_SHARED void pack(uint32_t i, uint32_t* record) const {
    for_each_piece(i, [&](uint32_t* piece, uint32_t at, uint32_t words) { copy(record + at, piece, words); });
  }

  FORCELINK_SHARED void unpack(uint32_t i, const uint32_t* record) const {
    for_each_piece(i, [&](uint32_t* piece, uint32_t at, uint32_t words) { copy(piece, record + at, words); });
  }

 private:
  struct Array {
    uint32_t* words;
    uint32_t each, columns;
    uint64_t length;
  };

  template <class Visit> FORCELINK_SHARED void for_each_piece(uint32_t i, Visit visit) const {
    uint32_t at = 0;
    for (uint32_t k = 0; k < count_; ++k) {
      const Array& array = arrays_[k];
      for (uint32_t column = 0; column < array.columns; ++column, at += array.each)
        visit(array.words + column * array.length + uint64_t{i} * array.each, at, array.each);
    }
  }

  static FORCELINK_SHARED void copy(uint32_t* to, const uint32_t* from, uint32_t words) {
#ifdef __CUDA_ARCH__
    for (uint32_t k = 0; k < words; ++k) to[k] = from[k];
#else
    std::memcpy(to, from, words * sizeof(uint32_t));
#endif
  }

  Array arrays_[12] = {};
  uint32_t count_ = 0, size_ = 0;
};

/// A region whose particles a rank wants.
struct Address {
  Region region;
  uint32_t rank;
};

/// Counts the particles of `from` that each rank wants, and lists them too if there are `indices`. The
/// order of a list differs from run to run on a GPU. The sort that follows removes any trace of it.
template <class Real> struct Route {
  Particles<Real> particles;
  bool references_kept;
  Region from, unwanted;
  const Address* addresses;
  uint32_t address_count;
  uint32_t* ends;  ///< by rank
  uint32_t* indices;

  FORCELINK_SHARED void operator()(uint32_t i) const {
    const ReferencePosition at = particles.next_reference(i, references_kept);
    if (unwanted.contains(at) || !from.contains(at)) return;
    for (uint32_t k = 0; k < address_count; ++k) {
      if (!addresses[k].region.contains(at)) continue;
#ifdef __CUDA_ARCH__
      const uint32_t place = atomicAdd(ends + addresses[k].rank, 1);
#else
      const uint32_t place = ends[addresses[k].rank]++;
#endif
      if (indices != nullptr) indices[place] = i;
    }
  }
};

struct Pack {
  Record record;
  const uint32_t* indices;
  uint32_t* message;

  FORCELINK_SHARED void operator()(uint32_t k) const {
    record.pack(indices[k], message + uint64_t{k} * record.size());
  }
};

/// With no `indices`, they go to `first` and on.
struct Unpack {
  Record record;
  const uint32_t* indices;
  uint32_t first;
  const uint32_t* message;

  FORCELINK_SHARED void operator()(uint32_t k) const {
    record.unpack(indices != nullptr ? indices[k] : first + k, message + uint64_t{k} * record.size());
  }
};

/// Brings indices up to date after a sort.
struct Follow {
  uint32_t* indices;
  const uint32_t* places;

  FORCELINK_SHARED void operator()(uint32_t k) const { indices[k] = places[indices[k]]; }
};

}  // namespace forcelink
