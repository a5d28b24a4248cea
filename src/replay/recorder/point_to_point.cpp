#include "replay/recorder/call.hpp"

using namespace gridcube::replay;

namespace {

Operation send(const Call& call, Op op, MPI_Count count, MPI_Datatype type, int peer, int tag,
               MPI_Comm comm) {
  return Recorder::message(op, call->find(comm), peer, tag, bytes_in(count, type));
}

Operation receive(const Call& call, int peer, MPI_Comm comm) {
  return Recorder::message(Op::receive, call->find(comm), peer, 0, 0);
}

template <class Real>
int block_on_receive(const Call& call, int peer, MPI_Comm comm, MPI_Status*& status, Real real) {
  const KeptStatus kept(status);
  return call.perform(Form::blocking, receive(call, peer, comm), real, nullptr, status);
}

template <class Real>
int exchange(const Call& call, Operation sent, int source, MPI_Comm comm, MPI_Status*& status,
             Real real) {
  const KeptStatus kept(status);
  std::array both{receive(call, source, comm), std::move(sent)};
  for (Operation& operation : both) call->begin(operation);
  const int result = call.checked(real());
  for (Operation& operation : both) call->end(operation, *status, Op::wait);
  return result;
}

template <class Real>
int probe(const Call& call, Op op, MPI_Comm comm, const int* found, MPI_Status*& status,
          Real real) {
  const KeptStatus kept(status);
  const int result = call.checked(real());
  if (found == nullptr || *found != 0)
    call->add(
        Recorder::message(op, call->find(comm), status->MPI_SOURCE, status->MPI_TAG, 0).event);
  return result;
}

}  // namespace

#define GRIDCUBE_SEND_REQUEST(name, op, form)                                              \
  GRIDCUBE_COUNTED(                                                                        \
      name,                                                                                \
      (const void* data, Count count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, \
       MPI_Request* request),                                                              \
      (data, count, type, peer, tag, comm, request),                                       \
      call.perform(form, send(call, op, count, type, peer, tag, comm), real, request))

#define GRIDCUBE_SEND(name, immediate_name, op)                                                   \
  GRIDCUBE_COUNTED(                                                                               \
      name, (const void* data, Count count, MPI_Datatype type, int peer, int tag, MPI_Comm comm), \
      (data, count, type, peer, tag, comm),                                                       \
      call.perform(Form::blocking, send(call, op, count, type, peer, tag, comm), real, nullptr))  \
  GRIDCUBE_SEND_REQUEST(immediate_name, op, Form::immediate)                                      \
  GRIDCUBE_SEND_REQUEST(name##_init, op, Form::persistent)

GRIDCUBE_SEND(Send, Isend, Op::send)
GRIDCUBE_SEND(Rsend, Irsend, Op::send)
GRIDCUBE_SEND(Ssend, Issend, Op::synchronous_send)
GRIDCUBE_SEND(Bsend, Ibsend, Op::buffered_send)
GRIDCUBE_COUNTED(Buffer_detach, (void* buffer, Count* size), (buffer, size),
                 (call->add({.op = Op::flush}), real()))

#define GRIDCUBE_RECEIVE_REQUEST(name, form)                                                      \
  GRIDCUBE_COUNTED(name,                                                                          \
                   (void* data, Count count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, \
                    MPI_Request* request),                                                        \
                   (data, count, type, peer, tag, comm, request),                                 \
                   call.perform(form, receive(call, peer, comm), real, request))

GRIDCUBE_RECEIVE_REQUEST(Irecv, Form::immediate)
GRIDCUBE_RECEIVE_REQUEST(Recv_init, Form::persistent)
GRIDCUBE_COUNTED(Recv,
                 (void* data, Count count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                  MPI_Status* status),
                 (data, count, type, peer, tag, comm, status),
                 block_on_receive(call, peer, comm, status, real))

GRIDCUBE_WRAP(Probe, (int peer, int tag, MPI_Comm comm, MPI_Status* status),
              (peer, tag, comm, status), probe(call, Op::probe, comm, nullptr, status, real))
GRIDCUBE_POLL(Iprobe, (int peer, int tag, MPI_Comm comm, int* found, MPI_Status* status),
              (peer, tag, comm, found, status), probe(call, Op::probe, comm, found, status, real))

// A matching probe takes the message, and so is its receive.
GRIDCUBE_WRAP(Mprobe, (int peer, int tag, MPI_Comm comm, MPI_Message* message, MPI_Status* status),
              (peer, tag, comm, message, status),
              probe(call, Op::receive, comm, nullptr, status, real))
GRIDCUBE_POLL(Improbe,
              (int peer, int tag, MPI_Comm comm, int* found, MPI_Message* message,
               MPI_Status* status),
              (peer, tag, comm, found, message, status),
              probe(call, Op::receive, comm, found, status, real))
GRIDCUBE_COUNTED(Mrecv,
                 (void* data, Count count, MPI_Datatype type, MPI_Message* message,
                  MPI_Status* status),
                 (data, count, type, message, status), real())
GRIDCUBE_COUNTED(Imrecv,
                 (void* data, Count count, MPI_Datatype type, MPI_Message* message,
                  MPI_Request* request),
                 (data, count, type, message, request),
                 call.perform(Form::immediate, {}, real, request))

GRIDCUBE_COUNTED(Sendrecv,
                 (const void* out, Count sent, MPI_Datatype sent_type, int to, int sent_tag,
                  void* in, Count got, MPI_Datatype got_type, int from, int got_tag, MPI_Comm comm,
                  MPI_Status* status),
                 (out, sent, sent_type, to, sent_tag, in, got, got_type, from, got_tag, comm,
                  status),
                 exchange(call, send(call, Op::send, sent, sent_type, to, sent_tag, comm), from,
                          comm, status, real))
GRIDCUBE_COUNTED(Sendrecv_replace,
                 (void* data, Count count, MPI_Datatype type, int to, int sent_tag, int from,
                  int got_tag, MPI_Comm comm, MPI_Status* status),
                 (data, count, type, to, sent_tag, from, got_tag, comm, status),
                 exchange(call, send(call, Op::send, count, type, to, sent_tag, comm), from, comm,
                          status, real))
