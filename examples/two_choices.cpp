// A policy of your own: the power of two choices. A PE that is given a task while busy asks two
// others at random for their loads, and sends its last task to one that would finish it sooner.
//
//   gridcube balance --plugin build/examples/two_choices.so --load 0.9 --homes skewed
//       --policy none,two-choices,hierarchical,adaptive --clock virtual
#include "gridcube/balance/reporting_policy.hpp"

namespace {

using namespace gridcube;
using namespace gridcube::balance;

struct Question {
  static constexpr int kind = 0;
};

struct Answer {
  static constexpr int kind = 1;
  Load load;
};

// The base class sends tasks that have no home down from the root.
class TwoChoices final : public ReportingPolicy {
 public:
  void on_tasks(Seat& seat, Source source) override {
    ReportingPolicy::on_tasks(seat, source);
    if (seat.level() != Level::pe || source == Source::peer) return;
    const auto must_wait = std::ssize(seat.queue()) - seat.load().idle_pes;
    for (std::ptrdiff_t asked = 0; must_wait > 0 && asked < 2; ++asked) {
      seat.tell({Level::pe, seat.random().below(seat.grid().pes())}, Question{});
    }
  }

  void on_request(Seat& seat, const Request& request) override {
    if (request.is<Question>()) return seat.tell(request.sender(), Answer{seat.load()});

    const Load theirs = request.as<Answer>().load;
    if (seat.queue().empty() || theirs.speed == 0) return;
    const Load ours = seat.load();
    const double last = seat.queue().in_order().back().instructions;
    if (theirs.seconds_at(seat.now()) + last / theirs.speed < ours.seconds_at(seat.now())) {
      seat.send(request.sender(), seat.queue().take_back(1));
      on_progress(seat);
    }
  }
};

}  // namespace

extern "C" void gridcube_plugin() {
  policies().add("two-choices", [](Level /*level*/) { return std::make_unique<TwoChoices>(); });
}
