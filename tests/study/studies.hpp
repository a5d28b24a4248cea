#pragma once

#include "cli/shell.hpp"

namespace gridcube::test {

// Points that ran, that were done before, and that failed.
using Counts = std::tuple<int, int, int>;

inline Counts counts_of(const Finished& run) {
  if (run.out.empty()) ADD_FAILURE() << run.err;
  const auto counts = nlohmann::json::parse(run.out);
  return {counts["done"], counts["resumed"], counts["failed"]};
}

class Study : public Shell {
 protected:
  // `before` is a line of bash to run first.
  Finished run_study(const std::string& text, const std::string& before = ":") const {
    folder.write("s.toml", text);
    return sh(before + "\ngridcube study s.toml --out out --json");
  }
  Counts study(const std::string& text, const std::string& before = ":") const {
    return counts_of(run_study(text, before));
  }
  std::string refusal(const std::string& text) const {
    const Finished run = run_study(text);
    EXPECT_EQ(run.status, 2) << text;
    return run.err;
  }

  std::vector<nlohmann::json> runs() const {
    return sh("gridcube export out --format json").json();
  }

  void write_program(const std::string& name, const std::string& script) const {
    create_directories((folder.path() / name).parent_path());
    permissions(folder.write(name, "#!/bin/bash\n" + script + "\n"),
                std::filesystem::perms::owner_all);
  }

  static constexpr auto once = "\nranks = 1\nrepeat = 1\n";
  const std::string mpi_tour = BUILD_DIR "/tests/mpi_tour";
};

}  // namespace gridcube::test
