#include "cuda/term_tables.hpp"

#include <span>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "cuda/kernels/arguments.hpp"

namespace forcelink::cuda {
namespace {

static_assert(max_terms <= dispatch_slots);

std::size_t aligned(std::size_t size) { return (size + law_alignment - 1) / law_alignment * law_alignment; }

/// Returns the offset at which `values` now are.
template <class T>
std::uint32_t append(std::vector<std::byte>& bytes, const std::vector<T>& values, bool align = true) {
  const std::size_t offset = align ? aligned(bytes.size()) : bytes.size();
  const auto added = std::as_bytes(std::span(values));
  if (offset + added.size() > UINT32_MAX) throw InputError("the tables of parameters pass the limit of 4 GB");
  bytes.resize(offset);
  bytes.insert(bytes.end(), added.begin(), added.end());
  return static_cast<std::uint32_t>(offset);
}

void add_potentials(TermTables& tables, TermLayout& layout) {
  const Term& term = *layout.term;
  std::vector<std::vector<std::uint32_t>> blocks;
  for (const auto& potential : term.potentials) {
    auto& offsets = blocks.emplace_back();
    for (const Potential::Block& block : potential->blocks)
      offsets.push_back(append(tables.bytes, block.data));
  }
  const auto add_copy = [&](std::size_t index, bool in_arguments, bool align) {
    const Potential& potential = *term.potentials[index];
    const std::uint32_t offset =
        append(in_arguments ? tables.argument_potentials : tables.bytes, potential.bytes, align);
    for (std::size_t k = 0; k < potential.blocks.size(); ++k)
      tables.pointers.push_back(
          {in_arguments, offset + potential.blocks[k].pointer_offset, blocks[index][k]});
    return offset;
  };

  layout.potential_in_arguments =
      tables.dispatch == Dispatch::fused && term.potentials.size() == 1 &&
      aligned(tables.argument_potentials.size()) + term.potential_size() <= argument_potential_bytes;
  layout.potentials = add_copy(term.potential_indices[0], layout.potential_in_arguments, true);
  for (std::size_t cell = 1; !layout.potential_in_arguments && cell < term.potential_indices.size(); ++cell)
    add_copy(term.potential_indices[cell], false, false);
  if (term.code() == nullptr || term.code()->lifetime == nullptr) return;
  for (std::size_t index = 0; index < term.potentials.size(); ++index)
    layout.objects.push_back(add_copy(index, false, true));
}

void add_programs(TermTables& tables, TermLayout& layout) {
  for (const bool with_energy : {false, true}) {
    const auto& program = layout.term->force->formula()->program(with_energy);
    layout.programs[with_energy ? 1 : 0] = static_cast<std::uint32_t>(tables.programs.size());
    tables.programs.insert(tables.programs.end(), program.begin(), program.end());
  }
  if (tables.programs.size() > program_capacity) {
    throw InputError(
        fmt::format("the formulas together pass the limit of {} instructions for table dispatch; use fused",
                    program_capacity));
  }
}

}  // namespace

TermTables::TermTables(const ForcePlan& plan, Precision of_precision, Dispatch of_dispatch)
    : precision(of_precision), dispatch(of_dispatch) {
  const bool mixed = precision == Precision::mixed;
  for (const Term& term : plan.terms) {
    terms.push_back(
        {.term = &term,
         .interpreted =
             dispatch == Dispatch::table && term.force->formula() != nullptr && term.scope != Scope::field,
         .cutoffs_squared = mixed ? append(bytes, term.cutoffs_squared<float>())
                                  : append(bytes, term.cutoffs_squared<double>()),
         .interactions = append(bytes, term.interactions),
         .shifted = append(bytes, term.shifted),
         .noise_keys = append(bytes, term.noise_keys),
         .switches = mixed ? append(bytes, term.switches<float>()) : append(bytes, term.switches<double>()),
         .surfaces = append(bytes, term.surfaces),
         .ranges = append(bytes, term.ranges),
         .own_cells = append(bytes, term.own_cells)});
    const auto append_reals = [&](const auto& values) {
      return mixed ? append(bytes, std::vector<float>(values.begin(), values.end()))
                   : append(bytes, std::vector<double>(values.begin(), values.end()));
    };
    TermLayout& layout = terms.back();
    const std::vector<std::uint32_t> masks = term.partner_masks();
    layout.is_masked = !masks.empty();
    layout.partners = append(bytes, masks);
    layout.bonded_weights = append_reals(term.bonded_weights);
    if (term.long_range) layout.weight_factors = append_reals(term.long_range->factors);
  }
  for (TermLayout& layout : terms) {
    add_potentials(*this, layout);
    if (layout.interpreted) add_programs(*this, layout);
  }
}

}  // namespace forcelink::cuda
