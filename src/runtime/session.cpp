#include "runtime/session.hpp"

#include <sys/prctl.h>

#include <boost/mpi/collectives.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/vector.hpp>
#include <cstdlib>
#include <numeric>
#include <thread>

#include "runtime/launcher.hpp"

namespace gridcube {
namespace {

using namespace std::chrono_literals;

void relax_timers_if_crowded() { relax_timers(launcher_ranks_here()); }

void refuse_separate_tasks(int ranks) {
  if (const int tasks = launcher_ranks().value_or(1); ranks == 1 && tasks > 1) {
    throw bad_input(
        "the launcher started {} tasks, but MPI sees only one rank in each.\n"
        "Launch with `srun --mpi={}`, or with this MPI's own `mpirun`.",
        tasks, is_open_mpi() ? "pmix" : "pmi2");
  }
}

int count_useful_virtual_ranks(const Allocation& allocation) {
  if (std::getenv("GRIDCUBE_ALL_RANKS") != nullptr) return allocation.ranks();
  int fitting = 1;
  for (int too_many = allocation.ranks() + 1; too_many - fitting > 1;) {
    const int middle = std::midpoint(fitting, too_many);
    (allocation.crowding(middle) > 1 ? too_many : fitting) = middle;
  }
  return fitting;
}

// Both a rank's arrival and rank 0's answer. An error's text follows as the items.
struct Verdict {
  static constexpr int kind = 0;
  std::optional<Fault> fault;
};

Message verdict_of(const std::optional<Error>& error) {
  if (!error) return Message::of(Verdict{});
  return Message::of(Verdict{error->fault()},
                     std::span<const char>(std::string_view(error->what())));
}

std::vector<Message> await_messages(Transport& transport, std::size_t count) {
  std::vector<Message> messages;
  for (const Duration since = real_now(); messages.size() < count;) {
    const std::uint32_t rings = transport.doorbell().rings();
    transport.flush();
    if (!transport.receive(messages)) transport.sleep(rings, 1s, real_now() - since);
  }
  return messages;
}

}  // namespace

World::Session::Session(bool joins_mpi) {
  std::vector<Site> sites{Site::here()};
  if (joins_mpi && (boost::mpi::environment::initialized() || has_launcher())) {
    tune_for_one_host();
    relax_timers_if_crowded();
    environment.emplace(boost::mpi::threading::funneled, false);
    ranks.emplace(boost::mpi::communicator{}, boost::mpi::comm_duplicate);
    // Boost.MPI makes MPI return its errors, which our own calls would then pass over.
    MPI_Comm_set_errhandler(*ranks, MPI_ERRORS_ARE_FATAL);
    if (boost::mpi::environment::thread_level() < boost::mpi::threading::funneled) {
      throw bad_input(
          "MPI was started for a single thread, but work runs on a second.\nStart it with "
          "MPI_Init_thread and MPI_THREAD_FUNNELED.");
    }
    rank = ranks->rank();
    boost::mpi::gather(*ranks, Site(sites.front()), sites, 0);
    boost::mpi::broadcast(*ranks, sites, 0);
  }
  allocation.emplace(std::move(sites));
  if (!joins_mpi) {
    transport.emplace();
    return;
  }
  refuse_separate_tasks(allocation->ranks());
  if (allocation->ranks() > 1) {
    if (allocation->crowding(allocation->ranks()) > 1) mpich_yield.emplace();
    transport.emplace(*ranks, allocation->crowding(allocation->ranks()));
    if (rank == 0) useful_virtual_ranks = count_useful_virtual_ranks(*allocation);
    boost::mpi::broadcast(*ranks, useful_virtual_ranks, 0);
  } else {
    transport.emplace();
  }
  prctl(PR_SET_TIMERSLACK, 1);
}

World::Session::~Session() { relax_timers_if_crowded(); }

void World::Session::meet(const std::optional<Error>& error) {
  Message verdict = verdict_of(error);
  if (rank != 0) {
    verdict.envelope().order = static_cast<std::uint64_t>(rank) << Message::sequence_bits;
    transport->post(0, std::move(verdict));
    verdict = std::move(await_messages(*transport, 1).front());
  } else {
    // The lowest rank's error wins, so that a failing run always says the same.
    for (Message& arrival : await_messages(*transport, allocation->ranks() - 1)) {
      const bool lower = !verdict.head<Verdict>().fault || arrival.from() < verdict.from();
      if (arrival.head<Verdict>().fault && lower) verdict = std::move(arrival);
    }
    for (int other = 1; other < allocation->ranks(); ++other) {
      transport->post(other,
                      Message::of(verdict.head<Verdict>(), verdict.items<Verdict, const char>()));
    }
    transport->flush();
  }
  if (const auto fault = verdict.head<Verdict>().fault) {
    const auto text = verdict.items<Verdict, const char>();
    throw AgreedError(*fault, {text.begin(), text.end()});
  }
}

Duration World::Session::clock_offset() {
  std::vector<Duration::rep> offsets(allocation->hosts().size());
  if (offsets.size() == 1) return {};
  constexpr int round_trips = 8;
  for (int other = 1, host = 1; other < allocation->ranks(); ++other) {
    if (allocation->host_of(other) != host) continue;
    Duration quickest = Duration::max();
    for (int trip = 0; trip < round_trips && (rank == 0 || rank == other); ++trip) {
      if (rank == other) {
        ranks->recv(0, 0);
        ranks->send(0, 0, real_now().count());
        continue;
      }
      const Duration asked = real_now();
      Duration::rep theirs = 0;
      ranks->send(other, 0);
      ranks->recv(other, 0, theirs);
      const Duration taken = real_now() - asked;
      if (taken >= quickest) continue;
      quickest = taken;
      // An offset within the doubt of the measurement is as likely none.
      const Duration offset = Duration{theirs} - asked - taken / 2;
      offsets[host] = std::chrono::abs(offset) > taken / 2 ? offset.count() : 0;
    }
    ++host;
  }
  boost::mpi::broadcast(*ranks, offsets.data(), static_cast<int>(offsets.size()), 0);
  return Duration{offsets[allocation->host_of(rank)]};
}

}  // namespace gridcube
