#include "output/own_files.hpp"

#include <algorithm>
#include <string>

#include <forcelink/error.hpp>

#include "text/packing.hpp"

namespace forcelink {
namespace {

constexpr const char* own_files_section = "replaced_files";

}  // namespace

// Files go by their names alone, so that a run's folder can be moved.
std::vector<std::filesystem::path> OwnFiles::foreign_at_start(const Sections* saved) {
  if (saved == nullptr) return files_of(*config_);
  std::vector<std::filesystem::path> files;
  if (const auto section = saved->find(own_files_section); section != saved->end()) {  // 0.1.0 wrote none
    std::vector<std::string> names;
    Unpacker(section->second)(names);
    files = replaced_files_of(*config_);
    std::erase_if(files, [&](const std::filesystem::path& file) {
      return file == config_->checkpoint->file || std::ranges::count(names, file.filename().string()) > 0;
    });
  }
  owns_final_state_ = config_->final_state && std::ranges::count(files, *config_->final_state) == 0;
  return files;
}

std::vector<std::filesystem::path> OwnFiles::foreign_after_pause() {
  std::vector<std::filesystem::path> files = changed_files(stamps_);
  const std::vector<std::filesystem::path> replaced = replaced_files_of(*config_);
  for (const std::filesystem::path& file : files) {
    if (std::ranges::count(replaced, file) == 0)
      throw InputError(file.string() + " has been changed or removed since this simulation last wrote it");
  }
  stamps_.clear();
  return files;
}

void OwnFiles::save(Sections& sections) const {
  std::vector<std::string> names;
  if (owns_final_state_ && config_->final_state) names.push_back(config_->final_state->filename().string());
  if (config_->rdf) names.push_back(config_->rdf->file.filename().string());
  for (const TableConfig& table : config_->tables) names.push_back(table.file.filename().string());
  if (config_->report) names.push_back(config_->report->filename().string());
  sections[own_files_section] = pack(names);
}

}  // namespace forcelink
