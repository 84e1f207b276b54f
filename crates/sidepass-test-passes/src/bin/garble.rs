//! Stands between a shim and a pass binary, and corrupts one of their messages.
//!
//! `$GARBLE_SERVER` names the real binary. `$GARBLE` is `MESSAGE,SEED`: the shim's messages have
//! even numbers and the server's odd ones. At the end, their count goes to stderr.

use std::env;
use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;

use fastrand::Rng;
use sidepass_sdk::Result;
use sidepass_wire::read_frame;

fn main() -> Result<()> {
    let mut real = Command::new(env::var_os("GARBLE_SERVER").ok_or("set GARBLE_SERVER")?);
    real.args(env::args_os().skip(1));
    if env::args().nth(1).as_deref() != Some("serve") {
        return Err(real.exec().into());
    }
    let plan = env::var("GARBLE").unwrap_or_default();
    let plan: Option<(usize, u64)> =
        plan.split_once(',').and_then(|(at, seed)| at.parse().ok().zip(seed.parse().ok()));

    let (server, far_end) = UnixStream::pair()?;
    let mut child = real.stdin(OwnedFd::from(far_end)).spawn()?;
    drop(real);
    let shim = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    // The two sides speak strictly in turn.
    let (mut speaker, mut listener) = (&shim, &server);
    let mut count = 0;
    while let Ok(Some(mut message)) = read_frame(&mut speaker) {
        if let Some((_, seed)) = plan.filter(|&(at, _)| at == count) {
            corrupt(&mut message, &mut Rng::with_seed(seed));
        }
        let frame = [&u32::try_from(message.len())?.to_le_bytes()[..], &message].concat();
        if listener.write_all(&frame).is_err() {
            break;
        }
        (speaker, listener, count) = (listener, speaker, count + 1);
    }
    drop(server);
    eprintln!("garble: {count} messages, server ended with {}", child.wait()?);
    Ok(())
}

/// Most changes keep the length, so that the message often decodes and gets further.
fn corrupt(message: &mut Vec<u8>, rng: &mut Rng) {
    for _ in 0..rng.usize(1..=2) {
        if message.is_empty() {
            return;
        }
        let at = rng.usize(..message.len());
        match rng.u8(..12) {
            0 => message.truncate(at),
            1 => drop(message.remove(at)),
            2 => message.insert(at, rng.u8(..)),
            3 => drop(message.splice(at..at, vec![0xff; rng.usize(1..20)])),
            4 => message[at] = rng.u8(..),
            5..=7 => message[at] = rng.u8(..32),
            _ => message[at] = message[at].wrapping_add_signed(if rng.bool() { 1 } else { -1 }),
        }
    }
}
