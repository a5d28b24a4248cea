#include "report/network_plot.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "gridcube/core/quantity.hpp"
#include "gridcube/platform/built_in_topologies.hpp"
#include "report/labels.hpp"
#include "report/network_layout.hpp"

namespace gridcube::report {
namespace {

constexpr std::string_view idle_link_style = "with vectors nohead lc rgb '#c4c4c4'";

class NetworkPicture {
 public:
  NetworkPicture(NetworkLayout layout, NodeId nodes, std::span<const Connection> links)
      : layout_(std::move(layout)), nodes_(nodes) {
    for (const auto& some : {std::span<const Connection>(layout_.links), links}) {
      for (const Connection& link : some) {
        is_grouped_ = is_grouped_ || layout_.stand_in(link.first) != link.first ||
                      layout_.stand_in(link.second) != link.second;
        const Connection drawn = drawn_for(link);
        vertices_.insert({drawn.first, drawn.second});
        if (drawn.first != drawn.second) links_.insert(drawn);
      }
    }
    if (vertices_.empty()) vertices_.insert(0);
    is_grouped_ = is_grouped_ || (!layout_.links.empty() && std::ssize(vertices_) < nodes);
  }

  bool is_grouped() const { return is_grouped_; }
  const std::set<NodeId>& vertices() const { return vertices_; }

  Connection drawn_for(const Connection& link) const {
    return std::minmax({layout_.stand_in(link.first), layout_.stand_in(link.second)});
  }

  // As rows for `with vectors`, each ending in `value`.
  void add_lines(std::vector<Numbers>& rows, const Connection& link, double value = 0) const {
    const Point from = layout_.place(link.first);
    const Point to = layout_.place(link.second);
    if (const std::optional<Point> out = layout_.way_out(link.first, link.second)) {
      rows.push_back({from.x, from.y, out->x, out->y, value});
      rows.push_back({to.x - out->x, to.y - out->y, out->x, out->y, value});
    } else if (from.x != to.x || from.y != to.y) {
      rows.push_back({from.x, from.y, to.x - from.x, to.y - from.y, value});
    }
  }

  Plot with_links(std::string_view title) const {
    Plot plot(title, is_grouped_ ? "a dot stands for several neighbours" : "", "");
    std::vector<Numbers> lines;
    for (const Connection& link : links_) add_lines(lines, link);
    plot.unset("border")
        .unset("xtics")
        .unset("ytics")
        .unset("grid")
        .set("autoscale xfix")
        .set("autoscale yfix");
    plot.set("style textbox opaque noborder margins 0.3, 0.3");
    plot.set("offsets graph 0.08, graph 0.12, graph 0.08, graph 0.06");
    return plot.add("", lines, fmt::format("using 1:2:3:4 {}", idle_link_style));
  }

  void add_vertices(Plot& plot) const {
    std::array<std::vector<Numbers>, 2> dots;
    for (const NodeId vertex : vertices_)
      dots.at(vertex < nodes_ ? 0 : 1)
          .push_back({layout_.place(vertex).x, layout_.place(vertex).y});
    const double size = vertices_.size() > 40 ? 0.4 : 0.7;
    plot.add(dots[1].empty() ? "" : "node", dots[0],
             fmt::format("with points pt 7 ps {} {}", size, colour(0)))
        .add("switch", dots[1], fmt::format("with points pt 5 ps {} lc rgb '#444444'", size));
  }

  void add_label(Plot& plot, NodeId vertex, std::string_view text) const {
    const Point at = layout_.place(vertex);
    plot.set(fmt::format("label {} at {},{} offset 0.7,0.7 font ',11' front boxed",
                         plot_text(fmt::format("{:.14}", text)), at.x, at.y));
  }

 private:
  NetworkLayout layout_;
  NodeId nodes_;
  std::set<NodeId> vertices_;
  std::set<Connection> links_;
  bool is_grouped_ = false;
};

bool is_cube(const Topology& topology) {
  return dynamic_cast<const Hypercube*>(&topology) != nullptr;
}

std::string label_of(const Topology& topology, NodeId vertex) {
  const auto bits = static_cast<int>(std::bit_width<unsigned>(topology.nodes() - 1));
  return is_cube(topology) && bits <= 12 ? fmt::format("{:0{}b}", vertex, bits)
                                         : topology.vertex_name(vertex);
}

// A topology tells only its routes, so its links are those among some of its nodes.
std::vector<Connection> links_on_routes(const Topology& topology, std::span<const NodeId> path) {
  std::set<Connection> links;
  const auto add = [&](std::span<const NodeId> route) {
    for (std::size_t hop = 1; hop < route.size(); ++hop) links.emplace(route[hop - 1], route[hop]);
  };
  add(path);
  const bool has_known_shape =
      is_cube(topology) || dynamic_cast<const Lattice*>(&topology) != nullptr;
  const std::int64_t count =
      has_known_shape && topology.nodes() > 96 ? 0 : std::min(topology.nodes(), 96);
  for (std::int64_t pair = 0; pair < count * count; ++pair)
    add(topology.route(static_cast<NodeId>(pair / count * topology.nodes() / count),
                       static_cast<NodeId>(pair % count * topology.nodes() / count)));
  return {links.begin(), links.end()};
}

// Null for one from a file or a plug-in, which may be gone.
std::shared_ptr<const Topology> built_in_topology(const Record& run) {
  const std::string name = run.text("topology");
  for (const char* kind : {"hypercube", "ring", "mesh", "torus"}) {
    if (!name.starts_with(kind)) continue;
    try {
      return parse_topology(name).make(static_cast<NodeId>(run.number("nodes")));
    } catch (const Error&) {
      return nullptr;
    }
  }
  return nullptr;
}

}  // namespace

Plot route_plot(const Topology& topology, std::string_view name, std::span<const NodeId> path) {
  const std::vector<Connection> links = links_on_routes(topology, path);
  const NetworkPicture picture(layout_of(topology, path.front() ^ path.back(), links),
                               topology.nodes(), links);
  Plot plot = picture.with_links(fmt::format("The route from {} to {} on {}",
                                             label_of(topology, path.front()),
                                             label_of(topology, path.back()), name));
  std::vector<Numbers> hops;
  const std::size_t stride = 1 + path.size() / 2000;
  for (std::size_t hop = stride; hop < path.size(); hop += stride)
    picture.add_lines(hops, {path[hop - stride], path[hop]});
  picture.add_vertices(plot);
  plot.add(
      "", hops,
      fmt::format("using 1:2:3:4 with vectors {} lw 3 {}",
                  hops.size() > 12 ? "nohead" : "filled size screen 0.022,20 fixed", colour(1)));
  std::set<NodeId> named{path.front(), path.back()};
  for (const NodeId vertex : path) {
    if (path.size() <= 8 && picture.vertices().size() <= 40 &&
        label_of(topology, vertex).size() <= 8)
      named.insert(vertex);
  }
  if (picture.vertices().size() <= 16 && !picture.is_grouped()) named = picture.vertices();
  for (const NodeId vertex : named) picture.add_label(plot, vertex, label_of(topology, vertex));
  return plot;
}

Plot link_load_plot(const Record& run, const Table& links) {
  std::vector<Connection> used;
  for (std::size_t row = 0; row < links.rows(); ++row)
    used.emplace_back(links.integers("from")[row], links.integers("to")[row]);
  const std::shared_ptr<const Topology> topology = built_in_topology(run);
  const NodeId nodes = topology ? topology->nodes() : static_cast<NodeId>(run.number("nodes"));
  const NetworkPicture picture(
      topology ? layout_of(*topology, 0, used) : layout_by_links(nodes, used), nodes, used);
  const Integers& bytes = links.integers("bytes");
  const bool counts_bytes = std::ranges::max(bytes) > 0;
  const Integers& loads = counts_bytes ? bytes : links.integers("messages");
  std::map<Connection, double> busiest;
  for (std::size_t row = 0; row < used.size(); ++row) {
    double& most = busiest[picture.drawn_for(used[row])];
    most = std::max(most, static_cast<double>(loads[row]));
  }
  std::vector<Numbers> lines;
  for (const auto& [link, load] : busiest) picture.add_lines(lines, link, load);
  std::ranges::sort(lines, {}, [](const Numbers& line) { return line.back(); });

  Plot plot = picture.with_links(fmt::format(
      "{}: link loads on {} nodes of {} ({})", program_label(run), run.text("nodes"),
      run.text("topology").substr(0, run.text("topology").find('(')), clock_label(run)));
  plot.set(heat_palette)
      .set(fmt::format("cblabel '{}, the busier way' offset 0.5,0",
                       counts_bytes ? "bytes" : "messages"))
      .set(fmt::format("cbrange [0:{}]", lines.empty() ? 1 : std::max(lines.back().back(), 1.0)))
      .set("format cb '%.1s%c'")
      .set("rmargin at screen 0.74")
      .add("", lines,
           fmt::format("with vectors nohead lw {} lc palette", lines.size() > 100 ? 1.5 : 3));
  picture.add_vertices(plot);
  if (!topology || picture.vertices().size() > 16 || picture.is_grouped()) return plot;
  for (const NodeId vertex : picture.vertices())
    picture.add_label(plot, vertex, label_of(*topology, vertex));
  return plot;
}

}  // namespace gridcube::report
