//! Compiles on a distccd of our own, on loopback. With fallback off, success means that it did them.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::process::Child;

use rustix::process::{Pid, Signal, kill_process_group};

use super::{Shell, assert_mentions, wait_until};

/// A distccd with its own copies of sidepass, the pass binary and the shim.
struct Worker {
    home: Shell,
    port: u16,
    daemon: Child,
}

impl Worker {
    fn start() -> Worker {
        let home = Shell::new();
        home.run(
            "mkdir bin tmp && cp $(type -P sidepass test-passes) bin && sidepass shim build -o shims gcc
             echo $PWD/bin/sidepass >commands && chmod -R a+rX . && chmod 1777 tmp",
        );
        let port =
            TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
        let script = format!(
            "export PATH=$PWD/bin:/usr/bin:/bin HOME=$PWD/tmp TMPDIR=$PWD/tmp
             export DISTCC_CMDLIST=$PWD/commands SIDEPASS_SHIM_DIR=$PWD/shims
             exec distccd --daemon --no-detach --listen 127.0.0.1 --allow 127.0.0.1 --port {port} \
                 --jobs 2 --log-stderr --log-level info 2>log"
        );
        let daemon = home.command(&script).process_group(0).spawn().unwrap();
        let worker = Worker { home, port, daemon };
        wait_until("distccd listens", || TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok());
        worker
    }

    fn settings(&self) -> String {
        format!("export DISTCC_HOSTS=127.0.0.1:{} DISTCC_FALLBACK=0", self.port)
    }

    fn await_jobs(&self, count: usize) {
        let done = || self.home.read("log").matches("COMPILE_OK").count();
        wait_until("the worker has logged its jobs", || done() >= count);
        assert_eq!(done(), count);
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.daemon), Signal::KILL);
        let _ = self.daemon.wait();
    }
}

#[test]
fn workers_run_the_passes() {
    let (worker, shell) = (Worker::start(), Shell::new());
    let build = |cc: &str| {
        let make = format!(r#"make -sB -j3 CC="{cc} gcc" main.o one.o two.o"#);
        shell.run(&format!("{}; {make} && gcc *.o && ./a.out", worker.settings()))
    };
    assert_eq!(build("sidepass cc -p identity $ANSWER distcc"), "7 7");
    worker.await_jobs(3);

    // The second time, ccache has them all.
    for _ in 0..2 {
        assert_eq!(build("CCACHE_PREFIX=distcc sidepass cc $ANSWER ccache"), "7 7");
        worker.await_jobs(6);
    }

    // Remarks belong on this machine, so these compiles stay here.
    assert_eq!(build("sidepass cc $ANSWER --remarks remarks distcc"), "7 7");
    assert_eq!(shell.read("remarks").lines().count(), 2);
    worker.await_jobs(6);
}

#[test]
fn a_worker_whose_files_differ_refuses_the_job() {
    let shell = Shell::new();
    shell.script("bin/distcc", r#"echo >>"$DIFFERS"; exec "$@""#);
    shell.run("cp $(type -P test-passes) mine; echo 1 >plan");
    for file in ["plan", "mine"] {
        let script = "sidepass cc --server mine -p answer:from=plan bin/distcc gcc -c one.c";
        assert_mentions(&shell.fail(&format!("DIFFERS={file} {script}")), &["has no copy", file]);
    }
}
