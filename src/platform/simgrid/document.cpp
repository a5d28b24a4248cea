#include "platform/simgrid/document.hpp"

#include <algorithm>
#include <map>

#include "core/line_reader.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube::simgrid {
namespace {

constexpr int deepest_zone = 64;
constexpr std::size_t longest_name = 255;

using Words = std::vector<std::string_view>;

struct Grammar {
  Words attributes;
  Words children;
};

const std::map<std::string_view, Grammar>& grammars() {
  static const Words in_zone{"zone",        "cluster",         "cabinet",  "host",  "router",
                             "link",        "host_link",       "backbone", "route", "zoneRoute",
                             "bypassRoute", "bypassZoneRoute", "config",   "prop"};
  static const Grammar route{{"src", "dst", "gw_src", "gw_dst", "symmetrical"}, {"link_ctn"}};
  static const std::map<std::string_view, Grammar> all{
      {"platform", {{"version"}, in_zone}},
      {"zone", {{"id", "routing"}, in_zone}},
      {"cluster",
       {{"id", "prefix", "suffix", "radical", "speed", "core", "bw", "lat", "sharing_policy",
         "topology", "topo_parameters", "bb_bw", "bb_lat", "bb_sharing_policy", "router_id",
         "limiter_link", "loopback_bw", "loopback_lat"},
        {"prop"}}},
      {"cabinet", {{"id", "prefix", "suffix", "radical", "speed", "bw", "lat"}, {}}},
      {"host", {{"id", "speed", "core", "pstate", "coordinates"}, {"prop"}}},
      {"router", {{"id", "coordinates"}, {}}},
      {"link", {{"id", "bandwidth", "latency", "sharing_policy"}, {"prop"}}},
      {"host_link", {{"id", "up", "down"}, {}}},
      {"backbone", {{"id", "bandwidth", "latency"}, {}}},
      {"route", route},
      {"zoneRoute", route},
      {"bypassRoute", route},
      {"bypassZoneRoute", route},
      {"link_ctn", {{"id", "direction"}, {}}},
      {"config", {{"id"}, {"prop"}}},
      {"prop", {{"id", "value"}, {}}},
  };
  return all;
}

bool is_among(std::string_view word, const Words& words) {
  return std::ranges::find(words, word) != words.end();
}

// A <trace> does nothing until a <trace_connect> applies it.
bool has_no_effect(std::string_view tag) {
  static const Words tags{"disk",  "storage", "storage_type", "mount",
                          "actor", "process", "random",       "trace"};
  return is_among(tag, tags);
}

void refuse_unmodelled_element(Element element) {
  const std::string_view tag = element.name();
  if (tag == "include")
    throw bad_input("included files are not read.\nPut that file's elements here.");
  if (tag == "trace_connect")
    throw bad_input("a profile, which changes a value over time, is not modelled.\nRemove it.");
  if (tag == "peer")
    throw bad_input("Vivaldi's peers are not modelled.\nUse hosts, links and routes.");
  const std::string routing = lower_case(element.attribute("routing").value());
  if (routing == "vivaldi")
    throw bad_input("Vivaldi routing is not modelled.\nUse a zone with links and routes.");
  if (routing == "wifi" || lower_case(element.attribute("sharing_policy").value()) == "wifi")
    throw bad_input("Wi-Fi is not modelled.\nUse wired links.");
}

// Other settings concern SimGrid's own solver, or its output.
void refuse_setting_that_changes_costs(Element setting) {
  const std::string_view key = setting.attribute("id").value();
  const std::string_view value = setting.attribute("value").value();
  if (key.ends_with("factor") || key.starts_with("network/loopback") ||
      is_among(key, {"smpi/os", "smpi/or", "smpi/ois"}) ||
      (key == "network/model" && value == "Constant")) {
    throw bad_input("the setting {} changes what messages cost, and is not modelled.\nRemove it.",
                    quote(key));
  }
}

void check_attributes(Element element, const Words& known) {
  static const Words profiles{"speed_file", "availability_file", "state_file", "bandwidth_file",
                              "latency_file"};
  for (const pugi::xml_attribute given : element.attributes()) {
    const std::string_view name = given.name();
    if (element.attribute(given.name()) != given)
      throw bad_input("it has {} twice.\nRemove one.", quote(name));
    if (is_among(name, known)) continue;
    if (!is_among(name, profiles))
      throw bad_input("{} is not one of its attributes.\n{}", quote(name), suggest(name, known));
    if (!std::string_view(given.value()).empty()) {
      throw bad_input(
          "{} names a profile, which changes a value over time and is not modelled.\nRemove it.",
          quote(name));
    }
  }
}

void check_element(Element element) {
  refuse_unmodelled_element(element);
  const std::string_view tag = tag_of(element);
  const std::string_view parent = tag_of(element.parent());
  if (const Words& known = grammars().at(parent).children; !is_among(tag, known)) {
    throw bad_input("it cannot be inside a <{}>.\n{}", parent,
                    known.empty() ? "Remove it." : suggest(tag, known));
  }
  check_attributes(element, grammars().at(tag).attributes);
  if (parent == "config") refuse_setting_that_changes_costs(element);
}

}  // namespace

std::string_view tag_of(Element element) {
  const std::string_view tag = element.name();
  if (tag == "AS") return "zone";
  if (tag == "ASroute") return "zoneRoute";
  if (tag == "bypassASroute") return "bypassZoneRoute";
  return tag;
}

std::string name_in(Element element, const char* name, const char* otherwise) {
  const auto parse = [](std::string_view text) {
    if (text.size() > longest_name)
      throw bad_input("{} is over {} bytes long.\nShorten it.", quote(text), longest_name);
    return std::string(text);
  };
  return attribute(element, name, parse, otherwise);
}

Document::Document(const std::filesystem::path& file)
    : name_(file.string()), text_(read_text(file)) {
  if (const auto parsed = xml_.load_string(text_.c_str()); !parsed)
    throw bad_input("{}: this is not valid XML. {}.", place(parsed.offset), parsed.description());
  if (!platform()) throw bad_input("{} has no <platform>.\nGive a SimGrid platform file.", name_);
  if (const Element second = platform().next_sibling("platform"))
    at(second, [] { throw bad_input("a file has only one.\nMake each a zone of one platform."); });
  check_children(platform(), 0);
}

std::string Document::place(std::ptrdiff_t offset) const {
  const std::string_view before = std::string_view(text_).substr(0, offset);
  return fmt::format("{}:{}", name_, 1 + std::ranges::count(before, '\n'));
}

void Document::check_children(Element parent, int zones_around) const {
  for (const Element child : parent.children()) {
    if (child.type() != pugi::node_element || has_no_effect(child.name())) continue;
    const int zones = zones_around + (tag_of(child) == "zone" ? 1 : 0);
    at(child, [&] {
      check_element(child);
      if (zones > deepest_zone)
        throw bad_input("zones are nested over {} deep.\nUse fewer levels.", deepest_zone);
    });
    check_children(child, zones);
  }
}

}  // namespace gridcube::simgrid
