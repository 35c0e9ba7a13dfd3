#include "model/interaction.hpp"

#include <cmath>

#include "text/names.hpp"

namespace forcelink {
namespace {

double mixed(const PerType& parameter, const Interaction::Part& part, std::uint64_t step) {
  const double a = parameter.values.at(part.first_type->name).at(step);
  const double b = parameter.values.at(part.second_type->name).at(step);
  if (a == b) return a;
  return parameter.mean == Mean::arithmetic ? (a + b) / 2 : std::sqrt(a) * std::sqrt(b);
}

}  // namespace

bool Interaction::is_shifted() const {
  const auto* shift = std::get_if<Shift>(&ending);
  return shift != nullptr && *shift == Shift::yes;
}

std::vector<Ramp> Interaction::ramps() const {
  std::vector<Ramp> found;
  for (const auto& [name, value] : params) {
    if (const auto* ramp = std::get_if<Ramp>(&value.content)) found.push_back(*ramp);
    if (const auto* per_type = std::get_if<PerType>(&value.content)) {
      for (const auto& [type, ramp] : per_type->values) found.push_back(ramp);
    }
  }
  std::erase_if(found, [](const Ramp& ramp) { return ramp.from == ramp.to; });
  return found;
}

std::shared_ptr<const Law> Interaction::law_at(const Part& part, Precision precision, double dt,
                                               std::uint64_t step) const {
  Parameters plain;
  for (const auto& [name, value] : params) {
    const auto* ramp = std::get_if<Ramp>(&value.content);
    const auto* per_type = std::get_if<PerType>(&value.content);
    plain.emplace(name, ramp != nullptr       ? ramp->at(step)
                        : per_type != nullptr ? mixed(*per_type, part, step)
                                              : value);
  }
  return std::make_shared<Law>(force->prepare(plain, cutoff, dt, precision));
}

Interaction Interaction::prepared(Precision precision, double dt, std::uint64_t step) const {
  Interaction result = *this;
  for (Part& part : result.parts) part.law = law_at(part, precision, dt, step);
  return result;
}

Interaction Interaction::only(std::size_t part) const {
  Interaction result = *this;
  result.parts = {parts.at(part)};
  if (const Part& kept = parts[part]; kept.first_type)
    result.target +=
        ", for the types " + quote(kept.first_type->name) + " and " + quote(kept.second_type->name);
  return result;
}

}  // namespace forcelink
