#include <fmt/ranges.h>

#include "cli/run_output.hpp"
#include "cli/text_table.hpp"
#include "gridcube/runtime/engine.hpp"
#include "results/fingerprint.hpp"

namespace gridcube::cli {

Command ranks_command() {
  const auto show = [](const Invocation& invocation) {
    const Allocation& allocation = invocation.world.allocation();
    const auto record = [&](const RunSink& sink) {
      const World& world = invocation.world;
      if (!world.is_root()) return;
      Run run = label_run(world, Clock::wall, world.size(), 1, {});
      run.summary.set("ranks_per_core", allocation.crowding(world.size()));
      add_fingerprint(run, RunKind::ranks);
      sink(std::move(run));
    };
    save_and_print(invocation, record, [&](std::span<const Record> runs) {
      fmt::print("{}\n", describe_ranks(runs));
      for (int rank = 0; rank < allocation.ranks(); ++rank) {
        fmt::print("  rank {}: {}, cores {}\n", rank, allocation.site(rank).host,
                   fmt::join(allocation.site(rank).cores, " "));
      }
    });
  };
  return {"ranks", "Show where the launcher put the ranks", with_output({}), {}, "", show};
}

}  // namespace gridcube::cli
