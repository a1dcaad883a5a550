use std::net::SocketAddr;

use anyhow::Result;

use super::arguments::{DataDir, Exits, word};
use crate::clock::Clock;
use crate::planning::Mode;
use crate::server::{Config, Server};
use crate::store::DEFAULT_LISTEN;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    data_dir: DataDir,
    /// Where devices connect, over QUIC (UDP)
    #[arg(long, value_name = "ADDR", default_value = DEFAULT_LISTEN)]
    listen: SocketAddr,
    /// Where the commander's API is served (TCP)
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7441")]
    console: SocketAddr,
    #[command(flatten)]
    exits: Exits,
    /// shared allows for queues and crews; independent is plain A* for each person
    #[arg(long, value_name = "shared|independent", default_value = "shared", value_parser = word::<Mode>)]
    planner: Mode,
}

pub async fn run(args: Args) -> Result<()> {
    let Args { data_dir, listen, console, exits, planner } = args;
    let server = Server::start(Config {
        data_dir: data_dir.path,
        listen,
        console,
        exits: exits.named(),
        planner,
        clock: Clock::start(1.0),
    })?;
    tracing::info!(devices = %server.started.devices, console = %server.started.console, "serving");
    super::interrupted().await;
    tracing::info!("stopping");
    server.stop().await;
    Ok(())
}
