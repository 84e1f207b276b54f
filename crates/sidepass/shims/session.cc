// The unit that both shims share. It needs no compiler's headers.

#include "session.h"

#include "script_check.h"

namespace sidepass {

Session::Session(Host &host, std::string_view flag) : setup(read_setup(flag)), host(host) {
    for (const std::string &path : setup.servers)
        servers.emplace_back(path, setup.timeout_ms, setup.recordings.has_value());
    for (const wire::PassSetup &pass : setup.passes)
        require(pass.server < servers.size(), "a pass has no server");
    states.resize(setup.passes.size());
}

Session::~Session() = default;

template <class Talk> bool Session::attempt(size_t pass, Visit &visit, Talk talk) {
    try {
        talk();
        return true;
    } catch (const wire::reply::Failed &failure) {
        fail(pass, visit, failure);
    } catch (const ServerLost &lost) {
        fail(pass, visit, {lost.what, {}, std::nullopt});
    } catch (const Refusal &refusal) {
        server_of(pass).stop();
        fail(pass, visit, {"broke the protocol", {refusal.reason}, std::nullopt});
    } catch (const Rejection &rejection) {
        host.error(visit.function->location(), rejection.blame,
                   {rejection.reason, "rerun with --dump-ir DIR to see the edit"});
        server_of(pass).stop();
        close();
    }
    return false;
}

bool Session::wants(u32 events) const {
    auto listens = [&](const wire::PassSetup &pass) { return pass.events & events; };
    return std::any_of(setup.passes.begin(), setup.passes.end(), listens);
}

void Session::begin_unit() {
    for (size_t pass = 0; pass < states.size(); pass++)
        if (setup.passes[pass].events & wire::events::Unit) begin(pass);
}

void Session::notify(size_t pass, const wire::Event &event) {
    if (begin(pass)) tell(pass, wire::request::Event{pass, event});
}

void Session::broadcast(u32 events, const wire::Event &event) {
    for (size_t pass = 0; pass < states.size(); pass++)
        if (setup.passes[pass].events & events) notify(pass, event);
}

void Session::notify_registered(const wire::Event &event) {
    auto pragma = event.as<wire::event::Pragma>();
    auto attribute = event.as<wire::event::Attribute>();
    for (size_t pass = 0; pass < states.size(); pass++) {
        for (const auto &[space, name] : setup.passes[pass].pragmas)
            if (pragma && pragma->name == space + " " + name) notify(pass, event);
        for (const std::string &name : setup.passes[pass].attributes)
            if (attribute && attribute->name == name) notify(pass, event);
    }
}

void Session::run(size_t pass, HostFunction &function) {
    State &state = states[pass];
    Clock::time_point start = Clock::now();
    state.offered++;
    Visit visit;
    visit.function = &function;
    if (const char *reason = reason_to_skip(pass, function))
        state.skipped[reason]++;
    else
        attempt(pass, visit, [&] { offer(pass, visit); });
    state.time += Clock::now() - start;
}

bool Session::run_unit(size_t pass) {
    if (!(setup.passes[pass].wants & wire::wants::WholeUnit) || !begin(pass)) return false;
    Clock::time_point start = Clock::now();
    Visit visit;
    visit.is_whole_unit = true;
    attempt(pass, visit, [&] { exchange(pass, wire::request::WholeUnit{pass}, visit); });
    states[pass].time += Clock::now() - start;
    return true;
}

void Session::end(size_t pass) {
    if (is_active(pass) && states[pass].has_begun) tell(pass, wire::request::EndUnit{pass});
    states[pass].has_ended = true;
}

void Session::finish() {
    for (size_t pass = 0; pass < states.size(); pass++) end(pass);
    for (size_t pass = 0; pass < states.size() && !has_failed; pass++) report(pass);
    close();
}

void Session::close() {
    has_failed = true;
    for (Server &server : servers) server.finish();
}

const char *Session::reason_to_skip(size_t pass, HostFunction &function) {
    if (const char *reason = function.reason_to_skip()) return reason;
    if (setup.passes[pass].wants & wire::wants::LoopsOnly && !function.has_loop()) return "no loop";
    if (states[pass].has_ended) return "made after the pass ended";
    return begin(pass, &function) ? nullptr : "the pass has failed";
}

bool Session::begin(size_t pass, HostFunction *function) {
    if (is_active(pass) && !std::exchange(states[pass].has_begun, true)) {
        Visit blamed, none;
        blamed.function = function;
        states[pass].has_ended = !attempt(pass, blamed, [&] {
            if (!server_of(pass).has_started()) greet(pass);
            exchange(pass, wire::request::BeginUnit{pass}, none);
        });
    }
    return is_active(pass);
}

void Session::greet(size_t pass) {
    Server &server = server_of(pass);
    server.start();
    // An older binary could not read what a newer one's passes ask for.
    wire::Setup own = setup;
    for (wire::PassSetup &other : own.passes)
        if (other.server != setup.passes[pass].server) other.wants = other.events = 0;
    Writer encoded(wire::protocol_version);
    encoded.put(own);
    Visit none;
    wire::Reply reply =
        exchange(pass, wire::request::Hello{server.version, encoded.bytes, host.unit()}, none);
    if (auto speaks = reply.as<wire::reply::Speaks>()) {
        require(speaks->version >= 1 && speaks->version <= wire::protocol_version,
                "it was built for a newer sidepass");
        server.version = speaks->version;
    }
}

void Session::tell(size_t pass, const wire::Request &request) {
    Visit none;
    attempt(pass, none, [&] { exchange(pass, request, none); });
}

wire::Snapshot Session::snapshot_for(size_t pass, HostFunction &function) {
    Server &server = server_of(pass);
    wire::Snapshot snapshot = function.snapshot(strings, server.version);
    size_t sent = std::exchange(server.strings_sent, strings.all.size());
    snapshot.new_strings.assign(strings.all.begin() + sent, strings.all.end());
    if (server.version > 1) return snapshot;
    snapshot.flags &= wire::flags_of_version[1];
    for (wire::Op &op : snapshot.ops) {
        op.flags &= wire::flags_of_version[1];
        if (op.detail.is<wire::detail::Memory>()) op.detail = wire::detail::None{};
    }
    return snapshot;
}

void Session::offer(size_t pass, Visit &visit) {
    wire::Request request = wire::request::Function{pass, snapshot_for(pass, *visit.function)};
    visit.snapshot = &request.as<wire::request::Function>()->snapshot;
    wire::Reply reply = exchange(pass, request, visit);
    auto skipped = reply.as<wire::reply::Skipped>();
    (skipped ? states[pass].skipped[skipped->reason] : states[pass].seen)++;
    if (auto edited = reply.as<wire::reply::Edited>()) {
        // A server of version 1 is not told of a frozen function, and keeps its remarks until
        // Applied.
        if (visit.function->is_frozen())
            return void(states[pass].skipped["the compiler takes no edits there"]++);
        try {
            commit(pass, visit, edited->script);
        } catch (const Refusal &refusal) {
            throw wire::reply::Failed{"made an invalid edit", {refusal.reason}, std::nullopt};
        }
        tell(pass, wire::request::Applied{pass});
    }
    if (setup.verify && !visit.is_committed) visit.function->verify();
}

void Session::open(size_t pass, Visit &visit, const std::string &symbol) {
    visit.opened = host.open(symbol);
    if (!visit.opened) return;
    states[pass].offered++;
    if (const char *reason = visit.opened->reason_to_skip()) {
        states[pass].skipped[reason]++;
        return visit.opened.reset();
    }
    states[pass].seen++;
    visit.function = visit.opened.get();
    visit.snapshot = &visit.opened_snapshot.emplace(snapshot_for(pass, *visit.function));
    server_of(pass).restart_clock();
}

void Session::commit(size_t pass, Visit &visit, const wire::Script &script) {
    require(visit.snapshot && !visit.is_committed && !visit.function->is_frozen(),
            "no function is open to edits");
    ScriptCheck(*visit.snapshot, script).run();
    visit.function->check(script);
    visit.is_committed = visit.has_changed_unit = true;
    visit.function->apply(script, quoted_name(pass) +
                                      " made an edit that the compiler rejects in function '" +
                                      visit.function->name() + "'");
    states[pass].changed++;
    server_of(pass).restart_clock();
}

wire::Reply Session::exchange(size_t pass, const wire::Request &request, Visit &visit) {
    Server &server = server_of(pass);
    server.restart_clock();
    Writer message(server.version);
    message.put(request);
    for (;;) {
        server.send(message.bytes);
        wire::Reply reply = Reader(server.receive(), server.version).get<wire::Reply>();
        if (auto failed = reply.as<wire::reply::Failed>()) throw std::move(*failed);
        auto asked = reply.as<wire::reply::Query>();
        if (!asked) return reply;
        message.bytes.clear();
        try {
            message.put(true);
            answer(pass, asked->query, visit, message);
        } catch (const Refusal &refusal) {
            message.bytes.clear();
            message.put(std::pair(false, refusal.reason));
        }
    }
}

void Session::answer(size_t pass, const wire::Query &query, Visit &visit, Writer &out) {
    namespace q = wire::query;
    bool needs_no_function =
        query.is<q::Open>() || query.is<q::CreateFunction>() || query.is<q::CloneFunction>();
    bool changes_globals = query.is<q::SetInitializer>() || query.is<q::SetProperty>();
    require(visit.is_whole_unit || !(needs_no_function || changes_globals || query.is<q::Close>()),
            "only the hook run_unit can do that");
    require(!needs_no_function || !visit.function, "another function is still open");
    if (auto edit = query.as<q::Commit>()) {
        commit(pass, visit, edit->script);
    } else if (auto wish = query.as<q::Open>()) {
        open(pass, visit, wish->symbol);
        out.put(visit.opened_snapshot);
    } else if (query.is<q::Close>()) {
        visit.function = nullptr, visit.snapshot = nullptr, visit.is_committed = false;
        visit.opened.reset(), visit.opened_snapshot.reset();
    } else {
        host.answer(query, visit.is_committed ? nullptr : visit.function, out);
        visit.has_changed_unit |= changes_globals;
    }
}

void Session::fail(size_t pass, const Visit &visit, wire::reply::Failed failure) {
    const HostFunction *function = visit.function;
    std::string message = quoted_name(pass) + " " + failure.what;
    if (function) message += " in function '" + function->name() + "'";
    wire::Location place =
        failure.location.value_or(function ? function->location() : wire::Location{});
    std::vector<std::string> &notes = failure.notes;
    // One recording is enough, even if the pass fails in a thousand functions.
    if (auto folder = std::exchange(setup.recordings, std::nullopt))
        if (auto file = server_of(pass).save_recording(*folder))
            notes.push_back("to run the pass again without the compiler: sidepass replay " + *file);

    // Half of a pass's edits to the unit may make a wrong program.
    bool is_half_done = visit.is_whole_unit && visit.has_changed_unit;
    if (setup.on_error == wire::OnError::Fail || is_half_done) {
        notes.push_back(is_half_done ? "it had changed the unit already, so it cannot be skipped"
                                     : "rerun with --dump-ir DIR to see the IR, or --on-error skip "
                                       "to compile without the pass");
        host.error(place, message, notes);
        return close();
    }
    notes.push_back(server_of(pass).is_lost()
                        ? "the rest of the file is compiled without this binary's passes"
                        : "the code is compiled unchanged");
    if (function) states[pass].skipped["the pass has failed"]++;
    // Not the compiler's warning, which -Werror would turn into the failure that the user wants to
    // avoid.
    std::string text = place.line ? text_of(place) : "sidepass";
    text += ": warning: " + message + "\n";
    for (const std::string &note : notes) text += "note: " + note + "\n";
    fputs(text.c_str(), stderr);
}

void Session::report(size_t pass) {
    State &state = states[pass];
    if (state.offered == 0 && !state.withheld.empty())
        fprintf(stderr, "sidepass: note: %s never ran on %s: %s\n", quoted_name(pass).c_str(),
                host.unit().source.c_str(), state.withheld.begin()->first.c_str());
    if (!setup.stats) return;
    u64 skipped = 0;
    std::string reasons;
    for (const Counts &counts : {state.skipped, state.withheld})
        for (const auto &[reason, count] : counts) {
            skipped += count;
            reasons += (reasons.empty() ? " (" : "; ") + reason + ": " + std::to_string(count);
        }
    std::string counts = std::to_string(state.seen) + " seen, " + std::to_string(state.changed) +
                         " changed, " + std::to_string(skipped) + " skipped" + reasons +
                         (reasons.empty() ? "" : ")");
    fprintf(stderr, "sidepass: %s: %s: functions: %s, %.1f ms\n", setup.passes[pass].name.c_str(),
            host.unit().source.c_str(), counts.c_str(),
            std::chrono::duration<double, std::milli>(state.time).count());
}

wire::Setup read_setup(std::string_view flag) {
    constexpr std::string_view digits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    std::string bytes;
    u32 pending = 0, bits = 0;
    for (char digit : flag) {
        require(digits.find(digit) != digits.npos, "it is not base64");
        pending = pending << 6 | digits.find(digit);
        if ((bits += 6) >= 8) bytes.push_back(char(pending >> (bits -= 8)));
    }
    return Reader(bytes, wire::protocol_version).get<wire::Setup>();
}

} // namespace sidepass
