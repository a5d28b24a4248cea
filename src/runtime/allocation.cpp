#include "gridcube/runtime/allocation.hpp"
#include "core/control_group.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <fstream>
#include <map>
#include <set>

namespace gridcube {
namespace {

// Hardware threads of one core are not independent, so they count once.
std::vector<int> usable_cores() {
  std::array<cpu_set_t, 8> mask{};
  sched_getaffinity(0, sizeof mask, mask.data());
  std::set<int> cores;
  for (int cpu = 0; cpu < static_cast<int>(sizeof mask * CHAR_BIT); ++cpu) {
    if (!CPU_ISSET_S(cpu, sizeof mask, mask.data())) continue;
    int first_sibling = cpu;
    std::ifstream(
        fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu)) >>
        first_sibling;
    cores.insert(first_sibling);
  }
  return {cores.begin(), cores.end()};
}

double quota_in_cores() {
  double least = INFINITY;
  for (const std::filesystem::path& group : control_groups("cpu")) {
    double quota = 0;
    double period = 0;
    const bool limited = std::ifstream(group / "cpu.max") >> quota >> period ||
                         (std::ifstream(group / "cpu.cfs_quota_us") >> quota &&
                          std::ifstream(group / "cpu.cfs_period_us") >> period);
    if (limited && quota > 0) least = std::min(least, quota / period);
  }
  return std::isinf(least) ? 0 : least;
}

// Ranks that can only use some set of cores must fit in that set.
double crowding_of(const std::vector<const Site*>& sites) {
  std::map<std::vector<int>, int> ranks_by_cores;
  std::set<int> all;
  for (const Site* site : sites) {
    ++ranks_by_cores[site->cores];
    all.insert(site->cores.begin(), site->cores.end());
  }
  ranks_by_cores.try_emplace({all.begin(), all.end()}, 0);

  double worst = sites[0]->quota > 0 ? static_cast<double>(sites.size()) / sites[0]->quota : 0;
  for (const auto& outer : ranks_by_cores) {
    double confined = 0;
    for (const auto& [cores, ranks] : ranks_by_cores) {
      if (std::ranges::includes(outer.first, cores)) confined += ranks;
    }
    worst = std::max(worst, confined / static_cast<double>(outer.first.size()));
  }
  return worst;
}

}  // namespace

Site Site::here() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  Site site{name.data(), name.data(), usable_cores(), quota_in_cores()};
  std::ifstream("/proc/sys/kernel/random/boot_id") >> site.machine;
  return site;
}

Allocation::Allocation(std::vector<Site> sites) : sites_(std::move(sites)) {
  std::map<std::string, int> numbers;
  for (const Site& site : sites_) {
    const auto [entry, is_new] = numbers.try_emplace(site.host, numbers.size());
    if (is_new) hosts_.push_back(site.host);
    host_of_.push_back(entry->second);
  }
}

double Allocation::crowding(int active) const {
  std::map<std::string, std::vector<const Site*>> machines;
  for (int rank = 0; rank < active; ++rank) machines[site(rank).machine].push_back(&site(rank));
  double worst = 0;
  for (const auto& machine : machines) worst = std::max(worst, crowding_of(machine.second));
  return worst;
}

}  // namespace gridcube
