// Prints the routes that SimGrid gives a platform file.
// usage: s4u_routes PLATFORM PAIRS
// Each line of PAIRS is two host names with a tab between them. Each line printed is the route's
// latency, and then the name, latency, bandwidth and sharing of each link, all between tabs. Where
// SimGrid knows no route, the line has no links.
#include <fstream>
#include <iomanip>
#include <iostream>
#include <simgrid/s4u.hpp>

namespace s4u = simgrid::s4u;

int main(int argc, char** argv) {
  const s4u::Engine engine(&argc, argv);
  if (argc != 3) {
    std::cerr << "usage: s4u_routes PLATFORM PAIRS\n";
    return 2;
  }
  engine.load_platform(argv[1]);
  engine.seal_platform();
  std::ifstream pairs(argv[2]);
  std::cout << std::setprecision(17);
  std::string source;
  std::string destination;
  while (std::getline(pairs, source, '\t') && std::getline(pairs, destination)) {
    const s4u::Host* from = engine.host_by_name(source);
    const s4u::Host* to = engine.host_by_name(destination);
    std::vector<s4u::Link*> links;
    double latency_s = 0;
    try {
      from->route_to(to, links, &latency_s);
    } catch (const std::invalid_argument&) {
      links.clear();
    }
    std::cout << latency_s;
    for (const s4u::Link* link : links) {
      std::cout << '\t' << link->get_name() << '\t' << link->get_latency() << '\t'
                << link->get_bandwidth() << '\t' << link->is_shared();
    }
    std::cout << '\n';
  }
}
