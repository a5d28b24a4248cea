#pragma once

#include "gridcube/platform/platform.hpp"
#include "platform/simgrid/document.hpp"

// What a <host>, a <cluster> or a <cabinet> says of its hosts.
namespace gridcube::simgrid {

// With the speed of its power state, which may be 0.
Host read_host(Element element);

// The numbers in the names of a cluster's or a cabinet's hosts.
std::vector<std::int32_t> read_radical(Element element);

// Batsim keeps a host for its scheduler, and may keep others for files. No job runs on those.
bool has_service_role(Element element);
bool is_named_as_master(std::string_view host);

}  // namespace gridcube::simgrid
