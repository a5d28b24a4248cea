#include "platform/simgrid/hosts.hpp"

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"
#include "platform/simgrid/units.hpp"

namespace gridcube::simgrid {

Host read_host(Element element) {
  const std::vector<double> speeds = attribute(element, "speed", [](std::string_view text) {
    std::vector<double> by_state;
    for (const std::string_view speed : split(text, ',')) by_state.push_back(parse_flops(speed));
    return by_state;
  });
  const std::int64_t state = attribute(element, "pstate", whole_in(0, std::ssize(speeds) - 1), "0");
  const std::int64_t cores = attribute(element, "core", whole_in(1, limits::nodes), "1");
  return {static_cast<std::int32_t>(cores), speeds[state]};
}

std::vector<std::int32_t> read_radical(Element element) {
  return attribute(element, "radical", [](std::string_view text) {
    std::vector<std::int32_t> numbers;
    for (const std::string_view range : split(text, ',')) {
      const auto ends = split(range, '-');
      if (ends.size() > 2) throw bad_input("{} is not a range.\nWrite it like 0-99.", quote(range));
      const std::int64_t first = parse_whole(ends.front(), 0, INT32_MAX);
      const std::int64_t last = parse_whole(ends.back(), first, INT32_MAX);
      if (std::ssize(numbers) + last - first >= limits::nodes)
        throw bad_input("this is more than {} hosts.\nUse fewer.", limits::nodes);
      for (std::int64_t number = first; number <= last; ++number)
        numbers.push_back(static_cast<std::int32_t>(number));
    }
    return numbers;
  });
}

bool has_service_role(Element element) {
  const std::string_view role =
      element.find_child_by_attribute("prop", "id", "role").attribute("value").value();
  return role == "master" || role == "storage";
}

// A cabinet has no properties, and puts a number after the name.
bool is_named_as_master(std::string_view host) {
  constexpr std::string_view master = "master_host";
  return host.starts_with(master) &&
         host.find_first_not_of("0123456789", master.size()) == std::string_view::npos;
}

}  // namespace gridcube::simgrid
