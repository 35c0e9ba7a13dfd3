// A folder with a config, in which jobs are run.
#pragma once

#include <filesystem>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/targets.hpp"

namespace forcelink::testing {

using Columns = std::map<std::string, std::vector<double>>;

class Study {
 public:
  explicit Study(const std::string& config,
                 Options options = {.device = "cpu", .precision = Precision::full, .threads = 1})
      : options_(std::move(options)) {
    folder.write("sim.json", config);
    options_.on_message = [this](const std::string& message) { messages += message + '\n'; };
  }

  [[nodiscard]] Job job(const Overrides& overrides = {}) const {
    return Job(path("sim.json"), options_, overrides);
  }

  [[nodiscard]] Job resumed(const Overrides& overrides = {}) const {
    Job result = job(overrides);
    result.resume();
    return result;
  }

  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return folder.path() / name; }
  [[nodiscard]] std::string read(const std::string& name) const { return read_file(path(name)); }

  /// Of a CSV file with no quotes.
  [[nodiscard]] Columns columns(const std::string& name) const {
    std::istringstream lines(read(name));
    std::vector<std::string> names;
    Columns result;
    bool header = true;
    for (std::string line; std::getline(lines, line); header = false) {
      std::istringstream cells(line);
      std::size_t index = 0;
      for (std::string cell; std::getline(cells, cell, ','); ++index) {
        if (header) {
          names.push_back(cell);
        } else {
          result[names.at(index)].push_back(std::stod(cell));
        }
      }
    }
    return result;
  }

  TemporaryFolder folder;
  std::string messages;

 private:
  Options options_;
};

}  // namespace forcelink::testing
