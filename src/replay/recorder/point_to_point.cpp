#include "replay/recorder/recorder.hpp"

namespace {

using namespace gridcube::replay;

// The recorder needs each status, also where the program ignores it.
class Statuses {
 public:
  Statuses(MPI_Status* given, int count)
      : own_(given == MPI_STATUSES_IGNORE && count > 1 ? count : 0), all_(given) {
    if (given == MPI_STATUSES_IGNORE) all_ = count > 1 ? own_.data() : &one_;
  }
  Statuses(const Statuses&) = delete;
  Statuses& operator=(const Statuses&) = delete;

  // NOLINTNEXTLINE(google-explicit-constructor): it stands in for the array
  operator MPI_Status*() const { return all_; }

 private:
  MPI_Status one_{};
  std::vector<MPI_Status> own_;
  MPI_Status* all_;
};

void note_request(const Call& call, Op op, int count, MPI_Datatype type, int peer, int tag,
                  MPI_Comm comm, const MPI_Request* request, bool persistent) {
  if (!call) return;
  Recorder::Operation operation =
      call->message(op, comm, peer, tag, op == Op::receive ? 0 : bytes_in(count, type));
  operation.persistent = persistent;
  if (!persistent) call->begin(operation);
  call->remember(request, std::move(operation));
}

template <class Real>
int exchange(Real real, std::int64_t bytes, int destination, int tag, MPI_Comm comm,
             MPI_Status* given) {
  const Call call;
  const Statuses status(given, 1);
  const int result = real(status);
  if (!call) return result;
  std::array both{call->message(Op::receive, comm, MPI_ANY_SOURCE, 0, 0),
                  call->message(Op::send, comm, destination, tag, bytes)};
  for (Recorder::Operation& operation : both) call->begin(operation);
  for (Recorder::Operation& operation : both) call->end(operation, status[0], Op::wait);
  return result;
}

// `real` gives its result, and sets how many requests completed; `indices` says which, if not the
// first. `how` is `wait` or `test`.
template <class Real>
int complete(Op how, int count, MPI_Request* requests, const int* indices, MPI_Status* given,
             int most, Real real) {
  const Call call;
  // MPI clears the handles of those that complete.
  const std::vector<MPI_Request> handles(requests, requests + count);
  const RequestVariables variables(requests);
  for (int i = 0; call && how == Op::wait && i < count; ++i)
    call->move_test_here(handles[i], variables[i]);
  const Statuses statuses(given, most);
  int completed = 0;
  const int result = real(statuses, completed);
  for (int i = 0; call && i < completed; ++i) {
    const int index = indices == nullptr ? i : indices[i];
    if (index != MPI_UNDEFINED) call->complete(handles[index], variables[index], statuses[i], how);
  }
  return result;
}

template <class Real>
int match(Op op, MPI_Comm comm, const int* found, MPI_Status* given, Real real) {
  const Call call;
  const Statuses status(given, 1);
  const int result = real(status);
  if (call && (found == nullptr || *found != 0)) call->matched(op, comm, status[0]);
  return result;
}

}  // namespace

#define GRIDCUBE_SEND(name, op)                                                               \
  GRIDCUBE_WRAP(name, const void* buf, int count, MPI_Datatype datatype, int dest, int tag,   \
                MPI_Comm comm) {                                                              \
    const Call call;                                                                          \
    const int result = GRIDCUBE_REAL(name)(buf, count, datatype, dest, tag, comm);            \
    if (call) call->add(call->message(op, comm, dest, tag, bytes_in(count, datatype)).event); \
    return result;                                                                            \
  }

#define GRIDCUBE_REQUEST(name, Buffer, op, persistent)                                      \
  GRIDCUBE_WRAP(name, Buffer buf, int count, MPI_Datatype datatype, int peer, int tag,      \
                MPI_Comm comm, MPI_Request* request) {                                      \
    const Call call;                                                                        \
    const int result = GRIDCUBE_REAL(name)(buf, count, datatype, peer, tag, comm, request); \
    note_request(call, op, count, datatype, peer, tag, comm, request, persistent);          \
    return result;                                                                          \
  }

GRIDCUBE_SEND(Send, Op::send)
GRIDCUBE_SEND(Rsend, Op::send)
GRIDCUBE_SEND(Ssend, Op::synchronous_send)
GRIDCUBE_SEND(Bsend, Op::buffered_send)
GRIDCUBE_REQUEST(Isend, const void*, Op::send, false)
GRIDCUBE_REQUEST(Irsend, const void*, Op::send, false)
GRIDCUBE_REQUEST(Issend, const void*, Op::synchronous_send, false)
GRIDCUBE_REQUEST(Ibsend, const void*, Op::buffered_send, false)
GRIDCUBE_REQUEST(Irecv, void*, Op::receive, false)
GRIDCUBE_REQUEST(Send_init, const void*, Op::send, true)
GRIDCUBE_REQUEST(Rsend_init, const void*, Op::send, true)
GRIDCUBE_REQUEST(Ssend_init, const void*, Op::synchronous_send, true)
GRIDCUBE_REQUEST(Bsend_init, const void*, Op::buffered_send, true)
GRIDCUBE_REQUEST(Recv_init, void*, Op::receive, true)

GRIDCUBE_WRAP(Recv, void* buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Status* status) {
  return match(Op::receive, comm, nullptr, status, [&](MPI_Status* own) {
    return GRIDCUBE_REAL(Recv)(buf, count, datatype, source, tag, comm, own);
  });
}

GRIDCUBE_WRAP(Probe, int source, int tag, MPI_Comm comm, MPI_Status* status) {
  return match(Op::probe, comm, nullptr, status,
               [&](MPI_Status* own) { return GRIDCUBE_REAL(Probe)(source, tag, comm, own); });
}

GRIDCUBE_WRAP(Iprobe, int source, int tag, MPI_Comm comm, int* flag, MPI_Status* status) {
  return match(Op::probe, comm, flag, status, [&](MPI_Status* own) {
    return GRIDCUBE_REAL(Iprobe)(source, tag, comm, flag, own);
  });
}

// A matching probe takes the message, and so is its receive.
GRIDCUBE_WRAP(Mprobe, int source, int tag, MPI_Comm comm, MPI_Message* message,
              MPI_Status* status) {
  return match(Op::receive, comm, nullptr, status, [&](MPI_Status* own) {
    return GRIDCUBE_REAL(Mprobe)(source, tag, comm, message, own);
  });
}

GRIDCUBE_WRAP(Improbe, int source, int tag, MPI_Comm comm, int* flag, MPI_Message* message,
              MPI_Status* status) {
  return match(Op::receive, comm, flag, status, [&](MPI_Status* own) {
    return GRIDCUBE_REAL(Improbe)(source, tag, comm, flag, message, own);
  });
}

GRIDCUBE_WRAP(Mrecv, void* buf, int count, MPI_Datatype type, MPI_Message* message,
              MPI_Status* status) {
  const Call call;
  return GRIDCUBE_REAL(Mrecv)(buf, count, type, message, status);
}

GRIDCUBE_WRAP(Sendrecv, const void* sendbuf, int sendcount, MPI_Datatype sendtype, int dest,
              int sendtag, void* recvbuf, int recvcount, MPI_Datatype recvtype, int source,
              int recvtag, MPI_Comm comm, MPI_Status* status) {
  return exchange(
      [&](MPI_Status* own) {
        return GRIDCUBE_REAL(Sendrecv)(sendbuf, sendcount, sendtype, dest, sendtag, recvbuf,
                                       recvcount, recvtype, source, recvtag, comm, own);
      },
      bytes_in(sendcount, sendtype), dest, sendtag, comm, status);
}

GRIDCUBE_WRAP(Sendrecv_replace, void* buf, int count, MPI_Datatype datatype, int dest, int sendtag,
              int source, int recvtag, MPI_Comm comm, MPI_Status* status) {
  return exchange(
      [&](MPI_Status* own) {
        return GRIDCUBE_REAL(Sendrecv_replace)(buf, count, datatype, dest, sendtag, source, recvtag,
                                               comm, own);
      },
      bytes_in(count, datatype), dest, sendtag, comm, status);
}

GRIDCUBE_WRAP(Startall, int count, MPI_Request* requests) {
  const Call call;
  // Starting may give a persistent request a new handle.
  const std::vector<MPI_Request> handles(requests, requests + count);
  const int result = GRIDCUBE_REAL(Startall)(count, requests);
  for (int i = 0; call && i < count; ++i) call->restart(handles[i], &requests[i]);
  return result;
}

GRIDCUBE_WRAP(Start, MPI_Request* request) { return PMPI_Startall(1, request); }

GRIDCUBE_WRAP(Request_free, MPI_Request* request) {
  const Call call;
  if (call) call->forget(*request, RequestVariables(request)[0]);
  return GRIDCUBE_REAL(Request_free)(request);
}

GRIDCUBE_WRAP(Wait, MPI_Request* request, MPI_Status* status) {
  return complete(Op::wait, 1, request, nullptr, status, 1, [&](MPI_Status* own, int& done) {
    done = 1;
    return GRIDCUBE_REAL(Wait)(request, own);
  });
}

GRIDCUBE_WRAP(Waitall, int count, MPI_Request* requests, MPI_Status* statuses) {
  return complete(Op::wait, count, requests, nullptr, statuses, count,
                  [&](MPI_Status* own, int& done) {
                    done = count;
                    return GRIDCUBE_REAL(Waitall)(count, requests, own);
                  });
}

GRIDCUBE_WRAP(Waitany, int count, MPI_Request* requests, int* index, MPI_Status* status) {
  return complete(Op::wait, count, requests, index, status, 1, [&](MPI_Status* own, int& done) {
    done = 1;
    return GRIDCUBE_REAL(Waitany)(count, requests, index, own);
  });
}

GRIDCUBE_WRAP(Test, MPI_Request* request, int* flag, MPI_Status* status) {
  return complete(Op::test, 1, request, nullptr, status, 1, [&](MPI_Status* own, int& done) {
    const int result = GRIDCUBE_REAL(Test)(request, flag, own);
    done = *flag != 0 ? 1 : 0;
    return result;
  });
}

GRIDCUBE_WRAP(Testall, int count, MPI_Request* requests, int* flag, MPI_Status* statuses) {
  return complete(Op::test, count, requests, nullptr, statuses, count,
                  [&](MPI_Status* own, int& done) {
                    const int result = GRIDCUBE_REAL(Testall)(count, requests, flag, own);
                    done = *flag != 0 ? count : 0;
                    return result;
                  });
}

GRIDCUBE_WRAP(Testany, int count, MPI_Request* requests, int* index, int* flag,
              MPI_Status* status) {
  return complete(Op::test, count, requests, index, status, 1, [&](MPI_Status* own, int& done) {
    done = 1;
    return GRIDCUBE_REAL(Testany)(count, requests, index, flag, own);
  });
}

#define GRIDCUBE_SOME(name, how)                                                              \
  GRIDCUBE_WRAP(name, int incount, MPI_Request* requests, int* outcount, int* indices,        \
                MPI_Status* statuses) {                                                       \
    return complete(                                                                          \
        how, incount, requests, indices, statuses, incount, [&](MPI_Status* own, int& done) { \
          const int result = GRIDCUBE_REAL(name)(incount, requests, outcount, indices, own);  \
          done = *outcount;                                                                   \
          return result;                                                                      \
        });                                                                                   \
  }

GRIDCUBE_SOME(Waitsome, Op::wait)
GRIDCUBE_SOME(Testsome, Op::test)
