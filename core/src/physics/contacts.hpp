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
  FORCELINK_SHARED const Cell* find(uint32_t partner, uint32_t interaction) {
    for (uint32_t seen = 1; seen < old_end_; seen += stride_) {
      const Cell* contact = old_ + look_at_;
      look_at_ = look_at_ + stride_ < old_end_ ? look_at_ + stride_ : 1;
      if (contact[0].key == partner && contact[1].key == interaction) return contact + contact_keys;
    }
    return nullptr;
  }

  /// Where to write the history, or null.
  FORCELINK_SHARED Cell* append(uint32_t partner, uint32_t interaction) {
    next_end_ += stride_;
    if (next_ == nullptr || next_end_ > room_) return nullptr;
    Cell* contact = next_ + (next_end_ - stride_);
    contact[0].key = partner;
    contact[1].key = interaction;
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
