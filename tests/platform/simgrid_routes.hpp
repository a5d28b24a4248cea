#pragma once

#include "gridcube/platform/simgrid_platform.hpp"
#include "support/support.hpp"

namespace gridcube::test {

struct NamedLink {
  std::string name;
  Link cost;
};

// The zones start on line 2.
inline std::string simgrid_file(std::string_view zones) {
  return fmt::format(
      "<?xml version='1.0'?><!DOCTYPE platform SYSTEM 'https://simgrid.org/simgrid.dtd'>"
      "<platform version='4.1'>\n{}</platform>",
      zones);
}

// Followed hop by hop, as a router does.
inline std::vector<NamedLink> links_crossed(const Platform& platform, NodeId source,
                                            NodeId destination) {
  const auto topology = platform.topology.make(1);
  std::vector<NamedLink> links;
  Journey journey{source, destination};
  for (NodeId here = source; here != destination; ++journey.hops) {
    const Hop hop = topology->hop(here, journey);
    if (hop.port != Hop::no_port) {
      links.push_back(
          {topology->link_name(here, hop.port), topology->link(here, hop.port, platform.link)});
    }
    here = hop.to;
  }
  return links;
}

// Two sites, and between them a backbone that is entered and left by different routers.
inline constexpr std::string_view nested_zones = R"(
<zone id="world" routing="Floyd">
  <zone id="west" routing="Full">
    <cluster id="a" prefix="a" suffix="" radical="1-2,7" speed="1Gf" bw="1GBps" lat="1us"
             bb_bw="2GBps" bb_lat="2us" limiter_link="1.5GBps"/>
    <cluster id="b" prefix="b" suffix="" radical="0-1" speed="2Gf" bw="8Gbps" lat="3us"
             sharing_policy="SHARED" router_id="rb"/>
    <link id="ab" bandwidth="1GiBps" latency="1ms" sharing_policy="SPLITDUPLEX"/>
    <zoneRoute src="a" dst="b" gw_src="aa_router" gw_dst="rb">
      <link_ctn id="ab" direction="UP"/></zoneRoute>
  </zone>
  <zone id="core" routing="Dijkstra">
    <router id="in"/><router id="middle"/><router id="out"/>
    <link id="c1" bandwidth="1GBps" latency="2ms" sharing_policy="FATPIPE"/>
    <link id="c2" bandwidth="1GBps" latency="3ms"/>
    <route src="in" dst="middle"><link_ctn id="c1"/></route>
    <route src="middle" dst="out"><link_ctn id="c2"/></route>
  </zone>
  <zone id="east" routing="Cluster">
    <host id="e" speed="3Gf"/><router id="re"/>
    <cabinet id="rack" prefix="f" suffix="" radical="0-1" speed="4Gf" bw="1GBps" lat="4us"/>
    <link id="le" bandwidth="1MBps" latency="5us" sharing_policy="SPLITDUPLEX"/>
    <host_link id="e" up="le_UP" down="le_DOWN"/>
    <backbone id="spine" bandwidth="1GBps" latency="6us"/>
  </zone>
  <link id="w" bandwidth="1GBps" latency="7ms"/>
  <link id="x" bandwidth="1GBps" latency="8ms"/>
  <link id="shortcut" bandwidth="1GBps" latency="9ms"/>
  <zoneRoute src="west" dst="core" gw_src="rb" gw_dst="in"><link_ctn id="w"/></zoneRoute>
  <zoneRoute src="core" dst="east" gw_src="out" gw_dst="re"><link_ctn id="x"/></zoneRoute>
  <bypassZoneRoute src="b" dst="east" gw_src="rb" gw_dst="re">
    <link_ctn id="shortcut"/></bypassZoneRoute>
</zone>)";

inline constexpr std::string_view listed_routes = R"(
<zone id="lab" routing="Full">
  <host id="a" speed="1f"/><host id="b" speed="1f"/><host id="c" speed="1f"/>
  <host id="alone" speed="1f"/>
  <link id="p" bandwidth="1kBps" latency="1m"/>
  <link id="q" bandwidth="2kBps" latency="0s" sharing_policy="SPLITDUPLEX"/>
  <link id="r" bandwidth="3kBps" latency="2s"/>
  <route src="a" dst="b"><link_ctn id="p"/><link_ctn id="q" direction="DOWN"/></route>
  <route src="a" dst="c" symmetrical="NO">
    <link_ctn id="p"/><link_ctn id="r"/><link_ctn id="p"/></route>
  <route src="b" dst="c"><link_ctn id="q_UP"/></route>
  <bypassRoute src="b" dst="c"><link_ctn id="r"/></bypassRoute>
</zone>)";

inline std::string shaped_cluster(std::string_view topology, std::string_view parameters, int hosts,
                                  std::string_view more = "") {
  return fmt::format(
      "<zone id='world' routing='Full'><cluster id='c' prefix='n' suffix='' radical='0-{}' "
      "speed='1Gf' bw='1GBps' lat='1us' topology='{}' topo_parameters='{}' {}/></zone>",
      hosts - 1, topology, parameters, more);
}

}  // namespace gridcube::test
