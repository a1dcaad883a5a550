use anyhow::Result;

use super::board;
use super::data_dir::DataDir;
use super::output::{print, print_json};
use super::remote::Remote;
use crate::incident::Status;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    data_dir: DataDir,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let status: Status = Remote::find(&args.data_dir.path())?.get("status")?;
    if args.json { print_json(&status) } else { print(board::draw(&status)) }
}
