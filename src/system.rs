//! What the server asks of the operating system beyond files and sockets. Only Linux answers.

/// Lowers this thread's priority, so that on a busy core it is the cues that go first.
pub fn yield_to_cues() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}

/// A process's CPU time in seconds, and its resident memory in bytes.
pub fn usage(pid: u32) -> Option<(f64, u64)> {
    let read = |file| std::fs::read_to_string(format!("/proc/{pid}/{file}")).ok();
    let (stat, status) = (read("stat")?, read("status")?);
    // User and system time, in hundredths of a second.
    let ticks = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2).map(|field| field.parse::<f64>().ok());
    let kilobytes: u64 = status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()?;
    Some((ticks.sum::<Option<f64>>()? / 100.0, kilobytes * 1024))
}
