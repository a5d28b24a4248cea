// A call on a file is replayed as the time that it took. In a collective one the ranks meet first,
// here and in the replay, so that waiting for a late rank is no part of that time.
#include "replay/recorder/call.hpp"

using namespace gridcube::replay;

namespace {

template <class Real>
int alone(const Call& call, Real real) {
  const int result = real();
  call->count_as_io();
  return result;
}

void meet(const Call& call, const Communicator& communicator, MPI_Comm handle) {
  const auto barrier = [&] { return call.unlocked([&] { return PMPI_Barrier(handle); }); };
  call.perform(Form::blocking, Call::barrier(communicator), barrier, nullptr);
  call->restart_clock();
}

template <class Real>
int together(const Call& call, MPI_File handle, Real real) {
  if (const auto file = call->files.find(handle); file != call->files.end())
    meet(call, file->second.communicator, file->second.meeting);
  return alone(call, real);
}

template <class Real>
int start(const Call& call, const MPI_Request* request, Real real) {
  const int result = alone(call, real);
  if (result != MPI_SUCCESS) return result;
  return call.perform(
      Form::immediate, {.is_io = true}, [] { return MPI_SUCCESS; }, request);
}

template <class Real>
int open_file(const Call& call, MPI_Comm comm, const MPI_File* opened, Real real) {
  Recorder::File file{call->copy(call->find(comm))};
  call.unlocked([&] { return PMPI_Comm_split(comm, 0, 0, &file.meeting); });
  meet(call, file.communicator, file.meeting);
  const int result = alone(call, real);
  if (result == MPI_SUCCESS) {
    call->files[*opened] = file;
  } else {
    PMPI_Comm_free(&file.meeting);
  }
  return result;
}

template <class Real>
int close_file(const Call& call, MPI_File handle, Real real) {
  auto file = call->files.extract(handle);
  if (!file) return real();
  meet(call, file.mapped().communicator, file.mapped().meeting);
  PMPI_Comm_free(&file.mapped().meeting);
  return alone(call, real);
}

}  // namespace

GRIDCUBE_WRAP(File_open, (MPI_Comm comm, const char* name, int mode, MPI_Info info, MPI_File* file),
              (comm, name, mode, info, file), open_file(call, comm, file, real))
GRIDCUBE_WRAP(File_close, (MPI_File * file), (file), close_file(call, *file, real))
GRIDCUBE_WRAP(File_delete, (const char* name, MPI_Info info), (name, info), alone(call, real))
GRIDCUBE_WRAP(File_sync, (MPI_File file), (file), together(call, file, real))

#define GRIDCUBE_SETTING(name, arguments, ...)                                              \
  GRIDCUBE_WRAP(File_##name, (MPI_File file, __VA_ARGS__), (file, GRIDCUBE_LIST arguments), \
                together(call, file, real))

GRIDCUBE_SETTING(set_size, (size), MPI_Offset size)
GRIDCUBE_SETTING(preallocate, (size), MPI_Offset size)
GRIDCUBE_SETTING(set_info, (info), MPI_Info info)
GRIDCUBE_SETTING(set_atomicity, (flag), int flag)
GRIDCUBE_SETTING(seek_shared, (offset, whence), MPI_Offset offset, int whence)
GRIDCUBE_SETTING(set_view, (start, item, layout, encoding, info), MPI_Offset start,
                 MPI_Datatype item, MPI_Datatype layout, const char* encoding, MPI_Info info)

// `place` and `place_names` are the parameters before the data. `way` ends the call's name.
#define GRIDCUBE_ACCESS(verb, way, Data, place, place_names, how)                            \
  GRIDCUBE_COUNTED(                                                                          \
      File_##verb##way,                                                                      \
      (GRIDCUBE_LIST place, Data data, Count count, MPI_Datatype type, MPI_Status * status), \
      (GRIDCUBE_LIST place_names, data, count, type, status), how)
#define GRIDCUBE_IMMEDIATE(verb, way, Data, place, place_names)                                \
  GRIDCUBE_COUNTED(                                                                            \
      File_i##verb##way,                                                                       \
      (GRIDCUBE_LIST place, Data data, Count count, MPI_Datatype type, MPI_Request * request), \
      (GRIDCUBE_LIST place_names, data, count, type, request), start(call, request, real))
#define GRIDCUBE_ALONE(verb, way, Data, place, place_names)               \
  GRIDCUBE_ACCESS(verb, way, Data, place, place_names, alone(call, real)) \
  GRIDCUBE_IMMEDIATE(verb, way, Data, place, place_names)
#define GRIDCUBE_TOGETHER(verb, way, Data, place, place_names)                                 \
  GRIDCUBE_ACCESS(verb, way, Data, place, place_names, together(call, file, real))             \
  GRIDCUBE_COUNTED(File_##verb##way##_begin,                                                   \
                   (GRIDCUBE_LIST place, Data data, Count count, MPI_Datatype type),           \
                   (GRIDCUBE_LIST place_names, data, count, type), together(call, file, real)) \
  GRIDCUBE_WRAP(File_##verb##way##_end, (MPI_File file, Data data, MPI_Status * status),       \
                (file, data, status), alone(call, real))

#define GRIDCUBE_ALL_WAYS(verb, Data)                                                \
  GRIDCUBE_ALONE(verb, , Data, (MPI_File file), (file))                              \
  GRIDCUBE_ALONE(verb, _shared, Data, (MPI_File file), (file))                       \
  GRIDCUBE_ALONE(verb, _at, Data, (MPI_File file, MPI_Offset at), (file, at))        \
  GRIDCUBE_TOGETHER(verb, _ordered, Data, (MPI_File file), (file))                   \
  GRIDCUBE_TOGETHER(verb, _all, Data, (MPI_File file), (file))                       \
  GRIDCUBE_TOGETHER(verb, _at_all, Data, (MPI_File file, MPI_Offset at), (file, at)) \
  GRIDCUBE_IMMEDIATE(verb, _all, Data, (MPI_File file), (file))                      \
  GRIDCUBE_IMMEDIATE(verb, _at_all, Data, (MPI_File file, MPI_Offset at), (file, at))

GRIDCUBE_ALL_WAYS(read, void*)
GRIDCUBE_ALL_WAYS(write, const void*)
