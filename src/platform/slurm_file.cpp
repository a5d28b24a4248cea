#include "platform/slurm_file.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "core/line_reader.hpp"
#include "gridcube/core/limits.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/settings.hpp"
#include "gridcube/core/text.hpp"
#include "platform/host_list.hpp"

namespace gridcube {
namespace {

constexpr std::size_t most_slurm_switches = 4096;
constexpr std::size_t most_slurm_links = 1 << 17;
constexpr std::size_t most_slurm_mentions = 1 << 23;

enum class SlurmKey { switch_name, nodes, switches, link_speed, level };
constexpr auto slurm_key_names =
    std::to_array<std::string_view>({"SwitchName", "Nodes", "Switches", "LinkSpeed", "Level"});

struct SwitchLine {
  std::string name;
  Placed nodes;
  Placed switches;
};

// Without comments, and joined to the next line where it ends in a backslash.
std::optional<Placed> next_statement(LineReader& lines) {
  Placed statement;
  while (const auto line = lines.next()) {
    std::string_view text = trim(line->substr(0, line->find('#')));
    const bool continues = text.ends_with('\\');
    if (continues) text.remove_suffix(1);
    if (statement.text.empty()) statement.place = lines.place();
    // An indent parts two words, unless it is inside a list.
    const bool is_indented = line->starts_with(' ') || line->starts_with('\t');
    if (statement.text.ends_with(", ")) statement.text.pop_back();
    if (is_indented && !statement.text.empty() && !statement.text.ends_with(','))
      statement.text += ' ';
    statement.text += text;
    if (std::ssize(statement.text) > limits::line_bytes)
      throw bad_input("{}: this line continues past 1 MiB.\nUse ranges.", statement.place);
    if (!continues && !trim(statement.text).empty()) break;
  }
  if (trim(statement.text).empty()) return std::nullopt;
  return statement;
}

// Takes from `rest` all that comes before any of `ends`.
std::string_view take_until(std::string_view& rest, std::string_view ends) {
  const std::string_view taken = rest.substr(0, rest.find_first_of(ends));
  rest = trim(rest.substr(taken.size()));
  return taken;
}

void refuse_other_slurm_forms(std::string_view key) {
  const std::string word = lower_case(key);
  if (word == "include")
    throw bad_input("`Include` is not followed.\nGive the output of `scontrol show topology`.");
  if (word.starts_with("block") || word.starts_with("ring") || word.starts_with("torus")) {
    throw bad_input(
        "{} belongs to a block, ring or torus topology, and only topology/tree is modelled.\nName "
        "the network instead, like 'fat-tree(nodes_per_switch=18)'.",
        quote(key));
  }
  if (word.starts_with('-') || word.starts_with("topology:"))
    throw bad_input("topology.yaml is not read.\nGive the output of `scontrol show topology`.");
}

std::map<SlurmKey, std::string> parse_slurm_pairs(std::string_view statement) {
  std::map<SlurmKey, std::string> values;
  for (std::string_view rest = trim(statement); !rest.empty();) {
    const std::string_view word = take_until(rest, "= \t");
    refuse_other_slurm_forms(word);
    if (!rest.starts_with('=')) {
      throw bad_input(
          "{} is not a Key=value of a Slurm topology.\nWrite lines like `SwitchName=s0 "
          "Nodes=tux[0-3]`, with no blank inside a list.",
          quote(word));
    }
    rest = trim(rest.substr(1));
    std::string_view value = take_until(rest, " \t");
    if (value.size() > 1 && value.starts_with('"') && value.ends_with('"'))
      value = value.substr(1, value.size() - 2);
    if (value == "(null)") value = "";
    if (!values.emplace(one_of<SlurmKey>(slurm_key_names)(word), value).second)
      throw bad_input("{} is given twice.\nGive each switch a line of its own.", quote(word));
  }
  return values;
}

SwitchLine parse_switch_line(const Placed& statement) {
  return statement.read([&](std::string_view text) -> SwitchLine {
    using enum SlurmKey;
    auto values = parse_slurm_pairs(text);
    if (values[switch_name].empty()) {
      throw bad_input(
          "this line has no SwitchName.\nIf it continues the one before, end that in a backslash.");
    }
    if (!values.contains(nodes) && !values.contains(switches))
      throw bad_input("this switch has neither Nodes nor Switches.\nList what is linked to it.");
    // Slurm gives LinkSpeed no unit and no effect, and the levels follow from the links.
    for (const SlurmKey unused : {link_speed, level}) {
      if (values.contains(unused)) parse_non_negative(values[unused]);
    }
    return {
        values[switch_name], {values[nodes], statement.place}, {values[switches], statement.place}};
  });
}

void link_children(const std::vector<SwitchLine>& lines, std::vector<SlurmSwitch>& switches) {
  std::unordered_map<std::string, std::int32_t> positions;
  for (std::int32_t position = 0; const SwitchLine& line : lines) {
    if (!positions.emplace(line.name, position++).second) {
      throw bad_input("{}: the switch {} is defined twice.\nJoin its lines.", line.nodes.place,
                      quote(line.name));
    }
  }
  std::size_t links = 0;
  for (std::size_t parent = 0; parent < lines.size(); ++parent) {
    const Placed& list = lines[parent].switches;
    std::unordered_set<std::string> listed{lines[parent].name};
    for (const std::string& child : list.read(expand_host_list)) {
      if (!positions.contains(child)) {
        throw bad_input("{}: no line defines the switch {}.\nAdd one, or correct the name.",
                        list.place, quote(child));
      }
      if (++links > most_slurm_links) {
        throw bad_input("{}: the switches have more than {} links.\nCheck the lists.", list.place,
                        most_slurm_links);
      }
      if (listed.insert(child).second) switches[parent].children.push_back(positions[child]);
    }
  }
}

// Upper switches may list all the nodes below them again, so the leaves claim theirs first.
void attach_hosts(const std::vector<SwitchLine>& lines, std::vector<SlurmSwitch>& switches) {
  std::unordered_set<std::string> attached;
  std::size_t mentions = 0;
  for (const bool leaves : {true, false}) {
    for (std::size_t position = 0; position < lines.size(); ++position) {
      if (switches[position].children.empty() != leaves) continue;
      for (std::string& host : lines[position].nodes.read(expand_host_list)) {
        if (attached.insert(host).second) switches[position].hosts.push_back(std::move(host));
        ++mentions;
      }
      if (attached.size() > most_listed_hosts || mentions > most_slurm_mentions) {
        throw bad_input(
            "{}: the lists have more than {} nodes, or {} with their repeats.\nCheck their ranges.",
            lines[position].nodes.place, most_listed_hosts, most_slurm_mentions);
      }
    }
  }
}

}  // namespace

std::vector<SlurmSwitch> read_slurm_switches(const std::filesystem::path& file) {
  LineReader reader(file);
  std::vector<SwitchLine> lines;
  std::vector<SlurmSwitch> switches;
  while (const auto statement = next_statement(reader)) {
    if (lines.size() == most_slurm_switches) {
      throw bad_input("{}: there are more than {} switches.\nKeep those that the job uses.",
                      statement->place, most_slurm_switches);
    }
    switches.push_back({lines.emplace_back(parse_switch_line(*statement)).name});
  }
  link_children(lines, switches);
  attach_hosts(lines, switches);
  if (std::ranges::all_of(switches, [](const SlurmSwitch& one) { return one.hosts.empty(); })) {
    throw bad_input("{} has no switch with Nodes.\nCheck that this is a Slurm topology.",
                    file.string());
  }
  return switches;
}

}  // namespace gridcube
