// The calls that start, test, wait for and free requests.
#include <boost/container/small_vector.hpp>

#include "replay/recorder/call.hpp"

using namespace gridcube::replay;

namespace {

// MPI clears the handles of those that complete, and may replace those that start.
using Handles = boost::container::small_vector<MPI_Request, 16>;

// Where a call says which of its requests it completed.
struct Outcome {
  bool has_any() const {
    return (flag == nullptr || *flag != 0) && (count == nullptr || *count > 0);
  }

  // How many statuses it has room for.
  int room = 1;
  // Without it, they all are complete.
  const int* flag = nullptr;
  // Without it, as many are complete as there is room for.
  const int* count = nullptr;
  // Without it, they are in order.
  const int* indices = nullptr;
};

void note(const Call& call, Op how, const MPI_Request* handles, RequestVariables variables,
          const MPI_Status* statuses, const Outcome& outcome) {
  for (int i = 0; i < (outcome.count != nullptr ? *outcome.count : outcome.room); ++i) {
    const int index = outcome.indices != nullptr ? outcome.indices[i] : i;
    if (index != MPI_UNDEFINED) call->complete(handles[index], variables[index], statuses[i], how);
  }
}

template <class Real>
int complete(const Call& call, Op how, std::span<const MPI_Request> requests, MPI_Status*& statuses,
             Outcome outcome, Real real) {
  const Handles handles(requests.begin(), requests.end());
  const RequestVariables variables(requests.data());
  for (int i = 0; how == Op::wait && i < std::ssize(handles); ++i)
    call->move_test_here(handles[i], variables[i]);
  boost::container::small_vector<MPI_Status, 16> kept;
  if (statuses == MPI_STATUSES_IGNORE) {
    kept.resize(outcome.room, boost::container::default_init);
    statuses = kept.data();
  }
  const int result = call.checked(real());
  if (result == MPI_SUCCESS && outcome.has_any())
    note(call, how, handles.data(), variables, statuses, outcome);
  return result;
}

template <class Next>
[[gnu::noinline]] int timed_test(const char* name, const void* site,
                                 std::span<const MPI_Request> requests, MPI_Status* statuses,
                                 Outcome outcome, Next next) {
  const Call call(name, site, CallKind::poll);
  if (!call) return next(statuses);
  return complete(call, Op::test, requests, statuses, outcome,
                  [&] { return call.unlocked([&] { return next(statuses); }); });
}

// `next` takes the statuses. Each instruction on the way of an untimed poll slows its loop, since
// the processor then overlaps fewer of the work's cache misses.
template <class Next>
[[gnu::always_inline]] inline int test(const char* name, const void* site,
                                       const MPI_Request* requests, int count, MPI_Status* statuses,
                                       Outcome outcome, Next next) {
  constexpr int few = 32;
  if (!this_thread.may_leave_untimed(site) || count > few)
    return timed_test(name, site, {requests, requests + count}, statuses, outcome, next);
  std::array<MPI_Request, few> handles;
  std::array<MPI_Status, few> kept;
  for (int i = 0; i < count; ++i)
    handles[i] = static_cast<const volatile MPI_Request&>(requests[i]);
  if (statuses == MPI_STATUSES_IGNORE) statuses = kept.data();
  const int result = this_thread.poll_untimed([&] { return next(statuses); });
  if (result == MPI_SUCCESS && !outcome.has_any()) return result;
  return [ =, &handles ]() __attribute__((noinline)) {
    const Call call(name, site, CallKind::poll);
    if (call.checked(result) == MPI_SUCCESS)
      note(call, Op::test, handles.data(), RequestVariables(requests), statuses, outcome);
    return result;
  }
  ();
}

template <class Real>
int look_at(const Call& call, MPI_Request request, const int* flag, MPI_Status*& status,
            Real real) {
  const KeptStatus kept(status);
  const int result = real();
  if (*flag != 0) call->observe(request, *status);
  return result;
}

template <class Real>
int start(const Call& call, std::span<const MPI_Request> requests, Real real) {
  const Handles handles(requests.begin(), requests.end());
  const int result = call.checked(real());
  for (std::size_t i = 0; i < handles.size(); ++i) call->restart(handles[i], &requests[i]);
  return result;
}

template <class Real>
int free_request(const Call& call, MPI_Request* request, Real real) {
  if (!call->adopt_or_forget(*request, RequestVariables(request)[0])) return real();
  *request = MPI_REQUEST_NULL;
  return MPI_SUCCESS;
}

}  // namespace

GRIDCUBE_WRAP(Start, (MPI_Request * request), (request), start(call, {request, 1}, real))
GRIDCUBE_WRAP(Startall, (int count, MPI_Request* requests), (count, requests),
              start(call, {requests, requests + count}, real))
GRIDCUBE_WRAP(Request_free, (MPI_Request * request), (request), free_request(call, request, real))
GRIDCUBE_POLL(Request_get_status, (MPI_Request request, int* flag, MPI_Status* status),
              (request, flag, status), look_at(call, request, flag, status, real))

GRIDCUBE_WRAP(Wait, (MPI_Request * request, MPI_Status* status), (request, status),
              complete(call, Op::wait, {request, 1}, status, {}, real))
GRIDCUBE_WRAP(Waitall, (int count, MPI_Request* requests, MPI_Status* statuses),
              (count, requests, statuses),
              complete(call, Op::wait, {requests, requests + count}, statuses, {count}, real))
GRIDCUBE_WRAP(Waitany, (int count, MPI_Request* requests, int* index, MPI_Status* status),
              (count, requests, index, status),
              complete(call, Op::wait, {requests, requests + count}, status, {.indices = index},
                       real))
GRIDCUBE_WRAP(Waitsome,
              (int count, MPI_Request* requests, int* done, int* indices, MPI_Status* statuses),
              (count, requests, done, indices, statuses),
              complete(call, Op::wait, {requests, requests + count}, statuses,
                       {.room = count, .count = done, .indices = indices}, real))

// The last of `parameters` is `statuses`, and `arguments` are the others' names.
#define GRIDCUBE_TEST(name, parameters, arguments, count, ...)                                     \
  GRIDCUBE_DEFINE(MPI_##name, parameters) {                                                        \
    static const auto next = GRIDCUBE_NEXT(MPI_##name);                                            \
    return test("MPI_" #name, __builtin_return_address(0), requests, count, statuses, __VA_ARGS__, \
                [=](MPI_Status* own) { return next(GRIDCUBE_LIST arguments, own); });              \
  }

GRIDCUBE_TEST(Test, (MPI_Request * requests, int* flag, MPI_Status* statuses), (requests, flag), 1,
              {.flag = flag})
GRIDCUBE_TEST(Testall, (int count, MPI_Request* requests, int* flag, MPI_Status* statuses),
              (count, requests, flag), count, {.room = count, .flag = flag})
GRIDCUBE_TEST(Testany,
              (int count, MPI_Request* requests, int* index, int* flag, MPI_Status* statuses),
              (count, requests, index, flag), count, {.flag = flag, .indices = index})
GRIDCUBE_TEST(Testsome,
              (int count, MPI_Request* requests, int* done, int* indices, MPI_Status* statuses),
              (count, requests, done, indices), count,
              {.room = count, .count = done, .indices = indices})
