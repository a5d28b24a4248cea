#include <algorithm>
#include <bit>

#include "gridcube/core/quantity.hpp"
#include "gridcube/platform/built_in_topologies.hpp"
#include "platform/dragonfly.hpp"
#include "platform/slurm_topology.hpp"
#include "platform/switched_direct.hpp"
#include "platform/topology_arguments.hpp"

namespace gridcube {
namespace {

struct LatticeKind {
  std::string_view name;
  int dimensions;
  bool wraps;
};

constexpr auto lattice_kinds = std::to_array<LatticeKind>({{"ring", 1, true},
                                                           {"mesh2d", 2, false},
                                                           {"mesh3d", 3, false},
                                                           {"torus2d", 2, true},
                                                           {"torus3d", 3, true}});

NodeId parse_count(std::string_view text) {
  return static_cast<NodeId>(parse_whole(text, 1, limits::nodes));
}

double parse_taper(std::string_view text) {
  constexpr double most = 1e6;
  const double taper = parse_number(text);
  if (taper < 1 || taper > most) {
    throw bad_input("{} is not from 1 to {:g}.\nWrite 3 for a third as much bandwidth up as down.",
                    quote(text), most);
  }
  return taper;
}

double link_width_in(const TopologyArguments& arguments) {
  const auto parse = [](std::string_view text) {
    constexpr double most = 1e6;
    const double width = parse_number(text);
    if (width < 1 / most || width > most)
      throw bad_input("{} is not from {:g} to {:g}.\nWrite 4 for four cables side by side.",
                      quote(text), 1 / most, most);
    return width;
  };
  return arguments.find("link_width", parse).value_or(1);
}

NodeId count_within_limit(std::int64_t count, std::string_view of_what) {
  if (count > limits::nodes)
    throw bad_input("this makes more than {} {}.\nUse smaller numbers.", limits::nodes, of_what);
  return static_cast<NodeId>(count);
}

NodeId divide_up(NodeId count, NodeId size) { return (count + size - 1) / size; }

void check_room(NodeId nodes, std::int64_t most) {
  if (nodes <= most) return;
  throw bad_input("the topology has {} nodes, but {} are needed.\nUse fewer, or a larger topology.",
                  most, nodes);
}

ChosenTopology of_fixed_size(const std::shared_ptr<const Topology>& topology) {
  return {.make =
              [topology](NodeId nodes) {
                check_room(nodes, topology->nodes());
                return topology;
              },
          .nodes = topology->nodes()};
}

ChosenTopology choose_fat_tree(const TopologyArguments& arguments) {
  arguments.allow({"nodes_per_switch", "taper", "switches_per_pod", "core_taper"});
  FatTree::Shape shape{arguments.require("nodes_per_switch", parse_count),
                       arguments.find("taper", parse_taper).value_or(1)};
  const auto core_taper = arguments.find("core_taper", parse_taper);
  if (core_taper || arguments.find("switches_per_pod", parse_count)) {
    shape.core_taper = core_taper.value_or(1);
    shape.leaves_per_pod = arguments.require("switches_per_pod", parse_count);
  }
  return {.make = [shape](NodeId nodes) { return std::make_shared<FatTree>(nodes, shape); }};
}

// Half as many global links as a group has switches balance the load of all-to-all traffic. The
// largest machine that they can join has one link between each two groups.
Dragonfly::Shape complete_dragonfly(Dragonfly::Shape shape, std::optional<NodeId> groups,
                                    std::optional<NodeId> global_links, NodeId nodes) {
  const NodeId size = shape.switches_per_group;
  const bool is_valiant = shape.routing == Dragonfly::Routing::valiant;
  const NodeId least_groups = is_valiant ? 3 : 1;
  if (groups.value_or(least_groups) < least_groups)
    throw bad_input("`routing=valiant` goes through a third group.\nUse at least 3 groups.");
  const NodeId needed = groups.value_or(
      std::max(divide_up(divide_up(nodes, shape.nodes_per_switch), size), least_groups));
  const NodeId links_needed = divide_up(needed - 1, size);
  shape.global_links = global_links.value_or(std::max({size / 2, links_needed, 1}));
  if (shape.global_links < links_needed) {
    throw bad_input(
        "{} groups need more global links than {} for each switch.\nUse "
        "`global_links={}`, or fewer nodes.",
        needed, shape.global_links, links_needed);
  }
  const NodeId group_links =
      count_within_limit(std::int64_t{size} * shape.global_links, "global links in a group");
  shape.groups = groups.value_or(group_links + 1);
  count_within_limit(std::int64_t{size} * (is_valiant ? shape.groups : needed), "switches");
  return shape;
}

ChosenTopology choose_dragonfly(const TopologyArguments& arguments) {
  arguments.allow({"nodes_per_switch", "switches_per_group", "groups", "global_links", "routing",
                   "link_width", "global_latency", "global_bandwidth"});
  const Dragonfly::Shape given{
      .nodes_per_switch = arguments.require("nodes_per_switch", parse_count),
      .switches_per_group = arguments.require("switches_per_group", parse_count),
      .routing = arguments.find("routing", one_of<Dragonfly::Routing>(Dragonfly::routing_names))
                     .value_or(Dragonfly::Routing::minimal),
      .link_width = link_width_in(arguments),
      .global_latency = arguments.find("global_latency", parse_latency),
      .global_bytes_per_s = arguments.find("global_bandwidth", parse_bandwidth)};
  const auto groups = arguments.find("groups", parse_count);
  const auto global_links = arguments.find("global_links", parse_count);
  const auto make = [=](NodeId nodes) {
    return std::make_shared<Dragonfly>(nodes,
                                       complete_dragonfly(given, groups, global_links, nodes));
  };
  // A shape that fits no job is refused now.
  complete_dragonfly(given, groups, global_links, 1);
  if (!groups) return {.make = make};
  const std::int64_t switches = std::int64_t{*groups} * given.switches_per_group;
  return of_fixed_size(make(count_within_limit(switches * given.nodes_per_switch, "nodes")));
}

// Null unless the arguments fix its size.
std::shared_ptr<const Topology> sized_direct(std::string_view name,
                                             const TopologyArguments& arguments) {
  if (name == "hypercube") {
    arguments.allow({"nodes_per_switch", "link_width", "dimensions"});
    const auto dimensions =
        arguments.find("dimensions", whole_in(0, std::countr_zero<std::uint64_t>(limits::nodes)));
    return dimensions ? std::make_shared<Hypercube>(1 << *dimensions) : nullptr;
  }
  const auto* lattice = std::ranges::find(lattice_kinds, name, &LatticeKind::name);
  arguments.allow({"nodes_per_switch", "link_width"},
                  lattice == lattice_kinds.end() ? 0 : lattice->dimensions);
  if (arguments.sides().empty()) return nullptr;
  std::vector<NodeId> sides;
  for (std::int64_t nodes = 1; const std::string& side : arguments.sides())
    nodes = count_within_limit(nodes * sides.emplace_back(parse_count(side)), "nodes");
  return std::make_shared<Lattice>(std::move(sides), lattice->wraps);
}

ChosenTopology choose_direct(const Registry<MakeTopology>::Entry& entry,
                             const TopologyArguments& arguments) {
  const std::shared_ptr<const Topology> sized = sized_direct(entry.name, arguments);
  const double width = link_width_in(arguments);
  if (sized && width == 1 && !arguments.find("nodes_per_switch", parse_count))
    return of_fixed_size(sized);
  const NodeId nodes_per_switch = arguments.require("nodes_per_switch", parse_count);
  if (sized) {
    const NodeId nodes =
        count_within_limit(std::int64_t{sized->nodes()} * nodes_per_switch, "nodes");
    return of_fixed_size(std::make_shared<SwitchedDirect>(sized, nodes, nodes_per_switch, width));
  }
  return {.make = [entry, nodes_per_switch, width](NodeId nodes) {
    NodeId switches = divide_up(nodes, nodes_per_switch);
    // In a whole cube, the route between two nodes is the same for a job of any size.
    if (entry.name == "hypercube")
      switches = static_cast<NodeId>(std::bit_ceil<unsigned>(switches));
    return std::make_shared<SwitchedDirect>(entry.thing(switches), nodes, nodes_per_switch, width);
  }};
}

ChosenTopology choose_slurm(const std::filesystem::path& file, const TopologyArguments& arguments) {
  arguments.allow({"taper"});
  const auto topology = std::make_shared<const SlurmTopology>(
      read_slurm_switches(file), arguments.find("taper", parse_taper).value_or(1));
  const auto make = [topology](NodeId nodes) -> const auto& {
    check_room(nodes, topology->nodes());
    topology->check_joined(nodes);
    return topology;
  };
  return {.make = make, .nodes = topology->nodes(), .file = file.string()};
}

bool is_present(const std::filesystem::path& file) {
  std::error_code ignored;
  return std::filesystem::exists(file, ignored);
}

ChosenTopology choose_topology(std::string_view text, const std::filesystem::path& folder) {
  const auto& entries = topologies().entries();
  const std::string name = lower_case(trim(text.substr(0, text.find('('))));
  const auto entry =
      std::ranges::find(entries, name, [](auto& one) { return lower_case(one.name); });
  if (entry != entries.end()) {
    const TopologyArguments arguments(text);
    if (arguments.empty()) return {entry->name, entry->thing};
    return name == "fat-tree" ? choose_fat_tree(arguments) : choose_direct(*entry, arguments);
  }
  if (name == "dragonfly") return choose_dragonfly(TopologyArguments(text));

  // A file's own name may have brackets.
  const bool has_arguments = text.ends_with(')') && !is_present(folder / text);
  const std::string_view path = text.substr(0, has_arguments ? text.rfind('(') : text.size());
  const std::filesystem::path file = folder / trim(path);
  if (!path.empty() && (path.find_first_of("/.") != std::string_view::npos || is_present(file)))
    return choose_slurm(file, TopologyArguments(text.substr(path.size())));

  std::vector<std::string_view> names{"dragonfly"};
  for (const auto& known : entries) names.emplace_back(known.name);
  throw bad_input("{} is neither a topology nor a file.\n{}", quote(path), suggest(name, names));
}

}  // namespace

Registry<MakeTopology>& topologies() {
  static Registry<MakeTopology> registry = [] {
    Registry<MakeTopology> built_in{
        {"hypercube", [](NodeId nodes) { return std::make_unique<Hypercube>(nodes); }}};
    for (const LatticeKind& kind : lattice_kinds) {
      built_in.add(std::string(kind.name), [kind](NodeId nodes) {
        return std::make_unique<Lattice>(nodes, kind.dimensions, kind.wraps);
      });
    }
    built_in.add("complete", [](NodeId nodes) { return std::make_unique<CompleteGraph>(nodes); });
    built_in.add("fat-tree", [](NodeId nodes) { return std::make_unique<FatTree>(nodes); });
    return built_in;
  }();
  return registry;
}

ChosenTopology parse_topology(std::string_view text, const std::filesystem::path& folder) {
  ChosenTopology chosen = choose_topology(trim(text), folder);
  if (chosen.name.empty()) chosen.name = trim(text);
  return chosen;
}

}  // namespace gridcube
