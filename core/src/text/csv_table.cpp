#include "text/csv_table.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include <fmt/format.h>

#include "text/heading_units.hpp"
#include "text/letter_case.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

constexpr std::size_t max_lines_above_rows = 10'000;

using Cells = std::vector<std::string>;

std::string trimmed(const std::string& text) {
  constexpr const char* blanks = " \t";
  const std::size_t first = text.find_first_not_of(blanks);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

/// Whether `text` starts a comment. A spreadsheet's error value also starts with #, and its row must not
/// vanish.
bool starts_comment(std::string_view text) {
  constexpr std::array errors = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"};
  return text.starts_with('#') &&
         std::ranges::none_of(errors, [&](const char* error) { return text.starts_with(error); });
}

/// The cells before any comment, without quotes and without the empty ones at the end.
Cells cells_of(std::string_view line, char separator) {
  Cells cells(1);
  bool quoted = false;
  for (; !line.empty() && (quoted || !starts_comment(line)); line.remove_prefix(1)) {
    const char c = line.front();
    if (c == '"') {
      quoted = !quoted;
    } else if (quoted || c != separator) {
      cells.back() += c;
    } else if (separator != ' ' || !cells.back().empty()) {
      cells.emplace_back();
    }
  }
  for (std::string& cell : cells) cell = trimmed(cell);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// The test is generous, so that a first row with a bad number is refused and not skipped as a title.
bool resembles_number(const std::string& cell) {
  const std::string text = lower_case(cell.substr(cell.starts_with('-') || cell.starts_with('+') ? 1 : 0));
  if (text == "inf" || text == "nan") return true;
  return text.find_first_of("0123456789") <= 1 &&
         text.find_first_not_of("0123456789+-.,de") == std::string::npos && !text.ends_with(',');
}

/// The separator that makes `line` a row of numbers, if one does. A comma comes late, as it may be a decimal
/// mark.
std::optional<char> separator_of_row(std::string_view line) {
  for (const char separator : {';', '\t', ',', ' '}) {
    const Cells cells = cells_of(line, separator);
    if (std::ranges::count_if(cells, resembles_number) >= 2) return separator;
    if (separator != ' ' && cells.size() >= 3 && resembles_number(cells.front())) return separator;
  }
  return std::nullopt;
}

/// Where r, energy and perhaps force are in a row, and how many cells a row may have.
struct Columns {
  std::vector<std::size_t> places = {0, 1, 2};
  std::size_t count = 3;
  Cells headings{};
  std::size_t header_line = 0;  ///< 0 if there is none
};

/// Which column a heading names, or 3. It goes by its first word, so that it may have a unit: "U (kJ/mol)".
std::size_t column_named(const std::string& heading) {
  static const std::array<Cells, 3> names = {
      {{"r", "distance", "separation"}, {"energy", "potential", "e", "u", "v"}, {"force", "f"}}};
  const std::string word = lower_case(heading.substr(0, heading.find_first_of(" ([_")));
  return std::ranges::find_if(names, [&](const Cells& some) { return std::ranges::count(some, word) > 0; }) -
         names.begin();
}

/// The force may be missing only from a table of two columns: a third with an unknown heading may be the
/// force.
std::optional<Columns> named_columns(const Cells& headings, std::size_t line, std::size_t cells_in_row) {
  Columns columns{.count = headings.size(), .headings = headings, .header_line = line};
  if (headings.size() == 2 && cells_in_row == 2) columns.places.resize(2);
  for (std::size_t column = 0; column < columns.places.size(); ++column) {
    if (std::ranges::count(headings, column, column_named) != 1) return std::nullopt;
    columns.places[column] = std::ranges::find(headings, column, column_named) - headings.begin();
  }
  return columns;
}

/// Three headings of which two are known, as in "x force energy", are no mere title.
bool names_most_columns(const Cells& headings) {
  return headings.size() == 3 && std::ranges::count(headings, 3, column_named) <= 1;
}

/// Reads the lines above the first row, which `reader` is on. A header may be a comment, as NumPy writes it.
Columns read_header(std::span<const std::string> lines, char separator, const LineReader& reader) {
  const std::size_t cells_in_row = cells_of(reader.line(), separator).size();
  std::size_t unknown_header = 0;
  for (std::size_t line = lines.size(); line > 0; --line) {
    const std::string text = trimmed(lines[line - 1]);
    const bool is_comment = starts_comment(text);
    const std::string headings = is_comment ? text.substr(1) : lines[line - 1];
    if (const auto columns = named_columns(cells_of(headings, separator), line, cells_in_row))
      return *columns;
    if (const Cells words = cells_of(headings, ' '); words.size() <= 3) {
      if (const auto columns = named_columns(words, line, cells_in_row)) return *columns;
    }
    const bool is_header = (!is_comment && cells_of(headings, separator).size() >= 3) ||
                           names_most_columns(cells_of(headings, separator)) ||
                           names_most_columns(cells_of(headings, ' '));
    if (is_header && unknown_header == 0) unknown_header = line;
  }
  if (unknown_header != 0) {
    reader.fail_at(unknown_header,
                   fmt::format("the header {} must name the columns r, energy and force, once each",
                               quote(trimmed(lines[unknown_header - 1]))));
  }
  return {};
}

/// Units may be in the headings, or on a line of their own.
void check_units(const Columns& columns, std::span<const std::string> lines, Units units,
                 const LineReader& reader) {
  const auto refuse = [&](std::size_t line, const std::string& text, std::string_view unit) {
    if (unit.empty()) return;
    reader.fail_at(line,
                   fmt::format("{} names the unit {}, but the run is in {}, and nothing is converted; "
                               "set \"units\" or convert the table, or take the unit out if it is wrong",
                               quote(trimmed(text)), quote(unit), describe_units(units)));
  };
  for (std::size_t column = 0; columns.header_line != 0 && column < columns.places.size(); ++column) {
    const std::string& heading = columns.headings[columns.places[column]];
    refuse(columns.header_line, heading, foreign_unit_in_heading(heading, units));
  }
  const auto is_column = [](std::string_view word) { return column_named(std::string(word)) < 3; };
  for (std::size_t line = 1; line <= lines.size(); ++line) {
    if (line != columns.header_line)
      refuse(line, lines[line - 1], foreign_unit_in_line(lines[line - 1], is_column, units));
  }
}

/// Reads numbers with a decimal point or a decimal comma, but not both in one file.
class CellNumbers {
 public:
  double read(const LineReader& reader, const std::string& cell, std::string_view what) {
    std::string text = cell;
    std::ranges::replace(text, ',', '.');
    const std::optional<double> value = to_number(text);
    if (!value) reader.fail(fmt::format("{} must be a finite number, not {}", what, quote(cell)));
    if (cell.find(',') != std::string::npos) with_comma_ = cell;
    if (cell.find('.') != std::string::npos) with_point_ = cell;
    if (!with_comma_.empty() && !with_point_.empty()) {
      reader.fail(
          fmt::format("{} has a comma and {} a point, so one may group thousands; use one decimal mark "
                      "and no grouping",
                      quote(with_comma_), quote(with_point_)));
    }
    return *value;
  }

 private:
  std::string with_comma_, with_point_;
};

/// Moves to the first row of numbers, and returns its separator. Keeps the lines that it passes.
char find_first_row(LineReader& reader, std::vector<std::string>& lines_above) {
  while (reader.next_line()) {
    if (const std::optional<char> separator = separator_of_row(reader.line())) return *separator;
    if (lines_above.size() == max_lines_above_rows)
      reader.fail(fmt::format("found no row of numbers after the limit of {} lines", max_lines_above_rows));
    lines_above.emplace_back(reader.line());
  }
  reader.fail_at(1, "found no row of numbers; expected r, energy and force as UTF-8 text");
}

}  // namespace

TableRows read_csv_table(LineReader& reader, Units units) {
  std::vector<std::string> lines_above;
  const char separator = find_first_row(reader, lines_above);
  const Columns columns = read_header(lines_above, separator, reader);
  check_units(columns, lines_above, units, reader);
  const auto& places = columns.places;
  const std::size_t count = columns.count;
  TableRows rows;
  CellNumbers numbers;
  for (; !reader.at_end(); reader.next_line()) {
    const Cells cells = cells_of(reader.line(), separator);
    if (cells.empty()) continue;
    if (cells.size() > count || cells.size() <= std::ranges::max(places)) {
      const bool commas_may_be_decimal = separator == ',' && cells.size() > count;
      const char* const hint = commas_may_be_decimal ? ". Decimal commas need semicolons between columns"
                               : cells.size() == 2 && rows.r.empty()
                                   ? ". Under the header \"r,energy\", the force is derived"
                                   : "";
      reader.fail(fmt::format("expected {} columns, found {}; with no header, they are r, energy and force{}",
                              count, cells.size(), hint));
    }
    const double r = numbers.read(reader, cells[places[0]], "r");
    const double energy = numbers.read(reader, cells[places[1]], "the energy");
    std::optional<double> force;
    if (places.size() == 3) force = numbers.read(reader, cells[places[2]], "the force");
    rows.add(reader, r, energy, force);
  }
  if (rows.r.size() < 2) reader.fail("a table needs at least 2 rows of r, energy and force; found 1");
  return rows;
}

}  // namespace forcelink
