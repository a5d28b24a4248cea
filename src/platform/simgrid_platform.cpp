#include "gridcube/platform/simgrid_platform.hpp"

#include <algorithm>
#include <pugixml.hpp>

#include "core/line_reader.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube {
namespace {

bool is_zone(pugi::xml_node node) {
  const std::string_view name = node.name();
  return name == "zone" || name == "AS";
}

std::int64_t count_radical(std::string_view radical) {
  std::int64_t hosts = 0;
  for (const std::string_view range : split(radical, ',')) {
    const auto ends = split(range, '-');
    const std::int64_t first = parse_whole(ends.front(), 0, INT32_MAX);
    hosts += parse_whole(ends.back(), first, INT32_MAX) - first + 1;
  }
  return hosts;
}

void keep_slowest(std::optional<Link>& slowest, std::optional<Link> link) {
  if (!link) return;
  if (!slowest) slowest = link;
  slowest = {std::max(slowest->latency, link->latency),
             std::min(slowest->bytes_per_s, link->bytes_per_s)};
}

class PlatformReader {
 public:
  explicit PlatformReader(const std::filesystem::path& file)
      : name_(file.string()), text_(read_text(file)) {}

  SimgridGrid read() {
    pugi::xml_document document;
    if (const auto parsed = document.load_string(text_.c_str()); !parsed) {
      throw bad_input("{}: this is not valid XML. {}.", place(parsed.offset), parsed.description());
    }
    pugi::xml_node top = document.child("platform");
    if (std::ranges::count_if(top.children(), is_zone) == 1) top = top.find_child(is_zone);
    read_site(top, 0);
    for (const pugi::xml_node child : top.children()) {
      if (is_zone(child)) read_site(child, deepest_zone);
    }
    if (platform_.shape.empty())
      throw bad_input("{} has no <cluster> or <host>.\nGive a SimGrid platform file.", name_);
    return platform_;
  }

 private:
  static constexpr int deepest_zone = 64;

  std::string place(std::ptrdiff_t offset) const {
    return fmt::format("{}:{}", name_, 1 + std::count(text_.begin(), text_.begin() + offset, '\n'));
  }

  template <class Parse>
  auto attribute(pugi::xml_node node, const char* name, Parse parse,
                 const char* otherwise = "") const {
    try {
      return parse(node.attribute(name).as_string(otherwise));
    } catch (const Error& error) {
      throw error.at(fmt::format("{}: <{}>'s {}", place(node.offset_debug()), node.name(), name));
    }
  }

  void read_site(pugi::xml_node zone, int depth_left) {
    networks_.clear();
    site_link_.reset();
    read_zone(zone, depth_left);
    // Links outside any site with hosts are the backbone.
    keep_slowest(
        platform_.links[networks_.empty() || depth_left == 0 ? Level::grid : Level::cluster],
        site_link_);
    if (!networks_.empty()) platform_.shape.push_back(networks_);
  }

  // With no depth, only the zone's own elements.
  void read_zone(pugi::xml_node zone, int depth_left) {
    std::int32_t own_pes = 0;
    for (const pugi::xml_node host : zone.children("host")) own_pes += add_pes(host, 1);
    if (own_pes > 0) networks_.push_back(own_pes);
    for (const pugi::xml_node child : zone.children()) {
      const std::string_view name = child.name();
      if (name == "cluster") read_cluster(child);
      if (name == "link")
        keep_slowest(site_link_, Link{attribute(child, "latency", parse_latency, "0"),
                                      attribute(child, "bandwidth", parse_bandwidth)});
      if (name == "cabinet" || name == "peer" || (is_zone(child) && depth_left == 1)) {
        throw bad_input(
            "{}: this <{}> cannot be read.\nUse <cluster> and <host>, in at most {} nested zones.",
            place(child.offset_debug()), name, deepest_zone);
      }
      if (is_zone(child) && depth_left > 0) read_zone(child, depth_left - 1);
    }
  }

  void read_cluster(pugi::xml_node cluster) {
    networks_.push_back(add_pes(cluster, attribute(cluster, "radical", count_radical)));
    // From one host to another: two private links, and the backbone between them.
    keep_slowest(platform_.links[Level::network],
                 Link{2 * attribute(cluster, "lat", parse_latency, "0") +
                          attribute(cluster, "bb_lat", parse_latency, "0"),
                      std::min(attribute(cluster, "bw", parse_bandwidth, "inf"),
                               attribute(cluster, "bb_bw", parse_bandwidth, "inf"))});
  }

  std::int32_t add_pes(pugi::xml_node node, std::int64_t hosts) {
    const std::int64_t pes = std::min(hosts, limits::nodes + 1) *
                             attribute(node, "core", whole_in(1, limits::nodes), "1");
    if (pes + std::ssize(platform_.speeds) > limits::nodes) {
      throw bad_input("{}: the platform has more than {} PEs.", place(node.offset_debug()),
                      limits::nodes);
    }
    // Of several power states, the first.
    const double speed = attribute(
        node, "speed", [](std::string_view text) { return parse_speed(split(text, ',').front()); });
    platform_.speeds.insert(platform_.speeds.end(), pes, speed);
    return static_cast<std::int32_t>(pes);
  }

  std::string name_;
  std::string text_;
  SimgridGrid platform_;
  std::vector<std::int32_t> networks_;
  std::optional<Link> site_link_;
};

}  // namespace

SimgridGrid read_simgrid_platform(const std::filesystem::path& file) {
  return PlatformReader(file).read();
}

}  // namespace gridcube
