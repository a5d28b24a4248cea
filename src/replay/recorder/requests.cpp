// How the recorder follows operations from their start to their end.
#include "replay/recorder/recorder.hpp"

namespace gridcube::replay {

// A test may stay a test once this many others have passed after it.
constexpr std::int64_t remembered_tests = 1 << 16;

Operation Recorder::message(Op op, const Communicator& on, int peer, int tag, std::int64_t bytes) {
  Operation operation{{peer == MPI_PROC_NULL ? Op::none : op, on.number, 0, tag, 0, bytes}};
  if (peer >= 0 && peer < std::ssize(*on.world_ranks))
    operation.event.peer = (*on.world_ranks)[peer];
  if (op == Op::receive) operation.world_ranks = on.world_ranks;
  return operation;
}

void Recorder::begin(Operation& operation) {
  for (const Event& part : operation.parts) add(part);
  operation.event.request = next_request_++;
  operation.position = add(operation.event.op == Op::receive ? Event{} : operation.event);
}

bool Recorder::note_match(Operation& receive, const MPI_Status& status) {
  int cancelled = 0;
  PMPI_Test_cancelled(&status, &cancelled);
  const std::vector<int>& members = *receive.world_ranks;
  if (cancelled != 0 || status.MPI_SOURCE < 0 || status.MPI_SOURCE >= std::ssize(members))
    return false;
  receive.event.peer = members[status.MPI_SOURCE];
  receive.event.tag = status.MPI_TAG;
  spool_.amend(receive.position, receive.event);
  return true;
}

std::int64_t Recorder::end(Operation& operation, const MPI_Status& status, Op how) {
  const bool has_matched = operation.event.op != Op::receive || note_match(operation, status);
  operation.position = -1;
  if (operation.is_io) count_as_io();
  return has_matched ? add({.op = how, .request = operation.event.request}) : -1;
}

// If another thread made a call meanwhile, then this one did not block the rank.
void Recorder::end_blocking(Operation& operation, const MPI_Status& status) {
  if (operation.position != spool_.events() - 1) return void(end(operation, status, Op::wait));
  --next_request_;
  operation.event.request = 0;
  if (operation.event.op != Op::receive) return spool_.amend(operation.position, operation.event);
  note_match(operation, status);
}

// The program may have copied the handle to another variable.
Recorder::Requests::iterator Recorder::find_request(MPI_Request handle, Variable variable) {
  const std::pair key{handle, variable};
  auto found = requests_.lower_bound(key);
  if (found != requests_.end() && found->first == key) return found;
  found = requests_.lower_bound({handle, 0});
  return found != requests_.end() && found->first.first == handle ? found : requests_.end();
}

void Recorder::remember(const MPI_Request* request, Operation operation) {
  passed_tests_.erase(variable_at(request));
  requests_.emplace(std::pair(*request, variable_at(request)), std::move(operation));
}

void Recorder::restart(MPI_Request old_handle, const MPI_Request* request) {
  const auto found = find_request(old_handle, variable_at(request));
  if (found == requests_.end()) return;
  Operation operation = std::move(requests_.extract(found).mapped());
  begin(operation);
  remember(request, std::move(operation));
}

void Recorder::complete(MPI_Request handle, Variable variable, const MPI_Status& status, Op how) {
  const auto found = find_request(handle, variable);
  if (found == requests_.end()) return;
  Operation& operation = found->second;
  if (operation.position >= 0) {
    passed_tests_.erase(variable);
    // A program that spun was not lucky, and really waits here.
    const bool may_move = how == Op::test && !has_spun();
    const std::int64_t position = end(operation, status, how);
    if (may_move && position >= 0) remember_test(variable, operation.event.request, position);
  }
  if (!operation.is_persistent) requests_.erase(found);
}

void Recorder::observe(MPI_Request handle, const MPI_Status& status) {
  const auto found = find_request(handle, 0);
  if (found == requests_.end() || found->second.position < 0) return;
  if (has_spun()) {
    end(found->second, status, Op::test);
  } else {
    add({});
  }
}

bool Recorder::adopt_or_forget(MPI_Request handle, Variable variable) {
  passed_tests_.erase(variable);
  const auto found = find_request(handle, variable);
  if (found == requests_.end()) return false;
  Operation operation = std::move(requests_.extract(found).mapped());
  if (operation.event.op != Op::receive || operation.position < 0) return false;
  adopted_.emplace_back(handle, std::move(operation));
  if (adopted_.size() > 2 * adopted_after_settling_) settle_adopted();
  return true;
}

void Recorder::settle_adopted() {
  std::erase_if(adopted_, [&](auto& adopted) {
    auto& [handle, receive] = adopted;
    int is_done = 0;
    MPI_Status status{};
    PMPI_Request_get_status(handle, &is_done, &status);
    if (is_done == 0) return false;
    note_match(receive, status);
    PMPI_Request_free(&handle);
    return true;
  });
  adopted_after_settling_ = adopted_.size();
}

// Nobody waits for these. After the barrier every send has at least been started.
void Recorder::settle_open_receives() {
  for (auto& [key, operation] : requests_) {
    if (operation.event.op == Op::receive && operation.position >= 0)
      adopted_.emplace_back(key.first, std::move(operation));
  }
  PMPI_Barrier(MPI_COMM_WORLD);
  settle_adopted();
}

void Recorder::remember_test(Variable variable, std::int64_t request, std::int64_t position) {
  passed_tests_[variable] = {request, position, ++tests_passed_};
  if (std::ssize(passed_tests_) < 2 * remembered_tests) return;
  std::erase_if(passed_tests_, [&](const auto& entry) {
    return entry.second.serial <= tests_passed_ - remembered_tests;
  });
}

void Recorder::move_test_here(MPI_Request handle, Variable variable) {
  if (passed_tests_.empty()) return;
  const auto test = passed_tests_.extract(variable);
  if (!test) return;
  if (handle != MPI_REQUEST_NULL) {
    // Only the same persistent request, not started again, can still be the one that was tested.
    const auto held = find_request(handle, variable);
    if (held == requests_.end() || held->second.event.request != test.mapped().request) return;
  }
  spool_.amend(test.mapped().position, {});
  add({.op = Op::wait, .request = test.mapped().request});
}

}  // namespace gridcube::replay
