#include "text/table_file.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "text/input_file.hpp"
#include "text/line_reader.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

using Path = std::filesystem::path;

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

/// Also takes Fortran's 1.5D-3 and a decimal comma.
std::optional<double> to_number(std::string_view cell) {
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
  std::string text = lower_case(std::string(cell));
  std::ranges::replace(text, 'd', 'e');
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const char* const end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc{} || result.ptr != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

/// Gathers the rows of either format, and holds them to what TableRows promises.
class RowCollector {
 public:
  explicit RowCollector(const Path& file) : file_(file.string()) {}

  [[noreturn]] void fail(std::uint64_t line, std::string_view cause) const {
    throw InputError(fmt::format("{}:{}: {}", file_, line, cause));
  }

  double number(std::uint64_t line, std::string_view text, std::string_view what) {
    const std::optional<double> value = to_number(text);
    if (!value) fail(line, fmt::format("{} must be a finite number, not {}", what, quote(text)));
    if (text.find(',') != std::string_view::npos) with_comma_ = text;
    if (text.find('.') != std::string_view::npos) with_point_ = text;
    if (!with_comma_.empty() && !with_point_.empty()) {
      fail(line,
           fmt::format("{} has a comma and {} a point, so one may group thousands; use one decimal mark "
                       "and no grouping",
                       quote(with_comma_), quote(with_point_)));
    }
    return *value;
  }

  void add(std::uint64_t line, double r, std::string_view energy, std::string_view force) {
    if (r < 0) fail(line, fmt::format("r must not be negative, and is {}", r));
    if (!rows_.r.empty() && r <= rows_.r.back()) {
      fail(line, fmt::format("r must increase from row to row, and {} follows {}", r, rows_.r.back()));
    }
    rows_.r.push_back(r);
    rows_.energy.push_back(number(line, energy, "the energy"));
    rows_.force.push_back(number(line, force, "the force"));
  }

  TableRows finish(std::uint64_t line) {
    if (rows_.r.size() < 2) {
      fail(line,
           fmt::format("a table needs at least 2 rows of r, energy and force; found {}", rows_.r.size()));
    }
    return std::move(rows_);
  }

 private:
  std::string file_;
  std::string with_comma_, with_point_;
  TableRows rows_;
};

// LAMMPS: sections of a keyword, a line of parameters, and N rows of index, r, energy and force.

/// With R, rows are evenly spaced in r, and with RSQ in r squared. The rounded r in each row is then ignored.
struct Spacing {
  double first = 0, last = 0;
  bool squared = false;

  [[nodiscard]] double at(double fraction) const {
    if (fraction == 0 || fraction == 1) return fraction == 0 ? first : last;
    return squared ? std::sqrt(std::lerp(first * first, last * last, fraction))
                   : std::lerp(first, last, fraction);
  }
};

std::int64_t read_row_count(const LineReader& reader, const std::string& section) {
  const auto fields = reader.fields();
  const auto field = static_cast<std::size_t>(std::ranges::find(fields, "N") - fields.begin()) + 1;
  if (field >= fields.size()) {
    reader.fail(
        fmt::format("expected N and the number of rows after the keyword {} of a LAMMPS table; a plain "
                    "table of r, energy and force needs a name that ends in .csv",
                    quote(section)));
  }
  const std::int64_t count = reader.integer(field, "N");
  if (count < 2) reader.fail(fmt::format("N must be at least 2, and is {}", count));
  return count;
}

std::optional<Spacing> read_spacing(const LineReader& reader, RowCollector& rows) {
  std::optional<Spacing> spacing;
  const auto fields = reader.fields();
  const auto takes_one = [](std::string_view name) { return name == "N" || name == "EQ"; };
  for (std::size_t field = 0; field < fields.size(); field += takes_one(fields[field]) ? 2 : 3) {
    const std::string_view name = fields[field];
    if (takes_one(name)) continue;
    if (name == "BITMAP")
      reader.fail("BITMAP tables are not supported; write the table with the style r or rsq");
    if (name != "R" && name != "RSQ" && name != "FPRIME" && name != "FP") {
      reader.fail(fmt::format(
          "unknown parameter {}; a pair table has N, R, RSQ and FPRIME, and a bond table N, FP and EQ",
          quote(name)));
    }
    if (field + 2 >= fields.size()) reader.fail(fmt::format("{} needs two numbers", name));
    const double first = rows.number(reader.line_number(), fields[field + 1], name);
    const double last = rows.number(reader.line_number(), fields[field + 2], name);
    if (name == "FPRIME" || name == "FP") continue;
    if (first < 0 || first >= last)
      reader.fail(fmt::format("{} needs two distances, the smaller first", name));
    spacing = {first, last, name == "RSQ"};
  }
  return spacing;
}

/// Moves from a section's keyword to its last row. With no `rows`, the numbers are passed over.
void read_section(LineReader& reader, RowCollector* rows) {
  const std::string section(reader.fields().front());
  reader.next_row();
  const std::int64_t count = read_row_count(reader, section);
  const std::optional<Spacing> spacing = rows != nullptr ? read_spacing(reader, *rows) : std::nullopt;
  for (std::int64_t row = 0; row < count; ++row) {
    if (!reader.next_row() || (reader.fields().size() == 1 && !to_number(reader.fields().front()))) {
      reader.fail(fmt::format("the section {} ends after {} of its {} rows", quote(section), row, count));
    }
    if (rows == nullptr) continue;
    reader.expect_fields(4, "index, r, energy, force");
    const auto fields = reader.fields();
    const double listed = rows->number(reader.line_number(), fields[1], "r");
    const double fraction = static_cast<double>(row) / static_cast<double>(count - 1);
    rows->add(reader.line_number(), spacing ? spacing->at(fraction) : listed, fields[2], fields[3]);
  }
}

TableRows read_lammps_table(const Path& file, const std::string& keyword) {
  LineReader reader(file);
  RowCollector rows(file);
  std::vector<std::string> sections;
  bool found = false;
  while (reader.next_row()) {
    const auto fields = reader.fields();
    if (!sections.empty() && fields.size() == 4 &&
        std::ranges::all_of(fields, [](auto field) { return to_number(field).has_value(); })) {
      reader.fail(fmt::format("the section {} has more rows than its N says", quote(sections.back())));
    }
    sections.emplace_back(fields.front());
    const bool wanted =
        !found && (keyword.empty() || sections.back() == keyword);  // LAMMPS too takes the first
    read_section(reader, wanted ? &rows : nullptr);
    found = found || wanted;
  }
  if (keyword.empty() && sections.size() > 1) {
    throw InputError(fmt::format("{}: there are several sections, so a keyword must pick one of {}",
                                 file.string(), join_names(sections)));
  }
  if (!found && !sections.empty()) {
    throw InputError(fmt::format("{}: there is no section {}; the keywords are {}", file.string(),
                                 quote(keyword), join_names(sections)));
  }
  return rows.finish(std::max<std::uint64_t>(reader.line_number(), 1));
}

// CSV: perhaps titles and a header, then rows.

using Cells = std::vector<std::string>;

std::string trimmed(const std::string& text) {
  constexpr const char* blanks = " \t";
  const std::size_t first = text.find_first_not_of(blanks);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

/// A spreadsheet's error value also starts with #, and its row must not vanish.
bool starts_comment(std::string_view text) {
  constexpr std::array errors = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"};
  return text.starts_with('#') &&
         std::ranges::none_of(errors, [&](const char* error) { return text.starts_with(error); });
}

/// The cells before any comment, without quotes and without the empty ones at the end.
Cells split(std::string_view line, char separator) {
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

/// It is generous, so that a first row with a bad number is refused and not passed over as a title.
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
    const Cells cells = split(line, separator);
    if (std::ranges::count_if(cells, resembles_number) >= 2) return separator;
    if (separator != ' ' && cells.size() >= 3 && resembles_number(cells.front())) return separator;
  }
  return std::nullopt;
}

/// Where r, energy and force are in a row, and how many cells a row may have.
struct Columns {
  std::array<std::size_t, 3> places = {0, 1, 2};
  std::size_t count = 3;
};

/// Which column a heading names, or 3. It goes by its first word, so that it may have a unit: "U (kJ/mol)".
std::size_t column_named(const std::string& heading) {
  static const std::array<Cells, 3> names = {
      {{"r", "distance", "separation"}, {"energy", "potential", "e", "u", "v"}, {"force", "f"}}};
  const std::string word = lower_case(heading.substr(0, heading.find_first_of(" ([_")));
  return std::ranges::find_if(names, [&](const Cells& some) { return std::ranges::count(some, word) > 0; }) -
         names.begin();
}

std::optional<Columns> named_columns(const Cells& headings) {
  Columns columns{.count = headings.size()};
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

/// Reads the lines above the first row. A header may be a comment, as NumPy writes it.
Columns read_header(std::span<const std::string> lines, char separator, const RowCollector& rows) {
  std::size_t unknown_header = 0;
  for (std::size_t line = lines.size(); line > 0; --line) {
    const std::string text = trimmed(lines[line - 1]);
    const bool is_comment = starts_comment(text);
    const std::string headings = is_comment ? text.substr(1) : lines[line - 1];
    if (const auto columns = named_columns(split(headings, separator))) return *columns;
    if (const Cells words = split(headings, ' '); words.size() == 3) {
      if (const auto columns = named_columns(words)) return *columns;
    }
    const bool is_header = (!is_comment && split(headings, separator).size() >= 3) ||
                           names_most_columns(split(headings, separator)) ||
                           names_most_columns(split(headings, ' '));
    if (is_header && unknown_header == 0) unknown_header = line;
  }
  if (unknown_header != 0) {
    rows.fail(unknown_header,
              fmt::format("the header {} must name the columns r, energy and force, once each",
                          quote(trimmed(lines[unknown_header - 1]))));
  }
  return {};
}

std::vector<std::string> read_lines(const Path& file) {
  std::vector<std::string> lines(1);
  std::ifstream stream = open_input(file);
  for (char c = 0; stream.get(c);) {
    if (c != '\r' && c != '\n') {
      lines.back() += c;
    } else if (c == '\n' || stream.peek() != '\n') {
      lines.emplace_back();
    }
  }
  if (lines.front().starts_with("\xEF\xBB\xBF")) lines.front().erase(0, 3);
  return lines;
}

TableRows read_csv_table(const Path& file) {
  const std::vector<std::string> lines = read_lines(file);
  RowCollector rows(file);
  const auto first_row =
      std::ranges::find_if(lines, [](const std::string& line) { return separator_of_row(line).has_value(); });
  if (first_row == lines.end())
    rows.fail(1, "found no row of numbers; expected r, energy and force as UTF-8 text");
  const char separator = separator_of_row(*first_row).value_or(',');
  const auto [places, count] = read_header({lines.begin(), first_row}, separator, rows);

  for (std::size_t line = first_row - lines.begin() + 1; line <= lines.size(); ++line) {
    const Cells cells = split(lines[line - 1], separator);
    if (cells.empty()) continue;
    if (cells.size() > count || cells.size() <= std::ranges::max(places)) {
      const bool commas_may_be_decimal = separator == ',' && cells.size() > count;
      rows.fail(line,
                fmt::format("expected {} columns, found {}; with no header, they are r, energy and force{}",
                            count, cells.size(),
                            commas_may_be_decimal ? ". Decimal commas need semicolons between columns" : ""));
    }
    rows.add(line, rows.number(line, cells[places[0]], "r"), cells[places[1]], cells[places[2]]);
  }
  return rows.finish(first_row - lines.begin() + 1);
}

}  // namespace

TableRows read_table_file(const Path& file, const std::string& keyword) {
  if (lower_case(file.extension().string()) != ".csv") return read_lammps_table(file, keyword);
  if (!keyword.empty()) {
    throw InputError(
        fmt::format("{}: a CSV has no sections, so leave out the keyword {}", file.string(), quote(keyword)));
  }
  return read_csv_table(file);
}

}  // namespace forcelink
