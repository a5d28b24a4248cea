#include <fmt/ranges.h>

#include "gridcube/core/process.hpp"
#include "gridcube/core/registry.hpp"
#include "gridcube/results/pending_file.hpp"
#include "gridcube/study/study.hpp"

namespace gridcube::study {
namespace {

class Submitter {
 public:
  Submitter(const Study& study, const Folder& folder)
      : study_(study), folder_(folder.path() / "slurm") {
    std::filesystem::create_directories(folder_);
  }

  // Options go on sbatch's command line and not into #SBATCH lines, where quoting has other rules.
  std::string submit(const std::string& name, Texts flags, const std::string& body) const {
    const std::filesystem::path script = folder_ / (name + ".sh");
    PendingFile(script, true)
        .publish(fmt::format("#!/bin/bash\n{}\n{}\n", study_.slurm.setup, body));
    flags.insert(flags.end(), {"--parsable", "--job-name=gridcube-" + name, "--output=%x-%j.out",
                               "--chdir=" + folder_.string()});
    flags.insert(flags.end(), study_.slurm.flags.begin(), study_.slurm.flags.end());
    std::string command = "sbatch";
    for (const std::string& flag : flags) command += " " + shell_quote(flag);

    const ScratchFolder scratch;
    const int status = run_shell(fmt::format("{} {} >{}", command, shell_quote(script.string()),
                                             shell_quote((scratch.path() / "id").string())),
                                 scratch.path() / "log");
    if (status != 0)
      throw run_failed("sbatch refused {}: {}\nCheck the study's [slurm] table.", script.string(),
                       trim(tail_of(scratch.path() / "log", 2000)));
    const std::string id = tail_of(scratch.path() / "id", 200);
    return id.substr(0, id.find_first_of(";\n"));
  }

 private:
  const Study& study_;
  std::filesystem::path folder_;
};

Texts size_flags(const SlurmOptions& slurm, int ranks, int threads) {
  Texts flags{"--exclusive", fmt::format("--ntasks={}", ranks),
              fmt::format("--cpus-per-task={}", threads)};
  if (const auto per_node = slurm.ranks_per_node) {
    flags.insert(flags.end(), {fmt::format("--nodes={}", (ranks + *per_node - 1) / *per_node),
                               fmt::format("--ntasks-per-node={}", std::min(ranks, *per_node))});
  }
  return flags;
}

}  // namespace

Texts submit_to_slurm(const Study& study, const Folder& folder) {
  std::map<std::pair<int, int>, Texts> keys_by_size;
  for (const Point& point : study.points) {
    if (!folder.is_done(point))
      keys_by_size[{point.ranks, point.ranks > 0 ? point.threads : 1}].push_back(point.key);
  }
  const Submitter submitter(study, folder);
  const std::string program = shell_quote(own_program().string());
  const std::string out = shell_quote(folder.path().string());
  const std::string run_only = fmt::format("exec {} study {}{} --out {} --only ", program,
                                           shell_quote(study.file.string()), plugin_options(), out);

  Texts jobs;
  for (const auto& [size, keys] : keys_by_size) {
    const auto [ranks, threads] = size;
    if (ranks == 0) {
      jobs.push_back(submitter.submit("virtual", {"--exclusive", "--nodes=1"},
                                      run_only + std::string(virtual_points)));
      continue;
    }
    // Slurm's default MaxArraySize.
    constexpr std::size_t longest_array = 1000;
    for (std::size_t first = 0; first < keys.size(); first += longest_array) {
      const auto part =
          std::span(keys).subspan(first, std::min(longest_array, keys.size() - first));
      Texts flags = size_flags(study.slurm, ranks, threads);
      flags.push_back(fmt::format("--array=0-{}", part.size() - 1));
      jobs.push_back(
          submitter.submit(fmt::format("ranks-{}x{}-{}", ranks, threads, first), flags,
                           fmt::format("points=({})\n{}\"${{points[SLURM_ARRAY_TASK_ID]}}\"",
                                       fmt::join(part, " "), run_only)));
    }
  }
  Texts flags{"--ntasks=1"};
  if (!jobs.empty()) flags.push_back(fmt::format("--dependency=afterany:{}", fmt::join(jobs, ":")));
  jobs.push_back(submitter.submit(
      "report", flags,
      fmt::format("exec {0} report {1}/points --force --out {1}/report.html", program, out)));
  return jobs;
}

}  // namespace gridcube::study
