#pragma once

#include "network/match_queue.hpp"
#include "network/network.hpp"

namespace gridcube::network {

// One rank's MPI: matching, the eager and rendezvous protocols, and its processor's time.
//
// The rank has its own clock, which runs ahead of the engine's while its processor is busy. So work
// and overhead need no timers: a message simply leaves when that clock says.
class Endpoint : public Actor {
 public:
  Endpoint(Network& network, Rank rank);

  Rank rank() const { return rank_; }
  const Network& network() const { return network_; }
  Time local_time() const { return std::max(busy_until_, context().now()); }
  // `excess` of it is jitter.
  void spend(Duration length, Cause cause = Cause::overhead, Duration excess = {}) {
    if (profiler() != nullptr && length > Duration{})
      profiler()->spend(rank_, local_time(), cause, length, excess);
    if (length > Duration{}) busy_until_ = local_time() + length;
    if (busy_until_ > end_of_time) refuse_time(to_seconds(busy_until_));
  }
  // What sending or taking in a message with that slowdown costs the processor.
  void spend_overhead(float slowdown) {
    spend(slowed(network_.job_.platform.mpi.overhead, slowdown));
  }

  // Unless it is eager, `request` is told when it has ended, if there is one.
  void send(const Outgoing& outgoing, Request* request);
  // `request` may be told at once.
  void receive(Channel channel, Request& request, std::int64_t number, Time posted);
  // One-sided, so the other rank takes no part. A put has ended once its arrival is acknowledged.
  void put(Outgoing outgoing, Request& request);
  void get(const Outgoing& outgoing, Request& request);
  // The oldest message that matches and that no receive has taken, if any.
  const Message* probe(const Channel& channel);

  bool has_ended() const { return has_ended_; }
  // Like `rank 3 waits for rank 4 (tag 7)`.
  virtual std::string describe_wait() const = 0;

 protected:
  Context& context() const { return *network_.context_; }
  Time busy_until() const { return busy_until_; }
  // Null unless the run is profiled.
  Profiler* profiler() const { return network_.profiler_.get(); }
  // The program has waited for it.
  void note_end_of(const Request& request) {
    if (profiler() != nullptr) profiler()->join(rank_, request.ideal_end);
  }
  // A probe has found it.
  void note_found(const Message& message) {
    if (profiler() != nullptr) profiler()->join(rank_, stamp_of(message).ideal);
  }
  void end_program();
  // `on_wake` follows each of these three.
  void wake_at(Time time) { context().set_timer(time, wake_token); }
  void pause_for(Duration length);
  // It lasts at least until the node's memory has moved `bytes`.
  void start_work(Work work, double bytes);

  virtual void on_program_start() = 0;
  virtual void on_wake() = 0;
  // Comes before a request hears of a message that has been in the network's hands `since` then.
  virtual void on_arrival(Time /*since*/) {}
  // A message has come, or a request has ended.
  virtual void on_progress() = 0;

 private:
  // What a message is at this moment. A rendezvous is one message that goes there, back and there.
  enum class Stage : std::uint32_t {
    eager,
    request,
    answer,
    data,
    put,
    acknowledgement,
    leaving_eager,
    leaving_request,
    leaving_put
  };
  // Any other is the address of a send's request.
  static constexpr Token wake_token = 0;
  static constexpr Token memory_token = 1;

  struct Posted {
    Request* request;
    std::int64_t number;
    Time at;
  };

  void on_start(Context& context) final;
  void on_message(Context& context, Message message) final;
  void on_timer(Context& context, Token token) final;

  // Pays for it, and counts it. Its head has the time of its departure.
  Message prepare(const Outgoing& outgoing, Request* request);
  void depart(Message message, Stage leaving);
  void leave(Message message, Stage leaving);
  // It waits for nothing, so it needs no stop on its way.
  void notify(Rank rank, Message message, Stage stage, Time departure);
  Time transmit(Message message, Stage stage, Lane lane);
  void on_envelope(Message message);
  void match(Message message, const Posted& posted);
  void on_answer(Message message);
  void await_memory();
  void wake();
  // The message is at its end, or has been answered there.
  void stamp_arrival(const Message& message, Stage stage);
  Cause cause_of_transfer(const Transit& transit) const;

  Network& network_;
  Rank rank_;
  NodeId node_;
  Time busy_until_{};
  // Of the last message that had to wait for the processor. Later ones stay behind it.
  Time last_departure_{-1};
  MatchQueue<Posted> posted_;
  MatchQueue<Message> unexpected_;
  bool has_ended_ = false;
};

}  // namespace gridcube::network
