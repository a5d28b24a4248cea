// Transfers between fences. Under a lock, a rank may spin on another's memory, which leaves no
// trace of what it waited for; those are refused.
#include "replay/recorder/call.hpp"

using namespace gridcube::replay;

namespace {

template <class Real>
int make_window(const Call& call, MPI_Comm comm, const MPI_Win* made, Real real) {
  const int result = call.perform(Form::blocking, Call::barrier(call->find(comm)), real, nullptr);
  if (result == MPI_SUCCESS) call->windows[*made] = {call->copy(call->find(comm))};
  return result;
}

template <class Real>
int free_window(const Call& call, MPI_Win handle, Real real) {
  const auto window = call->windows.extract(handle);
  if (!window) return real();
  return call.perform(Form::blocking, Call::barrier(window.mapped().communicator), real, nullptr);
}

template <class Real>
int fence(const Call& call, int promises, MPI_Win handle, Real real) {
  Recorder::Window& window = call->windows[handle];
  window.is_between_fences = (promises & MPI_MODE_NOSUCCEED) == 0;
  call->add({Op::flush, window.communicator.number});
  return call.perform(Form::blocking, Call::barrier(window.communicator), real, nullptr);
}

void transfer(const Call& call, Op op, std::int64_t bytes, int target, MPI_Win handle) {
  const Recorder::Window& window = call->windows[handle];
  if (!window.is_between_fences) return call->refuse(" outside fences");
  call->add(Recorder::message(op, window.communicator, target, 0, bytes).event);
}

void swap_with(const Call& call, std::int64_t bytes, int target, MPI_Win handle) {
  for (const Op op : {Op::put, Op::get}) transfer(call, op, bytes, target, handle);
}

}  // namespace

GRIDCUBE_COUNTED(Win_create,
                 (void* base, MPI_Aint size, Displacement unit, MPI_Info info, MPI_Comm comm,
                  MPI_Win* made),
                 (base, size, unit, info, comm, made), make_window(call, comm, made, real))
GRIDCUBE_COUNTED(Win_allocate,
                 (MPI_Aint size, Displacement unit, MPI_Info info, MPI_Comm comm, void* base,
                  MPI_Win* made),
                 (size, unit, info, comm, base, made), make_window(call, comm, made, real))
GRIDCUBE_COUNTED(Win_allocate_shared,
                 (MPI_Aint size, Displacement unit, MPI_Info info, MPI_Comm comm, void* base,
                  MPI_Win* made),
                 (size, unit, info, comm, base, made),
                 (call->note_groups_by_node(), make_window(call, comm, made, real)))
GRIDCUBE_WRAP(Win_create_dynamic, (MPI_Info info, MPI_Comm comm, MPI_Win* made), (info, comm, made),
              make_window(call, comm, made, real))
GRIDCUBE_WRAP(Win_free, (MPI_Win * window), (window), free_window(call, *window, real))
GRIDCUBE_WRAP(Win_fence, (int promises, MPI_Win window), (promises, window),
              fence(call, promises, window, real))
// Programs that only load and store in shared memory take this lock, which keeps nobody out.
GRIDCUBE_WRAP(Win_lock_all, (int promises, MPI_Win window), (promises, window),
              (call->windows[window].is_between_fences = false, real()))

#define GRIDCUBE_TRANSFER(name, Data, as, arguments, ...)                                         \
  GRIDCUBE_COUNTED(                                                                               \
      name,                                                                                       \
      (Data data, Count count, MPI_Datatype type, int target, MPI_Aint place, Count target_count, \
       MPI_Datatype target_type, __VA_ARGS__),                                                    \
      (data, count, type, target, place, target_count, target_type, GRIDCUBE_LIST arguments),     \
      (transfer(call, as, bytes_in(count, type), target, window), call.checked(real())))

GRIDCUBE_TRANSFER(Put, const void*, Op::put, (window), MPI_Win window)
GRIDCUBE_TRANSFER(Get, void*, Op::get, (window), MPI_Win window)
GRIDCUBE_TRANSFER(Accumulate, const void*, Op::put, (op, window), MPI_Op op, MPI_Win window)

GRIDCUBE_COUNTED(Get_accumulate,
                 (const void* out, Count sent, MPI_Datatype sent_type, void* in, Count got,
                  MPI_Datatype got_type, int target, MPI_Aint place, Count count, MPI_Datatype type,
                  MPI_Op op, MPI_Win window),
                 (out, sent, sent_type, in, got, got_type, target, place, count, type, op, window),
                 (op == MPI_NO_OP ? transfer(call, Op::get, bytes_in(count, type), target, window)
                                  : swap_with(call, bytes_in(count, type), target, window),
                  call.checked(real())))
GRIDCUBE_WRAP(Fetch_and_op,
              (const void* out, void* in, MPI_Datatype type, int target, MPI_Aint place, MPI_Op op,
               MPI_Win window),
              (out, in, type, target, place, op, window),
              (swap_with(call, bytes_in(1, type), target, window), call.checked(real())))
GRIDCUBE_WRAP(Compare_and_swap,
              (const void* out, const void* expected, void* in, MPI_Datatype type, int target,
               MPI_Aint place, MPI_Win window),
              (out, expected, in, type, target, place, window),
              (swap_with(call, bytes_in(1, type), target, window), call.checked(real())))
