#include "config/coeffs_table.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <forcelink/error.hpp>

#include "formats/lammps_header.hpp"
#include "formula/expression.hpp"
#include "text/line_reader.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

/// The engine tells no more kinds of particle apart, and a table of pairs grows as the square.
constexpr std::size_t max_pair_types = 1024;

/// LAMMPS writes the suffix of an accelerated style too.
std::string_view without_accelerator(std::string_view style) {
  for (const std::string_view suffix : {"/opt", "/omp", "/gpu", "/intel", "/kk", "/kk/host", "/kk/device"}) {
    if (style.ends_with(suffix)) return style.substr(0, style.size() - suffix.size());
  }
  return style;
}

}  // namespace

std::string command_of(const LammpsStyle& style) {
  return fmt::format("{}_style {}", style.kind == LammpsStyle::pair ? "pair" : lammps_kinds[style.kind].name,
                     style.name);
}

void name_numbers(std::span<const std::string> fields, const LammpsStyle::Layouts& layouts,
                  std::string_view what, NamedNumbers& numbers) {
  std::vector<std::string> expected;
  for (const std::string_view layout : layouts) {
    const std::vector<std::string_view> columns = split(layout, " ");
    std::string shown;
    for (const std::string_view column : columns)
      shown += fmt::format("{}{}", shown.empty() ? "" : " ", split(column, ",")[0]);
    expected.push_back(shown.empty() ? "none" : quote(shown));
    if (columns.size() != fields.size()) continue;
    for (std::size_t k = 0; k < fields.size(); ++k) {
      const std::vector<std::string_view> names = split(columns[k], ",");
      const std::optional<double> number = to_number(fields[k]);
      if (!number) throw InputError(fmt::format("{} must be a number, not {}", names[0], quote(fields[k])));
      for (const std::string_view name : names) numbers[std::string(name)] = *number;
    }
    return;
  }
  throw InputError(fmt::format("the {} are {}, but here there {} {}", what, fmt::join(expected, " or "),
                               fields.size() == 1 ? "is" : "are", fields.size()));
}

CoeffsTable::CoeffsTable(const LammpsCoeffs& file, const LammpsStyle& style, NamedNumbers settings, Mean mix)
    : file_(&file), style_(&style), settings_(std::move(settings)) {
  const CoeffsSection* const section = find_section();
  if (section == nullptr) return;
  if (!section->style.empty() && without_accelerator(section->style) != style.name)
    file.fail_at(
        section->line_number,
        fmt::format("the {} are marked as those of the style {}, not of {}; name that style, or take "
                    "the comment out if it is wrong",
                    heading_, quote(section->style), quote(style.name)));
  if (style.kind == LammpsStyle::pair && type_names().size() > max_pair_types)
    file.fail_at(section->line_number,
                 fmt::format("{} types are too many: the limit is {}", type_names().size(), max_pair_types));
  read_rows(*section);
  if (heading_ == coeffs_headings[LammpsStyle::pair]) add_unlike_pairs(mix, section->line_number);
}

const CoeffsSection* CoeffsTable::find_section() {
  const bool is_pair = style_->kind == LammpsStyle::pair;
  const auto none = file_->sections.end();
  auto found = file_->sections.find(coeffs_headings[style_->kind]);
  if (const auto of_pairs = file_->sections.find(pair_ij_heading); is_pair && of_pairs != none) {
    if (found != none)
      file_->fail_at(of_pairs->second.line_number,
                     "the file has Pair Coeffs too; keep one of the two sections");
    found = of_pairs;
  }
  if (found != none) {
    heading_ = found->first;
    return &found->second;
  }
  if (style_->columns[0].empty()) return nullptr;
  throw InputError(fmt::format(R"({} has no {}{} section, which {} needs; "coeffs" can name another file)",
                               file_->file.string(), coeffs_headings[style_->kind],
                               is_pair ? " or PairIJ Coeffs" : "", command_of(*style_)));
}

void CoeffsTable::read_rows(const CoeffsSection& section) {
  const std::string what = "coefficients of " + command_of(*style_);
  for (const CoeffsSection::Row& given : section.rows) {
    Row& row = rows_.emplace_back(Row{given.types, {}, given.line_number});
    try {
      name_numbers(given.fields, style_->columns, what, row.columns);
    } catch (const InputError& error) {
      file_->fail_at(row.line_number, error.what());
    }
  }
  for (const auto& [condition, otherwise] : style_->conditions) {
    const std::vector<double> holds = by_row(condition);
    if (const auto fault = std::ranges::find(holds, 0.0); fault != holds.end())
      file_->fail_at(rows_[fault - holds.begin()].line_number, otherwise);
  }
}

void CoeffsTable::add_unlike_pairs(Mean mix, std::uint64_t heading_line) {
  const auto count = static_cast<std::uint32_t>(rows_.size());
  if (count > 1 && mix == Mean::none)
    file_->fail_at(heading_line,
                   fmt::format("{} has no mixing here, so several types need PairIJ Coeffs, which "
                               "LAMMPS writes with \"write_data FILE pair ij\"",
                               command_of(*style_)));
  const std::vector<std::string_view> geometric = split(style_->geometric, " ");
  const auto number_in = [&](std::uint32_t type, const std::string& name) {
    const auto found = rows_[type].columns.find(name);
    return found != rows_[type].columns.end() ? found->second : settings_.at(name);
  };
  for (std::uint32_t a = 0; a < count; ++a) {
    for (std::uint32_t b = a + 1; b < count; ++b) {
      Row row{{a, b}, rows_[a].columns, rows_[a].line_number};
      row.columns.insert(rows_[b].columns.begin(), rows_[b].columns.end());
      for (auto& [name, mean] : row.columns) {
        const double x = number_in(a, name);
        const double y = number_in(b, name);
        const bool is_geometric = mix == Mean::geometric || std::ranges::count(geometric, name) > 0;
        if (is_geometric && std::min(x, y) < 0)
          file_->fail_at(
              rows_[x < 0 ? a : b].line_number,
              fmt::format("{} is negative, so it has no geometric mean; give PairIJ Coeffs", name));
        mean = x == y ? x : is_geometric ? std::sqrt(x) * std::sqrt(y) : (x + y) / 2;
      }
      rows_.push_back(std::move(row));
    }
  }
}

/// With no rows, one value from the settings.
std::vector<double> CoeffsTable::by_row(const char* expression) const {
  const formula::Expression compiled("lammps_style", expression);
  const auto evaluate = [&](const NamedNumbers& columns) {
    std::vector<double> inputs;
    for (const std::string& name : compiled.names())
      inputs.push_back((columns.contains(name) ? columns : settings_).at(name));
    return compiled(inputs);
  };
  if (rows_.empty()) return {evaluate({})};
  std::vector<double> values;
  for (const Row& row : rows_) {
    if (!std::isfinite(values.emplace_back(evaluate(row.columns))))
      file_->fail_at(row.line_number,
                     fmt::format("these coefficients give no finite value for {}", expression));
  }
  return values;
}

PerPair CoeffsTable::matrix_of(const std::vector<double>& values) const {
  PerPair matrix;
  for (std::size_t k = 0; k < rows_.size(); ++k)
    matrix.by_name[type_names()[rows_[k].types[0]]][type_names()[rows_[k].types[1]]] = values[k];
  return matrix;
}

Value CoeffsTable::value_of(const char* expression) const {
  const std::vector<double> values = by_row(expression);
  const formula::Expression compiled("lammps_style", expression);
  if (std::ranges::all_of(compiled.names(),
                          [&](const std::string& name) { return settings_.contains(name); }))
    return values[0];
  if (style_->kind == LammpsStyle::pair) return matrix_of(values);
  PerType by_type{.mean = Mean::none};
  for (std::size_t k = 0; k < rows_.size(); ++k) by_type.values[type_names()[k]] = values[k];
  return by_type;
}

std::vector<double> CoeffsTable::values_for(const std::string& type, const char* expression) const {
  std::vector<double> values = by_row(expression);
  if (type == "all") return values;
  const auto found = std::ranges::find(type_names(), type);
  if (found == type_names().end())
    throw InputError(fmt::format("{} has no {} type {}; its types are {}", file_->file.string(),
                                 lammps_kinds[style_->kind].name, quote(type), join_names(type_names())));
  return {values[found - type_names().begin()]};
}

Cutoff CoeffsTable::cutoff(const char* expression) const {
  const std::vector<double> values = by_row(expression);
  for (std::size_t k = 0; k < rows_.size(); ++k) {
    if (values[k] <= 0)
      file_->fail_at(rows_[k].line_number, fmt::format("the cutoff {} is not positive", values[k]));
  }
  if (std::ranges::count(values, values[0]) == std::ssize(values)) return values[0];
  return matrix_of(values);
}

}  // namespace forcelink
