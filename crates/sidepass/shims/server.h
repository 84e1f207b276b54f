// One pass binary, running as a child of the compiler, and the socket to it.
#pragma once

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "codec.h"

namespace sidepass {

using Clock = std::chrono::steady_clock;

// The server is gone. `what` continues "pass 'NAME' …".
struct ServerLost {
    std::string what;
};

class Server {
  public:
    Server(std::string path, u64 timeout_ms, bool records)
        : path(std::move(path)), timeout_ms(timeout_ms), records(records) {}

    bool has_started() const { return started; }
    bool is_lost() const { return started && pid == 0; }

    void start() {
        started = true;
        int ends[2];
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) cannot_start(errno);
        int error = 0;
        pid_t child = spawn(path.c_str(), ends[1], error);
        close(ends[1]);
        socket = ends[0];
        pid = child > 0 ? child : 0;
        if (error != 0) cannot_start(error);
    }

    // The time limit covers one request, with all its queries.
    void restart_clock() { deadline = Clock::now() + std::chrono::milliseconds(timeout_ms); }

    void send(const std::string &message) {
        std::string frame = framed(message);
        for (size_t done = 0; done < frame.size();) {
            ssize_t sent =
                ::send(socket, &frame[done], frame.size() - done, MSG_NOSIGNAL | MSG_DONTWAIT);
            if (sent >= 0)
                done += sent;
            else if (errno == EAGAIN || errno == EINTR)
                await(POLLOUT);
            else
                throw ServerLost{how_it_ended()};
        }
        if (records) recording.push_back(std::move(frame));
    }

    std::string receive() {
        fill(4);
        size_t size = 0;
        for (int byte = 0; byte < 4; byte++) size |= size_t(u8(inbox[byte])) << 8 * byte;
        require(size <= max_frame_bytes, "a message is larger than 1 GiB");
        fill(4 + size);
        std::string message = inbox.substr(4, size);
        inbox.erase(0, 4 + size);
        if (records) recording.push_back(framed(message));
        return message;
    }

    // A server has nothing left to do once it has answered, so it need not be asked to leave.
    // Its process group goes too, with whatever a pass has started.
    int stop() {
        int status = 0;
        if (pid != 0) {
            kill(-pid, SIGKILL);
            while (waitpid(pid, &status, 0) < 0 && errno == EINTR) {
            }
        }
        if (socket >= 0) close(socket);
        pid = 0;
        socket = -1;
        return status;
    }

    // Lets a healthy server return from its `main` first.
    void finish() {
        if (pid != 0 && shutdown(socket, SHUT_WR) == 0) {
            pollfd closed = {socket, POLLIN, 0};
            poll(&closed, 1, grace_ms);
        }
        stop();
    }

    // Writes the conversation so far into a new file in `folder`, and gives its path.
    std::optional<std::string> save_recording(const std::string &folder) const {
        std::string file = folder + "/XXXXXX.recording";
        int descriptor = mkstemps(file.data(), strlen(".recording"));
        FILE *out = descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
        if (!out) return std::nullopt;
        Writer server(version);
        server.put(path);
        std::string header = "sidepass recording\n" + framed(server.bytes);
        fwrite(header.data(), 1, header.size(), out);
        for (const std::string &frame : recording) fwrite(frame.data(), 1, frame.size(), out);
        bool failed = ferror(out);
        if (fclose(out) == 0 && !failed) return file;
        unlink(file.c_str());
        return std::nullopt;
    }

    // The version of the protocol that it speaks, once it has answered the greeting.
    u64 version = 1;
    // How much of the unit's string table it has been sent.
    size_t strings_sent = 0;

  private:
    static constexpr size_t max_frame_bytes = size_t(1) << 30;
    static constexpr int grace_ms = 1000;

    std::string path;
    u64 timeout_ms;
    bool records, started = false;
    pid_t pid = 0;
    int socket = -1;
    Clock::time_point deadline;
    std::string inbox;
    std::vector<std::string> recording;

    // posix_spawn cannot tie the child's life to ours, and fork would copy the compiler's page
    // tables.
    __attribute__((noinline)) static pid_t spawn(const char *path, int socket,
                                                 volatile int &error) {
        const char *const argv[] = {path, "serve", nullptr};
        pid_t child = vfork();
        if (child == 0) {
            setpgid(0, 0);
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            // The compiler's own output may be the assembly.
            if (socket == 0)
                fcntl(0, F_SETFD, 0);
            else
                dup2(socket, 0);
            dup2(2, 1);
            execvp(path, const_cast<char *const *>(argv));
            error = errno;
            _exit(127);
        }
        if (child < 0) error = errno;
        return child;
    }

    [[noreturn]] void cannot_start(int error) {
        stop();
        throw ServerLost{"could not be started from " + path + " (" + strerror(error) + ")"};
    }

    static std::string framed(const std::string &message) {
        std::string frame;
        frame.reserve(4 + message.size());
        for (int byte = 0; byte < 4; byte++) frame.push_back(char(message.size() >> 8 * byte));
        return frame += message;
    }

    void fill(size_t size) {
        char buffer[1 << 14];
        while (inbox.size() < size) {
            await(POLLIN);
            ssize_t count = read(socket, buffer, sizeof buffer);
            if (count > 0)
                inbox.append(buffer, count);
            else if (count == 0 || errno != EINTR)
                throw ServerLost{how_it_ended()};
        }
    }

    void await(short event) {
        for (pollfd ready = {socket, event, 0};;) {
            auto left =
                std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
            if (timeout_ms != 0 && left <= 0) break;
            if (poll(&ready, 1, timeout_ms == 0 ? -1 : int(left)) > 0) return;
        }
        stop();
        char seconds[32];
        snprintf(seconds, sizeof seconds, "%g", double(timeout_ms) / 1000);
        throw ServerLost{std::string("timed out after ") + seconds + " s (see --timeout)"};
    }

    std::string how_it_ended() {
        int status = stop();
        if (WIFSIGNALED(status))
            return std::string("crashed (") + strsignal(WTERMSIG(status)) + ")";
        return "exited with status " + std::to_string(WEXITSTATUS(status));
    }
};

} // namespace sidepass
