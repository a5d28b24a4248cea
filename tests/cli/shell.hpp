#pragma once

#include <sys/wait.h>

#include <nlohmann/json.hpp>
#include <regex>
#include <sstream>

#include "gridcube/core/text.hpp"
#include "runtime/launcher.hpp"
#include "support/support.hpp"

namespace gridcube::test {

struct Finished {
  int status = 0;
  std::string out;
  std::string err;

  std::vector<nlohmann::json> json() const {
    EXPECT_EQ(status, 0) << err;
    std::vector<nlohmann::json> objects;
    std::istringstream lines(out);
    for (std::string line; std::getline(lines, line);)
      objects.push_back(nlohmann::json::parse(line));
    return objects;
  }

  // How many times the program spoke; the launcher adds words of its own.
  int messages() const {
    int count = 0;
    for (auto at = err.find("gridcube: "); at != std::string::npos;
         at = err.find("gridcube: ", at + 1))
      ++count;
    return count;
  }
};

// A user's shell in an empty folder, with the program and the scripts on its path.
class Shell : public testing::Test {
 protected:
  // Commands are written for Open MPI. MPICH's launcher needs none of these options.
  Finished sh(std::string command) const {
    if (!is_open_mpi())
      command = std::regex_replace(command,
                                   std::regex(" --oversubscribe| --mca mpi_yield_when_idle 1"), "");
    const Scratch streams;
    const std::string script = fmt::format(
        "cd {} && PATH={}:$PATH:{}/scripts && {{\n{}\n}} >{}/out 2>{}/err </dev/null",
        shell_quote(folder.path().string()), shell_quote(BUILD_DIR), shell_quote(SOURCE_DIR),
        command, streams.path().string(), streams.path().string());
    const int status = std::system(("bash -c " + shell_quote(script)).c_str());
    return {WEXITSTATUS(status), streams.read("out"), streams.read("err")};
  }

  Scratch folder;
};

// Four hosts in network namespaces, reached by `local-hosts mpirun hosts`.
class Hosts : public Shell {
 protected:
  void SetUp() override {
    if (!is_open_mpi()) GTEST_SKIP() << "test hosts are launched with Open MPI's options";
    if (sh("unshare --net --mount true").status != 0) GTEST_SKIP() << "test hosts need root";
    ASSERT_EQ(sh("local-hosts start hosts 4").status, 0);
  }
  void TearDown() override { sh("local-hosts stop hosts"); }

  static std::string mpirun(int ranks) {
    return fmt::format("env -u OMPI_MCA_btl local-hosts mpirun hosts --oversubscribe -n {} ",
                       ranks);
  }
};

// A real Slurm of four nodes on such hosts.
class Slurm : public Shell {
 protected:
  void SetUp() override {
    if (sh("unshare --net --mount true && test -x /usr/sbin/slurmd").status != 0)
      GTEST_SKIP() << "the test cluster needs root and Slurm";
    ASSERT_EQ(sh(std::string(own_mpi) + "local-slurm start cluster 4").status, 0);
  }
  void TearDown() override { sh("local-slurm stop cluster"); }

  // With `drain`, which waits until no job is left.
  Finished in_cluster(const std::string& command) const {
    return sh(
        fmt::format("{}eval \"$(local-slurm env cluster)\"; scripts={}\n"
                    "drain() {{ while [[ $(squeue --noheader) ]]; do sleep 0.3; done; }}\n{}",
                    own_mpi, shell_quote(SOURCE_DIR "/slurm"), command));
  }

  static std::string srun() { return is_open_mpi() ? "srun --mpi=pmix" : "srun --mpi=pmi2"; }

  static constexpr auto own_mpi =
      "unset OMPI_MCA_btl OMPI_MCA_plm OMPI_MCA_oob_tcp_if_include UCX_TLS HYDRA_IFACE; ";
};

}  // namespace gridcube::test
