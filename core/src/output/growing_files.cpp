#include "output/growing_files.hpp"

#include "os/os.hpp"
#include "output/about.hpp"
#include "text/packing.hpp"
#include "text/replace_file.hpp"

namespace forcelink {
namespace {

namespace fs = std::filesystem;

/// A file goes by its name alone, so that a run's folder can be moved.
std::optional<Extent> kept_of(const fs::path& file, const std::string& key, const Sections* saved) {
  if (saved == nullptr || os::is_stream(file)) return std::nullopt;
  if (const auto section = saved->find(key); section != saved->end()) {
    std::string name;
    Extent extent;
    Unpacker(section->second)(name, extent.size, extent.crc);
    if (name == file.filename().string()) return extent;
  }
  if (fs::is_regular_file(file))
    throw InputError(file.string() + " exists, and the checkpoint does not know it");
  return std::nullopt;
}

}  // namespace

GrowingFiles::GrowingFiles(const OutputConfig& config, const std::vector<std::string>& msd_columns,
                           const Sections* saved)
    : config_(&config) {
  const auto with = [&](const std::string& key, const auto& output, const auto& action) {
    if (!output) return;
    about(
        key, [&] { action(output->file, kept_of(output->file, key, saved)); },
        saved != nullptr ? "; to go on in a new file, give it another name" : "");
  };
  std::optional<CsvFile::Written> kept_log, kept_msd;
  with("log.file", config.log, [&](const fs::path& file, std::optional<Extent> kept) {
    if (kept) kept_log = CsvFile::check(file, config.log->columns, *kept);
  });
  with("msd.file", config.msd, [&](const fs::path& file, std::optional<Extent> kept) {
    if (kept) kept_msd = CsvFile::check(file, msd_columns, *kept);
  });
  // It checks and cuts in one call, so it is the last to be checked and the first to be changed.
  with("trajectory.file", config.trajectory, [&](const fs::path& file, std::optional<Extent> kept) {
    trajectory_.emplace(file, kept ? kept->size : 0, kept ? kept->crc : 0);
  });
  if (config.log) about("log.file", [&] { log_.emplace(config.log->file, config.log->columns, kept_log); });
  if (config.msd) about("msd.file", [&] { msd_.emplace(config.msd->file, msd_columns, kept_msd); });

  const auto watch = [](std::optional<WatchedFile>& watched, const auto& output) {
    if (output && !os::is_stream(output->file)) watched.emplace(output->file);
  };
  watch(trajectory_watch_, config.trajectory);
  watch(log_watch_, config.log);
  watch(msd_watch_, config.msd);
}

void GrowingFiles::write(std::optional<WatchedFile>& watch, const std::function<void()>& action) {
  if (watch) {
    if (!watch->is_intact()) has_lost_output_ = true;
    action();
    return watch->note_write();
  }
  try {
    action();
  } catch (const Error& error) {
    stream_failure_ = error.what();
    has_lost_output_ = true;
  }
}

void GrowingFiles::write_log(const std::vector<std::vector<double>>& rows) {
  write(log_watch_, [&] { log_->write_rows(rows); });
}

void GrowingFiles::write_msd(const std::vector<double>& row) {
  write(msd_watch_, [&] { msd_->write(row); });
}

void GrowingFiles::write_frame(const System& frame, std::uint64_t step, double time, const Bodies& bodies) {
  write(trajectory_watch_, [&] { trajectory_->append(frame, step, time, bodies); });
}

void GrowingFiles::save(Sections& sections) const {
  const auto note = [&](const char* key, const fs::path& file, const Extent& extent) {
    if (fs::is_regular_file(file) && !os::is_stream(file)) sync_file(file);
    sections[key] = pack(file.filename().string(), extent.size, extent.crc);
  };
  if (trajectory_)
    note("trajectory.file", config_->trajectory->file, {trajectory_->frame_count(), trajectory_->checksum()});
  if (log_) note("log.file", config_->log->file, log_->extent());
  if (msd_) note("msd.file", config_->msd->file, msd_->extent());
}

std::vector<std::string> GrowingFiles::recover() {
  std::vector<std::string> losses;
  for (std::optional<WatchedFile>* const watch : {&log_watch_, &trajectory_watch_, &msd_watch_}) {
    if (*watch && !(*watch)->is_intact()) losses.push_back((*watch)->recover());
  }
  if (!stream_failure_.empty()) losses.push_back(stream_failure_);
  if (!losses.empty()) has_lost_output_ = true;
  return losses;
}

}  // namespace forcelink
