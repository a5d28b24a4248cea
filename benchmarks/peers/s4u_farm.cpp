#include <simgrid/s4u.hpp>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "mix.hpp"

namespace s4u = simgrid::s4u;

namespace {

constexpr double link_bytes_per_s = 1e9;
constexpr double link_latency_s = 1e-6;
constexpr std::uint64_t task_bytes = 1024;
constexpr std::uint64_t result_bytes = 64;
constexpr std::int64_t stop = -1;

// Doubles as the payload in both directions, so no message is allocated.
struct Worker {
  s4u::Host* host;
  s4u::Mailbox* inbox;
  std::int64_t task;
};

double host_flops_per_s(int worker) { return 1e9 * (1 + worker % 4); }

double task_flops(std::int64_t task) {
  return 5e8 + static_cast<double>(mix(task) % 1'000'000'000);
}

void work(Worker& self, s4u::Mailbox* results) {
  while (self.inbox->get<Worker>()->task != stop) {
    s4u::this_actor::execute(task_flops(self.task));
    results->put(&self, result_bytes);
  }
}

std::int64_t dispatch(std::vector<Worker>& workers, std::int64_t tasks, s4u::Mailbox* results) {
  // Without a permanent receiver, each result scans those queued before it.
  results->set_receiver(s4u::Actor::self());
  std::int64_t next = 0;
  const auto feed = [&](Worker& worker) {
    worker.task = next < tasks ? next++ : stop;
    // Blocking, because SimGrid scans all detached sends whenever one ends.
    worker.inbox->put(&worker, task_bytes);
  };
  for (Worker& worker : workers) feed(worker);

  std::int64_t checksum = 0;
  for (std::int64_t done = 0; done < tasks; ++done) {
    Worker& worker = *results->get<Worker>();
    checksum += worker.task;
    feed(worker);
  }
  results->set_receiver(nullptr);
  return checksum;
}

}  // namespace

int main(int argc, char** argv) {
  s4u::Engine engine(&argc, argv);
  if (argc != 3) {
    std::fputs("usage: s4u_farm WORKERS TASKS\n", stderr);
    return 2;
  }
  const int worker_count = std::atoi(argv[1]);
  const std::int64_t tasks = std::atoll(argv[2]);

  s4u::NetZone* star = s4u::create_star_zone("star");
  s4u::Host* hub = star->create_host("master", 1e9);
  std::vector<Worker> workers;
  for (int i = 0; i < worker_count; ++i) {
    const std::string name = "worker-" + std::to_string(i);
    s4u::Host* host = star->create_host(name, host_flops_per_s(i));
    const s4u::Link* link = star->create_link(name, link_bytes_per_s)->set_latency(link_latency_s);
    star->add_route(host->get_netpoint(), nullptr, nullptr, nullptr, {s4u::LinkInRoute(link)});
    workers.push_back({host, s4u::Mailbox::by_name(name), stop});
  }
  star->seal();

  s4u::Mailbox* results = s4u::Mailbox::by_name("results");
  std::int64_t checksum = 0;
  s4u::Actor::create("master", hub, [&] { checksum = dispatch(workers, tasks, results); });
  for (Worker& worker : workers)
    s4u::Actor::create("worker", worker.host, [&worker, results] { work(worker, results); });
  engine.run();

  std::printf("{\"checksum\": %" PRId64 ", \"simulated_s\": %.9g}\n", checksum,
              s4u::Engine::get_clock());
  return checksum == tasks * (tasks - 1) / 2 ? 0 : 1;
}
