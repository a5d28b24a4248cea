#include "replay/symbols.hpp"

#include <fstream>

#include "gridcube/core/process.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::replay {
namespace {

// `ns::Solver<int>::step(double) const [clone .cold]` becomes `ns::Solver::step`.
std::string bare_name(std::string name) {
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  for (auto at = name.find(unnamed); at != std::string::npos; at = name.find(unnamed))
    name.erase(at, unnamed.size());
  std::string bare;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '(' && depth == 0) break;
    depth += letter == '<' ? 1 : 0;
    if (depth == 0) bare += letter;
    depth -= letter == '>' && depth > 0 ? 1 : 0;
  }
  // A template's name begins with its result's type.
  return bare.substr(bare.rfind(' ') + 1);
}

std::string base_name(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

void name_places_in(const std::string& file, std::span<CallSite* const> sites) {
  const ScratchFolder scratch;
  std::ofstream addresses(scratch.path() / "addresses");
  for (const CallSite* site : sites) addresses << site->place.substr(file.size() + 1) << '\n';
  addresses.close();
  // Debug files are not to be fetched from a server.
  run_shell(
      fmt::format("DEBUGINFOD_URLS= addr2line --functions --demangle --exe={} <{} 2>/dev/null",
                  shell_quote(file), shell_quote((scratch.path() / "addresses").string())),
      scratch.path() / "names");
  std::ifstream names(scratch.path() / "names");
  for (CallSite* site : sites) {
    const std::string address = base_name(file) + '+' + site->place.substr(file.size() + 1);
    std::string function;
    std::string line;
    std::getline(std::getline(names, function), line);
    line = base_name(line.substr(0, line.find(" (discriminator")));
    const bool has_line = !line.empty() && !line.ends_with(":?") && !line.ends_with(":0");
    site->place = function.empty() || function == "??"
                      ? address
                      : fmt::format("{} ({})", bare_name(function), has_line ? line : address);
  }
}

}  // namespace

void name_places(std::span<CallSite> sites) {
  std::map<std::string, std::vector<CallSite*>> by_file;
  for (CallSite& site : sites) {
    if (!site.place.empty()) by_file[site.place.substr(0, site.place.rfind('\t'))].push_back(&site);
  }
  for (const auto& [file, within] : by_file) name_places_in(file, within);
}

}  // namespace gridcube::replay
