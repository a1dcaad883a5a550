//! Processes, cores and sockets.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};

use anyhow::{Context, Result};
use hoseline::internals::Socket;

/// A child, which is killed when this is dropped.
pub struct Process(Child);

impl Process {
    /// Where there are two cores or more, it gets the first to itself and this thread keeps the rest.
    pub fn start(command: &mut Command) -> Result<Self> {
        set_cores(true);
        let child = command.spawn();
        set_cores(false);
        Ok(Self(child.with_context(|| format!("cannot start {}", command.get_program().display()))?))
    }

    /// Needs its standard output to have been piped.
    pub fn first_line(&mut self) -> Result<String> {
        Ok(BufReader::new(self.0.stdout.take().context("no output")?).lines().next().context("it said nothing")??)
    }

    /// CPU seconds and resident bytes.
    pub fn usage(&self) -> Option<(f64, u64)> {
        hoseline::internals::usage(self.0.id())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[cfg(target_os = "linux")]
fn set_cores(is_first: bool) {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
    static CORES: std::sync::LazyLock<Vec<usize>> = std::sync::LazyLock::new(|| {
        sched_getaffinity(None)
            .map(|ours| (0..CpuSet::MAX_CPU).filter(|&core| ours.is_set(core)).collect())
            .unwrap_or_default()
    });
    if let [first, rest @ ..] = &CORES[..]
        && !rest.is_empty()
    {
        let mut cores = CpuSet::new();
        if is_first { std::slice::from_ref(first) } else { rest }.iter().for_each(|&core| cores.set(core));
        let _ = sched_setaffinity(None, &cores);
    }
}

#[cfg(not(target_os = "linux"))]
fn set_cores(_: bool) {}

/// One for each responder. Fifty connections share a socket: with one each, it is the generator that runs out of CPU.
pub fn sockets() -> impl Iterator<Item = Socket> {
    std::iter::repeat_with(Socket::default).flat_map(|socket| std::iter::repeat_n(socket, 50))
}

/// Over TCP, each responder has a socket of their own.
#[cfg(target_os = "linux")]
pub fn allow_sockets(count: usize) -> Result<()> {
    use rustix::process::{Resource, getrlimit, setrlimit};
    let (mut limit, needed) = (getrlimit(Resource::Nofile), count as u64 + 1_100);
    limit.current = limit.current.map(|current| current.max(needed));
    setrlimit(Resource::Nofile, limit).with_context(|| format!("{needed} open files are needed; raise `ulimit -Hn`"))
}

#[cfg(not(target_os = "linux"))]
pub fn allow_sockets(_: usize) -> Result<()> {
    Ok(())
}
