#include "runtime/end_detector.hpp"

namespace gridcube {

void EndDetector::tell(int rank, Step step) {
  Message message = Message::of(Signal{step, own_});
  message.envelope().to = address;
  transport_.post(rank, std::move(message));
}

void EndDetector::tell_others(Step step) {
  for (int rank = 1; rank < ranks_; ++rank) tell(rank, step);
}

void EndDetector::on_message(const Message& message) {
  const Signal& signal = message.head<Signal>();
  switch (signal.step) {
    case Step::ask:
      asked_ = true;
      break;
    case Step::answer:
      others_.sent += signal.counts.sent;
      others_.received += signal.counts.received;
      asked_ = --answers_due_ == 0;
      break;
    case Step::request_end:
      request_end();
      break;
    case Step::end:
      ended_ = true;
      break;
  }
}

void EndDetector::on_passive() {
  if (!std::exchange(asked_, false)) return;
  if (rank_ != 0) return tell(0, Step::answer);
  if (ranks_ == 1) return request_end();

  if (std::exchange(has_asked_, true)) {
    const Counts total{own_.sent + others_.sent, own_.received + others_.received};
    if (total.sent == total.received && total == last_total_) return request_end();
    last_total_ = total;
  }
  others_ = {};
  answers_due_ = ranks_ - 1;
  tell_others(Step::ask);
}

void EndDetector::request_end() {
  if (rank_ != 0) {
    tell(0, Step::request_end);
  } else if (!std::exchange(ended_, true)) {
    tell_others(Step::end);
  }
}

}  // namespace gridcube
