//! What the server asks of the operating system beyond files and sockets.

/// On Linux, lowers this thread's priority, so that on a busy core it is the cues that go first.
pub fn yield_to_cues() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}

/// Has a write past the limit on a file's size fail like any other, instead of ending the process. Needs a runtime.
pub fn survive_file_limit() {
    #[cfg(unix)]
    let _ = tokio::signal::unix::signal(rustix::process::Signal::XFSZ.as_raw().into());
}

/// On Linux, a process's CPU time in seconds, and its resident memory in bytes.
pub fn usage(pid: u32) -> Option<(f64, u64)> {
    let read = |file| std::fs::read_to_string(format!("/proc/{pid}/{file}")).ok();
    let (stat, status) = (read("stat")?, read("status")?);
    // User and system time, in hundredths of a second.
    let ticks = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2).map(|field| field.parse::<f64>().ok());
    let kilobytes: u64 = status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()?;
    Some((ticks.sum::<Option<f64>>()? / 100.0, kilobytes * 1024))
}
