#include "config/lammps_config.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "builder/cache.hpp"
#include "config/coeffs_table.hpp"
#include "config/json_values.hpp"
#include "text/line_reader.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

using StyleRole = LammpsStyle::Role;

/// In the order of LammpsStyle::Kind.
const std::vector<std::string> keys_of_kinds = {"between", "bonds", "angles", "dihedrals", "impropers"};

/// 1/(4 pi epsilon_0) from CODATA 2018, as plugins have it.
double coulomb_constant_in(Units units) {
  constexpr double in_si = 8.9875517923e9, charge = 1.602176634e-19, in_metal = in_si * charge * 1e10;
  constexpr std::array constants = {1.0, in_metal * (charge * 6.02214076e23 / 4184), in_metal, in_si};
  return constants.at(static_cast<std::size_t>(units));
}

/// The style's name, and then its arguments.
std::vector<std::string> read_style_words(const JsonCursor& entry) {
  const JsonCursor value = entry.at("lammps_style");
  const std::string text = value.string();
  const std::vector<std::string_view> words = split(text, " \t");
  if (words.empty()) value.fail_expected(R"(a style with its arguments, such as "lj/cut 2.5")");
  return {words.begin(), words.end()};
}

const LammpsStyle* find_style(std::size_t kind, std::string_view name) {
  const auto found = std::ranges::find_if(
      lammps_styles(), [&](const LammpsStyle& style) { return style.kind == kind && style.name == name; });
  return found == lammps_styles().end() ? nullptr : &*found;
}

const LammpsStyle& read_style(const JsonCursor& entry) {
  const std::string key = entry.one_of_keys(keys_of_kinds);
  const std::size_t kind = std::ranges::find(keys_of_kinds, key) - keys_of_kinds.begin();
  const std::string name = read_style_words(entry)[0];
  if (const LammpsStyle* const style = find_style(kind, name)) return *style;
  std::vector<std::string_view> known;
  for (const LammpsStyle& style : lammps_styles()) {
    if (style.kind == kind) known.push_back(style.name);
  }
  entry.at("lammps_style")
      .fail(fmt::format(
          "{}; the styles for {} are {}",
          name.starts_with("hybrid") ? "hybrid styles are not read" : "unknown style " + quote(name),
          quote(key), fmt::join(known, ", ")));
}

Mean read_mixing_rule(const JsonCursor& entry, const LammpsStyle& style) {
  const std::optional<JsonCursor> mix = entry.find("mix");
  return mix ? static_cast<Mean>(read_choice(*mix, "rule", {"arithmetic", "geometric"})) : style.mix;
}

double read_dielectric(const JsonCursor& entry) {
  const std::optional<JsonCursor> dielectric = entry.find("dielectric");
  return dielectric ? read_positive(*dielectric) : 1;
}

bool is_of_charges(const LammpsStyle::Piece& piece) {
  return piece.role == StyleRole::of_charges || piece.role == StyleRole::long_range;
}

/// A key that nothing in the style would read must not be passed over.
void refuse_idle_keys(const JsonCursor& entry, const LammpsStyle& style) {
  const auto refuse_unless = [&](bool is_read, std::initializer_list<const char*> keys) {
    if (!is_read) refuse_keys(entry, keys, "does not go with " + command_of(style));
  };
  const auto has = [&](StyleRole role) {
    return std::ranges::count(style.pieces, role, &LammpsStyle::Piece::role) > 0;
  };
  const bool is_pair = style.kind == LammpsStyle::pair;
  const bool reads_pairs =
      std::ranges::any_of(style.pieces, [](const auto& piece) { return !piece.pair_style.empty(); });
  refuse_keys(entry, {"cutoff"},
              R"(a style's cutoff is among its arguments, as in "lammps_style": "lj/cut 2.5")");
  refuse_unless(false, {"force", "model", "energy_formula", "force_formula", "source", "source_text",
                        "constants", "params", "per_type", "on", "from", "wall", "switch", "ends"});
  refuse_unless(is_pair, {"bonded_weights"});
  refuse_unless(is_pair && !std::ranges::all_of(style.pieces, is_of_charges), {"shift"});
  refuse_unless(has(StyleRole::with_tail), {"tail"});
  refuse_unless(has(StyleRole::long_range), {"long_range"});
  refuse_unless(style.mix != Mean::none || reads_pairs, {"mix"});
  refuse_unless(std::ranges::any_of(style.pieces, is_of_charges) || reads_pairs, {"dielectric"});
}

Ending ending_of_piece(const JsonCursor& entry, const LammpsStyle::Piece& piece) {
  if (piece.role == StyleRole::of_charges) return Shift::no;
  if (piece.role != StyleRole::long_range) return read_ending(entry, /*with_long_range=*/false);
  const std::optional<JsonCursor> long_range = entry.find("long_range");
  return long_range ? read_long_range(*long_range) : LongRange{};
}

std::optional<BondedWeights> weights_of_piece(const JsonCursor& entry, const LammpsStyle::Piece& piece) {
  const std::optional<JsonCursor> weights = entry.find("bonded_weights");
  if (!weights) return {};
  if (!is_object(*weights)) return read_bonded_weights(*weights);
  weights->allow_keys({"lj", "coul"});
  return read_bonded_weights(weights->at(is_of_charges(piece) ? "coul" : "lj"));
}

void add_params(const LammpsStyle::Expressions& expressions, const CoeffsTable& table, Parameters& params) {
  for (const auto& [name, expression] : expressions) params[name] = table.value_of(expression);
}

InteractionConfig interaction_of_piece(const JsonCursor& entry, decltype(InteractionConfig::scope) scope,
                                       const LammpsStyle::Piece& piece, const CoeffsTable& table) {
  InteractionConfig interaction{entry.place(), {}, std::move(scope), {piece.force, {}}, piece.label};
  entry.place().blame([&] { add_params(piece.params, table, interaction.potential.params); });
  return interaction;
}

}  // namespace

const LammpsCoeffs& LammpsEntries::file_of(const JsonCursor& entry) {
  const std::optional<JsonCursor> named = entry.find("coeffs");
  const char* const remedy = R"(name a LAMMPS data file in "coeffs")";
  if (!named && !system_file_) entry.fail(fmt::format("the config's system has no file; {}", remedy));
  const std::filesystem::path file = named ? named->path(folder_) : system_file_.value_or("");
  if (!files_.contains(file)) {
    try {
      files_.emplace(file, std::make_shared<LammpsCoeffs>(file, units_));
    } catch (const InputError& error) {
      if (named) named->fail(error.what());
      entry.fail(fmt::format("{}. If the system's file is of another format, {}", error.what(), remedy));
    }
  }
  return *files_.at(file);
}

CoeffsTable LammpsEntries::table_of(const JsonCursor& entry, const LammpsStyle& style, bool reads_arguments) {
  NamedNumbers settings = {{"C", coulomb_constant_in(units_)}, {"dielectric", read_dielectric(entry)}};
  if (reads_arguments) {
    const std::vector<std::string> words = read_style_words(entry);
    entry.at("lammps_style").place().blame([&] {
      name_numbers(std::span(words).subspan(1), style.arguments, "arguments of " + command_of(style),
                   settings);
      for (const LammpsStyle::Piece& piece : style.pieces) {
        if (style.kind == LammpsStyle::pair && settings.at(piece.cutoff) <= 0)
          throw InputError("the cutoff must be positive");
      }
    });
  }
  const LammpsCoeffs& file = file_of(entry);
  const Mean mix = read_mixing_rule(entry, style);
  CoeffsTable table = entry.place().blame([&] { return CoeffsTable(file, style, settings, mix); });
  if (table.heading().empty()) return table;

  std::string text;
  for (const std::string& name : file.type_names[style.kind]) text += name + '\n';
  for (const CoeffsSection::Row& row : file.sections.at(table.heading()).rows)
    text += fmt::format("{}\n", fmt::join(row.fields, " "));
  const std::optional<JsonCursor> named = entry.find("coeffs");
  digests_[table.heading() + (named ? " of " + named->string() : "")] = builder::digest({text});
  std::error_code unreadable;
  if (system_file_ && std::filesystem::equivalent(file.file, *system_file_, unreadable))
    system_sections_.insert(table.heading());
  return table;
}

/// In LAMMPS, a bonded style that reads a pair style's coefficients shares its settings.
void LammpsEntries::require_agreement(const JsonCursor& entry, const LammpsStyle& pair_style) {
  const auto reads_it = [&](const LammpsStyle& style) {
    return std::ranges::count(style.pieces, pair_style.name, &LammpsStyle::Piece::pair_style) > 0;
  };
  if (std::ranges::none_of(lammps_styles(), reads_it)) return;
  const std::pair settings{read_mixing_rule(entry, pair_style), read_dielectric(entry)};
  if (pair_settings_.try_emplace(&pair_style, settings).first->second != settings)
    entry.fail(fmt::format(R"(an earlier entry that reads the coefficients of {} has another "mix" or )"
                           R"("dielectric"; give both entries the same)",
                           command_of(pair_style)));
}

std::vector<InteractionConfig> LammpsEntries::read_pair(const JsonCursor& entry, const LammpsStyle& style) {
  const JsonCursor sets = entry.at("between");
  sets.expect_size(2);
  const CoeffsTable table = table_of(entry, style, /*reads_arguments=*/true);
  require_agreement(entry, style);
  std::vector<InteractionConfig> interactions;
  for (const LammpsStyle::Piece& piece : style.pieces) {
    PairConfig scope{sets.at(0).name(),
                     sets.at(1).name(),
                     entry.place().blame([&] { return table.cutoff(piece.cutoff); }),
                     ending_of_piece(entry, piece),
                     /*one_way=*/false,
                     weights_of_piece(entry, piece)};
    if (!file_of(entry).type_names[LammpsStyle::bond].empty())
      weights_.emplace_back(entry.place(), scope.bonded_weights);
    interactions.push_back(interaction_of_piece(entry, std::move(scope), piece, table));
  }
  return interactions;
}

std::vector<InteractionConfig> LammpsEntries::read_bonded(const JsonCursor& entry, const LammpsStyle& style) {
  const std::string type = entry.at(keys_of_kinds[style.kind]).name();
  const CoeffsTable table = table_of(entry, style, /*reads_arguments=*/true);
  std::vector<InteractionConfig> interactions;
  for (const LammpsStyle::Piece& piece : style.pieces) {
    const BondedConfig scope{static_cast<Bonded>(style.kind - LammpsStyle::bond), type,
                             piece.role == StyleRole::on_ends};
    const std::vector<double> strengths =
        entry.place().blame([&] { return table.values_for(type, piece.params[0].second); });
    if (scope.is_on_ends && std::ranges::count(strengths, 0.0) == std::ssize(strengths)) continue;
    interactions.push_back(interaction_of_piece(entry, scope, piece, table));
    if (const LammpsStyle* const pair_style = find_style(LammpsStyle::pair, piece.pair_style)) {
      add_params(piece.pair_params, table_of(entry, *pair_style, /*reads_arguments=*/false),
                 interactions.back().potential.params);
      require_agreement(entry, *pair_style);
      dihedrals_have_pairs_ = true;
    }
  }
  return interactions;
}

std::vector<InteractionConfig> LammpsEntries::read_interactions(const JsonCursor& entry) {
  const LammpsStyle& style = read_style(entry);
  refuse_idle_keys(entry, style);
  std::vector<InteractionConfig> interactions =
      style.kind == LammpsStyle::pair ? read_pair(entry, style) : read_bonded(entry, style);
  const std::string name = read_interaction_name(entry);
  for (InteractionConfig& interaction : interactions) {
    interaction.potential.coeffs_file = file_of(entry).file;
    if (!name.empty()) interaction.name = style.pieces.size() == 1 ? name : name + '_' + interaction.label;
  }
  return interactions;
}

double LammpsEntries::read_rest_value(const JsonCursor& entry) {
  const LammpsStyle& style = read_style(entry);
  if (style.rest == nullptr)
    entry.at("lammps_style")
        .fail(command_of(style) + " has no coefficient that is a length or an angle at rest");
  const JsonCursor type = entry.at(keys_of_kinds[style.kind]);
  const CoeffsTable table = table_of(entry, style, /*reads_arguments=*/true);
  const std::string name = type.name();
  const std::vector<double> values = type.place().blame([&] { return table.values_for(name, style.rest); });
  if (std::ranges::count(values, values[0]) != std::ssize(values))
    type.fail("the types have different values at rest; give an entry for each");
  return values[0];
}

void LammpsEntries::check_bonded_weights(const std::optional<Exclusions>& exclusions) const {
  for (const auto& [place, weights] : weights_) {
    if (!weights && !exclusions)
      place.fail(R"(the file has bonds, and not the script's special_bonds; give "bonded_weights" here, or )"
                 R"(the config's "exclude". LAMMPS's default is "bonded_weights": [0, 0, 0])");
    const bool has_one_four = weights ? weights->back() != 0 : !exclusions.value_or(Exclusions()).one_four;
    if (dihedrals_have_pairs_ && has_one_four)
      place.fail(R"(the weights of the Dihedral Coeffs give the 1-4 pairs their forces, so they would count )"
                 R"(twice; leave them out here with "bonded_weights" or "exclude")");
  }
}

}  // namespace forcelink
