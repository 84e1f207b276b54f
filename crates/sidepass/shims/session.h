// The conversation about one unit, which is the same in every compiler: it starts servers when
// they are needed, relays queries, counts, and turns every failure into one message.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <unordered_map>

#include "server.h"
#include "wishes.h"

namespace sidepass {

inline std::string text_of(const wire::Location &place) {
    return place.file + ":" + std::to_string(place.line) + ":" + std::to_string(place.column);
}

// The strings of a unit's snapshots. Each is sent once to each server.
class Strings {
  public:
    u32 id(const std::string &text) {
        auto [entry, is_new] = ids.try_emplace(text, all.size());
        if (is_new) all.push_back(text);
        return entry->second;
    }
    std::vector<std::string> all;

  private:
    std::unordered_map<std::string, u32> ids;
};

// One function of the compiler, for one run of one pass.
struct HostFunction {
    virtual ~HostFunction() = default;
    virtual std::string name() const = 0;
    virtual wire::Location location() const = 0;
    virtual bool has_loop() const = 0;
    // Why no pass may see the function, or null.
    virtual const char *reason_to_skip() const = 0;
    // Whether the compiler can take no edit to it here.
    virtual bool is_frozen() const = 0;
    // It leaves out the ops that this version of the protocol lacks.
    virtual wire::Snapshot snapshot(Strings &, u64 version) = 0;
    // Throws a Refusal if this compiler cannot apply a script that has passed ScriptCheck.
    virtual void check(const wire::Script &) = 0;
    // Applies the script and runs the compiler's verifier. If that fails, the compile ends with
    // the error `blame`: at once, or by way of a Rejection.
    virtual void apply(const wire::Script &, const std::string &blame) = 0;
    virtual void verify() = 0;
};

// Thrown when the compiler's verifier rejects a function, whose body is then lost.
struct Rejection {
    std::string blame, reason;
};

// A unit of a shim that answers some of the queries.
struct Part {
    virtual ~Part() = default;
    // Returns false if the query is for another part.
    virtual bool answer(const wire::Query &, Writer &) = 0;
};

struct Host {
    virtual ~Host() = default;
    virtual wire::Unit unit() = 0;
    // Writes the answer, or throws a Refusal. `function` is null outside a function.
    virtual void answer(const wire::Query &, HostFunction *function, Writer &) = 0;
    // Makes a function the current one while the result lives. It is null if there is no body.
    virtual std::unique_ptr<HostFunction> open(const std::string &symbol) = 0;
    // Reports one error as the compiler's own.
    virtual void error(const wire::Location &, const std::string &message,
                       const std::vector<std::string> &notes) = 0;
};

// `flag` is the setup as sidepass put it on the command line. Throws a Refusal.
wire::Setup read_setup(std::string_view flag);

class Session {
  public:
    // Throws a Refusal.
    Session(Host &host, std::string_view flag);
    ~Session();

    wire::Setup setup;

    template <class Placement> bool is_at(size_t pass) const {
        return setup.passes[pass].placement.is<Placement>();
    }

    // Whether any pass listens to one of these wire::events.
    bool wants(u32 events) const;

    // Begins the passes that must begin in every unit. The others begin when they are needed.
    void begin_unit();

    void notify(size_t pass, const wire::Event &event);

    void broadcast(u32 events, const wire::Event &event);

    // Tells of a pragma or an attribute those passes that have registered it.
    void notify_registered(const wire::Event &event);

    // Offers a function to a pass.
    void run(size_t pass, HostFunction &function);

    // Runs the hook for the whole unit, if the pass has one. Returns whether it did.
    bool run_unit(size_t pass);

    // Counts a function that the compiler keeps from a pass.
    void skip(size_t pass, const std::string &reason) { states[pass].withheld[reason]++; }

    bool was_offered_any(size_t pass) const { return states[pass].offered > 0; }

    // Nothing reaches the pass after this.
    void end(size_t pass);

    // Ends every pass, reports on each, and waits for the servers.
    void finish();

    // Leaves without a word, as the compile has failed.
    void close();

  private:
    using Counts = std::map<std::string, u64>;
    struct State {
        bool has_begun = false, has_ended = false;
        u64 offered = 0, seen = 0, changed = 0;
        Counts skipped, withheld;
        Clock::duration time{};
    };

    // What one request has going.
    struct Visit {
        HostFunction *function = nullptr;
        const wire::Snapshot *snapshot = nullptr;
        // The function has been edited, so the snapshot's numbers mean nothing.
        bool is_committed = false;
        bool is_whole_unit = false, has_changed_unit = false;
        // What the two pointers point to, if the pass has opened the function itself.
        std::unique_ptr<HostFunction> opened;
        std::optional<wire::Snapshot> opened_snapshot;
    };

    Host &host;
    std::vector<Server> servers;
    std::vector<State> states;
    Strings strings;
    bool has_failed = false;

    Server &server_of(size_t pass) { return servers[setup.passes[pass].server]; }
    bool is_active(size_t pass) {
        return !has_failed && !states[pass].has_ended && !server_of(pass).is_lost();
    }
    std::string quoted_name(size_t pass) const { return "pass '" + setup.passes[pass].name + "'"; }

    const char *reason_to_skip(size_t pass, HostFunction &function);
    bool begin(size_t pass, HostFunction *function = nullptr);
    void greet(size_t pass);
    void tell(size_t pass, const wire::Request &request);
    wire::Snapshot snapshot_for(size_t pass, HostFunction &function);
    void offer(size_t pass, Visit &visit);
    void open(size_t pass, Visit &visit, const std::string &symbol);
    void commit(size_t pass, Visit &visit, const wire::Script &script);
    // Sends a request, answers queries, and gives the final reply. Throws if that is a failure.
    wire::Reply exchange(size_t pass, const wire::Request &request, Visit &visit);
    void answer(size_t pass, const wire::Query &query, Visit &visit, Writer &out);
    template <class Talk> bool attempt(size_t pass, Visit &visit, Talk talk);
    void fail(size_t pass, const Visit &visit, wire::reply::Failed failure);
    void report(size_t pass);
};

} // namespace sidepass
