// What the README and the manual show is what runs.

#include "support/files.hpp"
#include "support/targets.hpp"

namespace forcelink::testing {
namespace {

namespace fs = std::filesystem;

const fs::path root = examples / ".." / "..";

TEST(Docs, TheReadmeShowsTheDemosFiles) {
  for (const char* name : {"bump.cu", "sim.json"}) {
    EXPECT_THAT(read_file(root / "README.md"),
                ::testing::HasSubstr(read_file(examples / "first_force" / name)));
  }
}

TEST(Docs, EveryPluginInTheGuideBuilds) {
  const std::string guide = read_file(root / "docs" / "forces.md") + read_file(root / "docs" / "routes.md") +
                            read_file(root / "docs" / "beyond_pairs.md") +
                            read_file(root / "docs" / "many_body.md");
  const std::string opening = "```cpp\n#include <forcelink/plugin.hpp>\n";
  std::string source;
  std::size_t samples = 0;
  for (std::size_t at = guide.find(opening); at != std::string::npos;
       at = guide.find(opening, at + 1), ++samples) {
    const std::size_t start = guide.find('\n', at);
    source += guide.substr(start, guide.find("```", start) - start);
  }
  const TemporaryFolder folder;
  EXPECT_EQ(build_plugin(folder.write("guide.cu", source), folder.path()).warnings, "");
  EXPECT_GT(samples, 0);
  EXPECT_GE(list_plugins({folder.path()}).forces.size(), list_plugins().forces.size() + samples);
}

}  // namespace
}  // namespace forcelink::testing
