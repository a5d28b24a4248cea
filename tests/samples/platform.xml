<?xml version="1.0"?>
<platform version="4.1">
  <zone id="world" routing="Full">
    <zone id="north" routing="Full">
      <cluster id="a" radical="0-1,5" speed="1.5Gf" bw="125MBps" lat="50us"/>
      <link id="uplink" bandwidth="1Gbps" latency="1ms"/>
    </zone>
    <zone id="south" routing="Full">
      <host id="b" speed="2Gf" core="2"/>
    </zone>
    <link id="backbone" bandwidth="100Mbps" latency="20ms"/>
    <zoneRoute src="north" dst="south" gw_src="a_router" gw_dst="b">
      <link_ctn id="uplink"/>
      <link_ctn id="backbone"/>
    </zoneRoute>
  </zone>
</platform>
