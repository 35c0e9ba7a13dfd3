#include <algorithm>
#include <iostream>
#include <map>
#include <utility>

#include <fmt/format.h>

#include <forcelink/check.hpp>
#include <forcelink/error.hpp>
#include <forcelink/job.hpp>

#include "commands.hpp"
#include "write_file.hpp"

namespace forcelink::cli {
namespace {

std::string_view label(Verdict verdict) {
  switch (verdict) {
    case Verdict::passed:
      return "passed";
    case Verdict::skipped:
      return "skipped";
    case Verdict::warning:
      return "warning";
    case Verdict::failed:
      break;
  }
  return "FAILED";
}

void print(const Finding& finding, std::size_t test_width) {
  std::string text = fmt::format("  {:<7}  {:<{}}  ", label(finding.verdict), finding.test, test_width);
  const std::string margin(text.size(), ' ');
  for (const char c : finding.detail) {
    text += c;
    if (c == '\n') text += margin;
  }
  std::cout << text.substr(0, text.find_last_not_of(" \n") + 1) << '\n';
}

}  // namespace

void check(const std::filesystem::path& config, Options options, const Overrides& overrides,
           const std::filesystem::path& plot) {
  options.on_message = [](const std::string& message) { std::cerr << message << '\n'; };
  const CheckReport report = Job(config, std::move(options), overrides).check();

  std::size_t test_width = 1;
  std::map<Verdict, int> counts;
  for (const InteractionReport& interaction : report) {
    for (const Finding& finding : interaction.findings) {
      test_width = std::max(test_width, finding.test.size());
      ++counts[finding.verdict];
    }
  }
  for (const InteractionReport& interaction : report) {
    std::cout << interaction.description << '\n';
    for (const Finding& finding : interaction.findings) print(finding, test_width);
    std::cout << '\n';
  }
  if (report.empty()) std::cout << "The config has no interactions.\n";
  std::cout << fmt::format("{} passed, {} failed, {} with a warning, {} skipped\n", counts[Verdict::passed],
                           counts[Verdict::failed], counts[Verdict::warning], counts[Verdict::skipped]);

  if (!plot.empty()) {
    write_file(plot, plot_svg(report));
    std::cerr << "wrote " << plot.string() << '\n';
  }
  if (counts[Verdict::failed] > 0) throw Error(config.string() + ": a force failed its check");
}

}  // namespace forcelink::cli
