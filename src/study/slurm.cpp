#include <fmt/ranges.h>

#include "gridcube/core/process.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/registry.hpp"
#include "gridcube/results/pending_file.hpp"
#include "study/file_lock.hpp"
#include "study/folder.hpp"
#include "study/part.hpp"

namespace gridcube::study {
namespace {

std::string ask_slurm(const std::string& command) {
  const ScratchFolder scratch;
  const std::filesystem::path answer = scratch.path() / "answer";
  if (run_shell(fmt::format("{} >{}", command, shell_quote(answer.string())),
                scratch.path() / "log") != 0) {
    throw run_failed(
        "{} failed: {}\nCheck the study's [slurm] table. `squeue --me` shows any jobs that were "
        "already submitted.",
        command.substr(0, command.find(' ')), trim(tail_of(scratch.path() / "log", 2000)));
  }
  return tail_of(answer, 1 << 20);
}

// The site's own limits. 0 means that it allows no arrays.
std::size_t longest_job_array() {
  const std::string configuration = ask_slurm("scontrol show config");
  std::size_t longest = 1000;
  for (const std::string_view key : {"MaxArraySize", "max_array_tasks"}) {
    const std::size_t at = configuration.find(key);
    if (at != std::string::npos)
      longest = std::min<std::size_t>(
          longest, std::stoul(configuration.substr(configuration.find('=', at) + 1)));
  }
  return longest;
}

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

    const std::string id = ask_slurm(command + " " + shell_quote(script.string()));
    return id.substr(0, id.find_first_of(";\n"));
  }

 private:
  const Study& study_;
  std::filesystem::path folder_;
};

Duration parse_time_limit(std::string_view text) {
  if (trim(text).find_first_not_of("0123456789.eE+") == std::string_view::npos)
    throw bad_input(
        "{0} is minutes to Slurm, but seconds everywhere else in Gridcube.\nAdd a unit, like "
        "\"{1}min\".",
        quote(text), text);
  return parse_positive_duration(text);
}

Texts size_flags(const SlurmOptions& slurm, int ranks, int threads) {
  Texts flags{"--exclusive", fmt::format("--ntasks={}", ranks),
              fmt::format("--cpus-per-task={}", threads)};
  if (const auto per_node = slurm.ranks_per_node) {
    flags.insert(flags.end(), {fmt::format("--nodes={}", (ranks + *per_node - 1) / *per_node),
                               fmt::format("--ntasks-per-node={}", std::min(ranks, *per_node))});
  }
  return flags;
}

// The points of one job array. An anchor is recorded first, in a job of its own size.
struct JobGroup {
  enum Stage { alone, anchor, after_anchor };
  static constexpr std::array names{"ranks", "anchor", "anchored"};

  Stage stage;
  int ranks;
  int threads;

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 of a comparison for a pointer.
  auto operator<=>(const JobGroup&) const = default;
};

JobGroup job_group_of(const Point& point) {
  JobGroup group{JobGroup::alone, point.ranks, point.ranks > 0 ? point.threads : 1};
  if (point.anchor)
    group.stage = point.anchor->key == point.key ? JobGroup::anchor : JobGroup::after_anchor;
  return group;
}

std::string after_jobs(const Texts& jobs) {
  return fmt::format("--dependency=afterany:{}", fmt::join(jobs, ":"));
}

}  // namespace

SlurmOptions read_slurm(const TomlFile& file) {
  const toml::table* table = file.root()["slurm"].as_table();
  if (!file.root().contains("slurm")) return {};
  if (table == nullptr)
    throw bad_input("{}: write Slurm's options under [slurm].",
                    file.place(*file.root().get("slurm")));
  file.check_keys(*table, std::to_array<std::string_view>({"partition", "account", "time",
                                                           "ranks_per_node", "setup", "options"}));
  const auto text = [&](std::string_view key) { return file.text(*table->get(key)); };
  SlurmOptions slurm;
  for (const char* key : {"partition", "account"}) {
    if (table->contains(key)) slurm.flags.push_back(fmt::format("--{}={}", key, text(key)));
  }
  if (table->contains("time")) {
    slurm.flags.push_back(fmt::format("--time={}", std::chrono::ceil<std::chrono::minutes>(
                                                       file.get(*table, "time", parse_time_limit))
                                                       .count()));
  }
  if (table->contains("ranks_per_node"))
    slurm.ranks_per_node =
        static_cast<int>(file.get(*table, "ranks_per_node", whole_in(1, limits::nodes)));
  if (table->contains("setup")) slurm.setup = text("setup");
  if (const toml::array* options = (*table)["options"].as_array()) {
    for (const toml::node& option : *options) slurm.flags.push_back(file.text(option));
  } else if (table->contains("options")) {
    const std::string words = text("options");
    for (const std::string_view word : split(words, ' ')) slurm.flags.emplace_back(word);
    std::erase(slurm.flags, "");
  }
  return slurm;
}

Texts submit_to_slurm(const Study& study, const std::filesystem::path& path) {
  const FileLock lock = lock_folder(path, FileLock::Mode::shared);
  Folder folder(study, path);
  folder.set_aside_other_points();
  std::map<JobGroup, Texts> keys_by_group;
  for (const Point& point : study.points) {
    if (!folder.settle(point)) keys_by_group[job_group_of(point)].push_back(point.key);
  }
  const Submitter submitter(study, folder);
  const std::string program = shell_quote(own_program().string());
  const std::string out = shell_quote(folder.path().string());
  const std::string run_only = fmt::format("exec {} study {}{} --out {} --only ", program,
                                           shell_quote(study.file.string()), plugin_options(), out);

  const std::size_t longest_array = std::max<std::size_t>(longest_job_array(), 1);
  Texts jobs;
  Texts anchor_jobs;
  for (const auto& [group, keys] : keys_by_group) {
    const auto [stage, ranks, threads] = group;
    if (ranks == 0) {
      jobs.push_back(submitter.submit("virtual", {"--exclusive", "--nodes=1"},
                                      run_only + std::string(virtual_points)));
      continue;
    }
    for (std::size_t first = 0; first < keys.size(); first += longest_array) {
      const auto part =
          std::span(keys).subspan(first, std::min(longest_array, keys.size() - first));
      Texts flags = size_flags(study.slurm, ranks, threads);
      if (longest_array > 1) flags.push_back(fmt::format("--array=0-{}", part.size() - 1));
      if (stage == JobGroup::after_anchor && !anchor_jobs.empty())
        flags.push_back(after_jobs(anchor_jobs));
      jobs.push_back(submitter.submit(
          fmt::format("{}-{}x{}-{}", JobGroup::names[stage], ranks, threads, first), flags,
          fmt::format("points=({})\n{}\"${{points[${{SLURM_ARRAY_TASK_ID:-0}}]}}\"",
                      fmt::join(part, " "), run_only)));
      if (stage == JobGroup::anchor) anchor_jobs.push_back(jobs.back());
    }
  }
  Texts flags{"--ntasks=1"};
  if (!jobs.empty()) flags.push_back(after_jobs(jobs));
  jobs.push_back(submitter.submit(
      "report", flags,
      fmt::format("exec {0} report {1}/points --force --out {1}/report.html", program, out)));
  return jobs;
}

}  // namespace gridcube::study
