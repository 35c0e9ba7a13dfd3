// Lays contacts out in the rows that physics/contacts.hpp describes, and gathers them again.
#pragma once

#include <vector>

#include "plan/force_plan.hpp"

namespace forcelink {

/// How many contacts each particle has room for, by class; with several ranks, all have the same. No
/// result depends on it.
class ContactCapacity {
 public:
  explicit ContactCapacity(const Communicator& ranks) : ranks_(ranks) {}

  /// For a particle that has run out.
  void grow(const ForcePlan& plan, std::uint32_t ordinal) {
    by_class_.resize(plan.class_count, first_capacity);
    by_class_[ranks_.are_several() ? 0 : plan.class_of(ordinal)] *= 2;
  }

  /// Lays out rows for the particles of the plan's slice from `first` on, whose contacts count from there. It
  /// leaves out the contacts of interactions that keep no history. Both arrays stay empty if none does.
  template <class Real>
  void pack(const ForcePlan& plan, std::size_t first, const Contacts& contacts,
            std::vector<std::uint64_t>& starts, std::vector<ContactCell<Real>>& cells);

 private:
  static constexpr std::uint64_t first_capacity = 8;

  Communicator ranks_;
  std::vector<std::uint64_t> by_class_;
};

template <class Real>
Contacts gather_contacts(const std::vector<std::uint64_t>& starts,
                         const std::vector<ContactCell<Real>>& cells, std::uint32_t history_size);

}  // namespace forcelink
