//! Loads a Hoseline server with simulated responders, each on a QUIC connection of their own. `docs/load.md` has the
//! method.

mod crowd;
mod latency;
mod machine;
mod measured;
mod relays;
mod report;
mod target;
mod walker;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use hoseline::internals::SecretSource;

use crate::report::Report;
use crate::target::Target;

const LINK: SecretSource = SecretSource { what: "link", flag: "link", variable: "HOSELINE_LINK" };

/// As in the `hoseline` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Measures how quickly a Hoseline server answers fixes with cues, beside a bare QUIC echo under the same load.
#[derive(Parser)]
#[command(name = "hoseline-loadtest", version)]
struct Args {
    /// How many, in buildings of twenty
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=20_000))]
    responders: u32,
    /// How long they are guided and measured for. Past a minute they search again between evacuations
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(2..=7_200))]
    seconds: u32,
    /// Fixes a second from each
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=25))]
    rate: u32,
    /// Aim at the server that the commander's link in this file opens, instead of starting one. Or set HOSELINE_LINK
    /// to the link. Its incident must be empty
    #[arg(long, value_name = "FILE")]
    link_file: Option<PathBuf>,
    /// The link itself, which other users of this machine can then see
    #[arg(long, value_name = "http://HOST:PORT/#TOKEN", conflicts_with = "link_file")]
    link: Option<String>,
    /// Where that server's devices connect, if it cannot say
    #[arg(long, value_name = "HOST:PORT")]
    address: Option<String>,
    /// Also measure the mosquitto on the PATH relaying the load over TLS
    #[arg(long)]
    mosquitto: bool,
    /// Draw the latencies
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The same for the server and for whatever it is compared with.
#[derive(Clone, Copy)]
struct Load {
    responders: usize,
    rate_hz: f64,
    seconds: f64,
}

fn main() -> ExitCode {
    // The server and the echo are this program too, each in a process of its own.
    let result = match std::env::args().nth(1).as_deref() {
        Some("serve" | "login") => return hoseline::run_command_line(),
        Some("echo") => actix::System::new().block_on(relays::serve_echo()),
        _ => actix::System::new().block_on(run(Args::parse())),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

async fn run(args: Args) -> Result<()> {
    let load = Load { responders: args.responders as usize, rate_hz: args.rate.into(), seconds: args.seconds.into() };
    machine::allow_sockets(load.responders)?;
    let link = LINK.optional(args.link, args.link_file.as_deref())?;
    ensure!(link.is_some() || args.address.is_none(), "--address goes with --link-file");
    let target = link.as_deref().map_or_else(Target::start, |link| Target::named(link, args.address.clone()))?;
    let drill = crowd::drill(target, load).await?;
    let brief = Load { seconds: load.seconds.min(10.0), ..load };
    let echo = relays::measure_echo(brief).await.context("the echo failed")?;
    let mosquitto = if args.mosquitto { Some(relays::measure_mosquitto(brief).await) } else { None };
    let (mosquitto, failure) = mosquitto.transpose().map_or_else(|error| (None, Err(error)), |row| (row, Ok(())));
    let report = Report::new(load, drill, echo, mosquitto);
    args.plot.map(|path| std::fs::write(path, report.plot())).transpose()?;
    println!("{}", if args.json { serde_json::to_string(&report)? } else { report.table() });
    failure.context("mosquitto could not be measured")
}
