use anyhow::Result;

use super::arguments::DataDir;
use super::output::{print, print_json};
use super::remote::Remote;
use crate::incident::{Audience, Order, OrderKind};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    order: Kind,
    #[command(flatten)]
    data_dir: DataDir,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Kind {
    /// Guide people out
    Evacuate(Who),
    /// End an evacuation. Anyone who asked for the way out is still guided
    Cancel(Who),
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Who {
    /// Everyone, including whoever joins later
    #[arg(long)]
    all: bool,
    /// One person
    #[arg(long, value_name = "NAME")]
    responder: Option<String>,
}

impl From<Who> for Audience {
    fn from(who: Who) -> Self {
        who.responder.map_or(Self::All, Self::Responder)
    }
}

pub fn run(args: Args) -> Result<()> {
    let kind = match args.order {
        Kind::Evacuate(who) => OrderKind::Evacuate { who: who.into() },
        Kind::Cancel(who) => OrderKind::Cancel { who: who.into() },
    };
    let order: Order = Remote::find(&args.data_dir.path)?.post("orders", &kind)?;
    match (args.json, order.stages.len()) {
        (true, _) => print_json(&order),
        (false, 0) => print(format_args!("Order {} given.", order.id)),
        (false, count) => print(format_args!("Order {} given to {count}.", order.id)),
    }
}
