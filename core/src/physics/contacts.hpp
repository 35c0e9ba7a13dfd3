// The histories of the contacts of one particle.
//
// They name their partners by tag, so sorts and edits leave them as they are. A step
// reads one copy and writes another, which then holds only the contacts that it met.
#pragma once

#include "physics/portable.hpp"

namespace forcelink {

/// A particle's row is the number of its cells in use, and then its contacts. Each is a partner, an
/// interaction and the numbers of the history.
template <class Real> union ContactCell {
  uint32_t key;
  Real value;
};

inline constexpr uint32_t contact_keys = 2;

/// In a small box a particle can touch several images of one partner. A code of 0 is for whichever is
/// nearest. It can also touch a wall at several places, whose codes are their directions.
struct ContactImage {
  /// A contact's second key has the code above this many bits of the interaction.
  static constexpr int first_bit = 19;

  uint32_t code = 0;
  bool is_nearest = true;
  bool is_direction = false;

  /// A code has the edges between two unwrapped positions, modulo 16.
  static FORCELINK_SHARED uint32_t code_of(const Triple<int32_t>& edges) {
    return uint32_t(0x1000 | (edges.x & 15) << 8 | (edges.y & 15) << 4 | (edges.z & 15));
  }
  static FORCELINK_SHARED Triple<uint32_t> edges_of(uint32_t its_code) {
    return {its_code >> 8 & 15, its_code >> 4 & 15, its_code & 15};
  }

  /// To about 3 degrees, as a point on an octahedron whose lower half is folded out.
  static FORCELINK_SHARED ContactImage towards(const Triple<float>& normal) {
    const float size = fabsf(normal.x) + fabsf(normal.y) + fabsf(normal.z);
    const Triple<float> at = folded(normal * (size > 0 ? 1 / size : 0));
    return {0x1000 | uint32_t(at.x * 31 + 31.5F) << 6 | uint32_t(at.y * 31 + 31.5F), true, true};
  }

  static FORCELINK_SHARED uint32_t interaction_of(uint32_t key) { return key & ((1U << first_bit) - 1); }
  [[nodiscard]] FORCELINK_SHARED uint32_t key(uint32_t interaction) const {
    return code << first_bit | interaction;
  }
  [[nodiscard]] FORCELINK_SHARED bool fits(uint32_t key) const {
    if (code == 0 || key >> first_bit == 0) return code == 0 || is_nearest;
    if (!is_direction) return key >> first_bit == code;
    // A contact is the same if it has turned by less than 35 degrees, as it may from one facet to the next.
    const Triple<float> now = direction_of(code), before = direction_of(key >> first_bit);
    return dot(now, before) > 0.82F * norm(now) * norm(before);
  }

 private:
  /// It is its own inverse.
  static FORCELINK_SHARED Triple<float> folded(const Triple<float>& at) {
    return at.z >= 0
               ? at
               : Triple<float>{copysignf(1 - fabsf(at.y), at.x), copysignf(1 - fabsf(at.x), at.y), at.z};
  }
  static FORCELINK_SHARED Triple<float> direction_of(uint32_t its_code) {
    const float x = float(its_code >> 6 & 63) / 31 - 1, y = float(its_code & 63) / 31 - 1;
    return folded({x, y, 1 - fabsf(x) - fabsf(y)});
  }
};

template <class Real> class ContactRow {
 public:
  using Cell = ContactCell<Real>;

  ContactRow() = default;

  /// `starts` points to where the row starts and ends. With no `next`, nothing is written.
  FORCELINK_SHARED ContactRow(const Cell* old, Cell* next, const uint64_t* starts, uint32_t history_size)
      : old_(old + starts[0]),
        next_(next != nullptr ? next + starts[0] : nullptr),
        room_(uint32_t(starts[1] - starts[0])),
        stride_(contact_keys + history_size),
        old_end_(old_->key) {}

  /// The history, or null for a new contact. Contacts come up in much the same order at each step, so the
  /// search starts after the last one found.
  FORCELINK_SHARED const Cell* find(uint32_t partner, uint32_t interaction, const ContactImage& image = {}) {
    for (uint32_t seen = 1; seen < old_end_; seen += stride_) {
      const Cell* contact = old_ + look_at_;
      look_at_ = look_at_ + stride_ < old_end_ ? look_at_ + stride_ : 1;
      if (contact[0].key == partner && ContactImage::interaction_of(contact[1].key) == interaction &&
          image.fits(contact[1].key))
        return contact + contact_keys;
    }
    return nullptr;
  }

  /// Where to write the history, or null.
  FORCELINK_SHARED Cell* append(uint32_t partner, uint32_t interaction, const ContactImage& image = {}) {
    next_end_ += stride_;
    if (next_ == nullptr || next_end_ > room_) return nullptr;
    Cell* contact = next_ + (next_end_ - stride_);
    contact[0].key = partner;
    contact[1].key = image.key(interaction);
    return contact + contact_keys;
  }

  /// Returns false if the contacts did not fit.
  [[nodiscard]] FORCELINK_SHARED bool close() const {
    if (next_ != nullptr) next_->key = next_end_;
    return next_ == nullptr || next_end_ <= room_;
  }

 private:
  const Cell* old_ = nullptr;
  Cell* next_ = nullptr;
  uint32_t room_ = 0, stride_ = 0, old_end_ = 0, look_at_ = 1, next_end_ = 1;
};

}  // namespace forcelink
