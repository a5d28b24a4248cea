#include "farm/pe_health.hpp"

#include <cmath>

namespace gridcube::farm {

void PeHealth::note(PeId pe, bool succeeded) {
  PeRecord& record = records_[pe];
  if (succeeded) {
    ++successes_;
    ordinary_failures_ += record.streak;
    if (record.streak > 0) ++clean_;
    if (record.streak >= shortest_streak) --in_streak_;
    record = {.has_succeeded = true};
    return;
  }
  if (++record.streak == 1) {
    --clean_;
    record.successes_at_first = successes_;
  }
  if (record.streak == shortest_streak) ++in_streak_;
  record.successes_at_last = successes_;
}

// Until more is known, one command in five is taken to fail.
double PeHealth::failure_rate() const {
  return static_cast<double>(ordinary_failures_ + 1) /
         static_cast<double>(ordinary_failures_ + successes_ + 5);
}

bool PeHealth::looks_broken(const PeRecord& record) const {
  if (record.streak < shortest_streak) return false;
  constexpr double unlikely = 0.01;
  if (std::pow(failure_rate(), record.streak) > unlikely) return false;
  // Where most PEs fail, the list is the likelier cause.
  return 2 * in_streak_ <= std::ssize(records_) || (!record.has_succeeded && successes_ > 0);
}

bool PeHealth::is_set_aside(PeId pe) const {
  const PeRecord& record = records_[pe];
  if (!looks_broken(record)) return false;
  // Pauses grow more slowly where failures are common, or chance would idle healthy PEs for long.
  const auto so_far = static_cast<double>(record.successes_at_last - record.successes_at_first);
  const auto pause = std::llround(so_far * (1 - failure_rate())) + 2 * std::ssize(records_);
  return successes_ - record.successes_at_last < pause;
}

bool PeHealth::is_to_blame(PeId pe) const {
  const PeRecord& record = records_[pe];
  return looks_broken(record) && successes_ - record.successes_at_first >= shortest_streak;
}

}  // namespace gridcube::farm
