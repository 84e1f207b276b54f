// A translation unit of its own, so that it can be built at the same time as a compiler's shim.

#include "session.h"

#include "script_check.h"

namespace sidepass {

Session::Session(Host &host, std::string_view flag) : host(host), encoded_setup(from_base64(flag)) {
    setup = Reader(encoded_setup).get<wire::Setup>();
    for (const std::string &path : setup.servers)
        servers.emplace_back(path, setup.timeout_ms, setup.recordings.has_value());
    for (const wire::PassSetup &pass : setup.passes)
        require(pass.server < servers.size(), "a pass has no server");
    states.resize(setup.passes.size());
}

Session::~Session() = default;

template <class Talk> bool Session::attempt(size_t pass, const HostFunction *function, Talk talk) {
    try {
        talk();
        return true;
    } catch (const wire::reply::Failed &failure) {
        fail(pass, function, failure);
    } catch (const ServerLost &lost) {
        fail(pass, function, {lost.what, {}, std::nullopt});
    } catch (const Refusal &refusal) {
        server_of(pass).stop();
        fail(pass, function, {"broke the protocol", {refusal.reason}, std::nullopt});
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
    if (begin(pass)) tell(pass, wire::request::Notify{pass, event});
}

void Session::broadcast(u32 events, const wire::Event &event) {
    for (size_t pass = 0; pass < states.size(); pass++)
        if (setup.passes[pass].events & events) notify(pass, event);
}

bool Session::run(size_t pass, HostFunction &function) {
    State &state = states[pass];
    Clock::time_point start = Clock::now();
    state.offered++;
    bool changed = false;
    if (const char *reason = reason_to_skip(pass, function))
        state.skipped[reason]++;
    else
        attempt(pass, &function, [&] { changed = offer(pass, function); });
    if (changed) tell(pass, wire::request::Applied{pass});
    state.time += Clock::now() - start;
    return changed;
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

const char *Session::reason_to_skip(size_t pass, const HostFunction &function) {
    if (const char *reason = function.reason_to_skip()) return reason;
    if (setup.passes[pass].wants & wire::wants::LoopsOnly && !function.has_loop()) return "no loop";
    if (states[pass].has_ended) return "made after the pass ended";
    return begin(pass, &function) ? nullptr : "the pass has failed";
}

bool Session::begin(size_t pass, const HostFunction *function) {
    if (is_active(pass) && !std::exchange(states[pass].has_begun, true)) {
        states[pass].has_ended = !attempt(pass, function, [&] {
            if (!server_of(pass).has_started()) greet(pass);
            exchange(pass, wire::request::BeginUnit{pass}, nullptr);
        });
    }
    return is_active(pass);
}

void Session::greet(size_t pass) {
    server_of(pass).start();
    exchange(pass, wire::request::Hello{wire::protocol_version, encoded_setup, host.unit()},
             nullptr);
}

void Session::tell(size_t pass, const wire::Request &request) {
    attempt(pass, nullptr, [&] { exchange(pass, request, nullptr); });
}

bool Session::offer(size_t pass, HostFunction &function) {
    wire::Request request = wire::request::Function{pass, function.snapshot(strings)};
    wire::Snapshot &snapshot = request.as<wire::request::Function>()->snapshot;
    size_t sent = std::exchange(server_of(pass).strings_sent, strings.all.size());
    snapshot.new_strings.assign(strings.all.begin() + sent, strings.all.end());

    wire::Reply reply = exchange(pass, request, &function);
    State &state = states[pass];
    auto skipped = reply.as<wire::reply::Skipped>();
    (skipped ? state.skipped[skipped->reason] : state.seen)++;
    auto script = reply.as<wire::Script>();
    if (!script) {
        if (setup.verify) function.verify();
        return false;
    }
    try {
        ScriptCheck(snapshot, *script).run();
        function.check(*script);
    } catch (const Refusal &refusal) {
        throw wire::reply::Failed{"made an invalid edit", {refusal.reason}, std::nullopt};
    }
    function.apply(*script, quoted_name(pass) +
                                " made an edit that the compiler rejects in function '" +
                                function.name() + "'");
    state.changed++;
    return true;
}

wire::Reply Session::exchange(size_t pass, const wire::Request &request, HostFunction *function) {
    Server &server = server_of(pass);
    server.restart_clock();
    Writer message;
    message.put(request);
    for (;;) {
        server.send(message.bytes);
        wire::Reply reply = Reader(server.receive()).get<wire::Reply>();
        if (auto failed = reply.as<wire::reply::Failed>()) throw std::move(*failed);
        auto query = reply.as<wire::Query>();
        if (!query) return reply;
        message = answer_to(*query, pass, function);
    }
}

Writer Session::answer_to(const wire::Query &query, size_t pass, HostFunction *function) {
    Writer answer;
    try {
        answer.put(true);
        host.answer(query, pass, function, answer);
    } catch (const Refusal &refusal) {
        answer = Writer();
        answer.put(std::pair(false, refusal.reason));
    }
    return answer;
}

void Session::fail(size_t pass, const HostFunction *function, wire::reply::Failed failure) {
    std::string message = quoted_name(pass) + " " + failure.what;
    if (function) message += " in function '" + function->name() + "'";
    wire::Location place =
        failure.location.value_or(function ? function->location() : wire::Location{});
    std::vector<std::string> &notes = failure.notes;
    // One recording is enough, even if the pass fails in a thousand functions.
    if (auto folder = std::exchange(setup.recordings, std::nullopt))
        if (auto file = server_of(pass).save_recording(*folder))
            notes.push_back("to run the pass again without the compiler: sidepass replay " + *file);

    if (setup.on_error == wire::OnError::Fail) {
        notes.push_back("rerun with --dump-ir DIR to see the IR, or --on-error skip to compile "
                        "without the pass");
        host.error(place, message, notes);
        return close();
    }
    notes.push_back(server_of(pass).is_lost()
                        ? "the rest of the file is compiled without this binary's passes"
                        : "the code is compiled unchanged");
    if (function) states[pass].skipped["the pass has failed"]++;
    // Not the compiler's warning, which -Werror would turn into the failure that the user wants to
    // avoid.
    std::string text = place.line ? place.text() : "sidepass";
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

std::string Session::from_base64(std::string_view text) {
    constexpr std::string_view digits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    std::string bytes;
    u32 pending = 0, bits = 0;
    for (char digit : text) {
        require(digits.find(digit) != digits.npos, "it is not base64");
        pending = pending << 6 | digits.find(digit);
        if ((bits += 6) >= 8) bytes.push_back(char(pending >> (bits -= 8)));
    }
    return bytes;
}

} // namespace sidepass
