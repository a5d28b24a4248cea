#include "network/match_queue.hpp"

#include "gridcube/core/random.hpp"
#include "support/support.hpp"

namespace gridcube::test {

TEST(MatchQueue, FindsTheOldestMatchAsAListWould) {
  using namespace network;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    Random random(seed, Stream::test);
    const auto draw = [&](int least, int end) {
      return least + static_cast<int>(random.below(end - least));
    };
    MatchQueue<int> queue;
    std::vector<std::pair<Channel, int>> list;
    for (int step = 0; step < 1500; ++step) {
      // It fills and empties in turn.
      if (random.uniform() < (step / 250 % 2 == 0 ? 0.7 : 0.2)) {
        const Channel channel{draw(0, 2), draw(0, 4), draw(0, 5) == 0 ? -2 : draw(0, 3)};
        queue.add(channel, step);
        list.emplace_back(channel, step);
        continue;
      }
      const Channel wanted{draw(0, 2), draw(any_source, 4), draw(-2, 3)};
      const auto oldest = std::ranges::find_if(list, [&](const auto& entry) {
        const Channel& held = entry.first;
        return held.context == wanted.context &&
               (wanted.source == any_source || wanted.source == held.source) &&
               (wanted.tag == any_tag ? held.tag >= 0 : wanted.tag == held.tag);
      });
      ASSERT_EQ(queue.find(wanted) != nullptr, oldest != list.end()) << "seed " << seed;
      ASSERT_EQ(queue.take(wanted),
                oldest != list.end() ? std::optional{oldest->second} : std::nullopt)
          << "seed " << seed;
      if (oldest != list.end()) list.erase(oldest);
    }
  }
}

}  // namespace gridcube::test
