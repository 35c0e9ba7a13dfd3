#include "simulation/agreement.hpp"

#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <forcelink/error.hpp>

#include "builder/isolate.hpp"
#include "parallel/wire.hpp"
#include "plugins/cache.hpp"
#include "plugins/force_registry.hpp"
#include "text/force_inputs.hpp"

namespace forcelink {
namespace {

struct Fingerprint {
  std::string file, code, tables;
};

/// A later stage must not read the source again.
std::string source_digest(const Source& source, ForceInputs& inputs) {
  return *inputs.once<std::string>(name_in_inputs(source), [&] {
    return std::make_shared<std::string>(digest({builder::isolate(source.file, {}, source.text).own_text}));
  });
}

/// Of the library's file when this rank first used it. The loaded code does not change with the file.
std::string library_digest(const Force& force) {
  static std::map<std::pair<std::filesystem::path, const void*>, std::string> digests;
  std::string& known = digests[{force.info().file, force.code(Precision::full)}];
  if (known.empty()) known = digest({builder::read_text(force.info().file)});
  return known;
}

/// A formula and a source's text came from the first rank. Files were opened by each.
Fingerprint fingerprint_of(const Interaction& interaction) {
  Fingerprint found;
  if (const auto* const source = std::get_if<Source>(&interaction.choice)) {
    found.code = source_digest(*source, *interaction.inputs);
  } else if (interaction.force->formula() == nullptr) {
    found.code = library_digest(*interaction.force);
  }
  if (!found.code.empty()) found.file = std::filesystem::absolute(interaction.force->info().file).string();
  std::vector<std::string_view> blocks;
  for (const Interaction::Part& part : interaction.parts) {
    for (const Potential::Block& block : part.potential->blocks)
      blocks.emplace_back(reinterpret_cast<const char*>(block.data.data()), block.data.size());
  }
  found.tables = digest(blocks);
  return found;
}

}  // namespace

void agree_on_force(const Interaction& interaction, const Communicator& ranks) {
  if (!ranks.are_several()) return;
  const std::string title = interaction.force->title();
  for (const Interaction::Part& part : interaction.parts) {
    if (interaction.scope == Scope::pair && reach_of(part.cutoff) == Reach::unlimited) {
      throw ArgumentError("cutoff",
                          fmt::format("{} has none here, so it needs all particles on one rank", title));
    }
  }
  const Fingerprint mine = fingerprint_of(interaction);
  const std::vector<std::string> all = ranks.to_first(wire::encoded(mine));
  for (std::size_t rank = 1; rank < all.size(); ++rank) {
    const auto theirs = wire::decoded<Fingerprint>(all[rank]);
    if (theirs.code != mine.code) {
      throw ArgumentError(
          "force",
          fmt::format("the ranks have loaded different plugins for {}: {} on rank 0, and {} on rank {}",
                      title, mine.file, theirs.file, rank));
    }
    if (theirs.tables != mine.tables) {
      throw ArgumentError(
          "params",
          fmt::format("{} has other tables on rank {} than on rank 0. Are its files the same there?", title,
                      rank));
    }
  }
}

std::string describe_devices(const std::string& mine, const Communicator& ranks) {
  if (!ranks.are_several()) return mine;
  const std::vector<std::string> all = ranks.to_first(mine);
  std::vector<std::string> kinds;
  for (auto device = all.begin(); device != all.end(); ++device) {
    if (std::ranges::find(all, *device) != device) continue;
    const auto count = std::ranges::count(all, *device);
    kinds.push_back(fmt::format("{} rank{} on {}", count, count == 1 ? "" : "s", *device));
  }
  return fmt::format("{}", fmt::join(kinds, "; "));
}

}  // namespace forcelink
