// Lays contacts out in the rows that physics/contacts.hpp describes, and gathers them again.
#pragma once

#include <vector>

#include "plan/force_plan.hpp"

namespace forcelink {

/// How many contacts each particle has room for, by class; with several ranks, all have the same. No
/// result depends on it.
class ContactCapacity {
 public:
  ContactCapacity(const ForcePlan& plan, const Communicator& ranks)
      : plan_(plan), ranks_(ranks), by_class_(plan.class_count, 8) {}

  /// For a particle that has run out.
  void grow(std::uint32_t ordinal) { by_class_[ranks_.are_several() ? 0 : plan_.classes[ordinal]] *= 2; }

  /// Leaves out those of interactions that keep no history. Both arrays stay empty if none does.
  template <class Real>
  void pack(const Contacts& contacts, std::vector<std::uint64_t>& starts,
            std::vector<ContactCell<Real>>& cells);

 private:
  const ForcePlan& plan_;
  Communicator ranks_;
  std::vector<std::uint64_t> by_class_;
};

template <class Real>
Contacts gather_contacts(const std::vector<std::uint64_t>& starts,
                         const std::vector<ContactCell<Real>>& cells, std::uint32_t history_size);

}  // namespace forcelink
