//! Gives the running server an order, and says what came of it.

mod confirmation;
mod grammar;

use anyhow::{Context, Result};

use self::grammar::{Exit, Kind};
use super::arguments::DataDir;
use super::output::{print, print_json, table};
use super::remote::Remote;
use crate::incident::{Audience, Nearest, Order, OrderKind, Status, Target};

const NOBODY_NEAR: &str = "nobody who could be sent has a known route there";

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

pub fn run(args: Args) -> Result<()> {
    let remote = Remote::find(&args.data_dir.path)?;
    let kind = match args.order {
        Kind::Evacuate(who) => OrderKind::Evacuate { who: who.into() },
        Kind::Cancel(who) => OrderKind::Cancel { who: who.into() },
        Kind::Crew { name, members, .. } => OrderKind::Crew { name, members },
        Kind::Hazard(hazard) => hazard.try_into()?,
        Kind::Lift { number } => OrderKind::Lift { hazard: number },
        Kind::Exit(Exit::Add { name, at }) => OrderKind::Exit { name, at },
        Kind::Exit(Exit::Close { name }) => OrderKind::CloseExit { name },
        Kind::Exit(Exit::Open { name }) => OrderKind::OpenExit { name },
        Kind::Capacity { at, per_second } => OrderKind::Capacity { at, per_s: per_second },
        Kind::Mayday { name, clear: false } => OrderKind::Mayday { responder: name },
        Kind::Mayday { name, clear: true } => OrderKind::ClearMayday { responder: name },
        Kind::Rescue { who, to } => {
            let to = to.try_into()?;
            let who = match who.named() {
                Some(who) => who,
                None => nearest(&remote, &to)?.into_iter().next().context(NOBODY_NEAR)?.who,
            };
            OrderKind::Rescue { who, to }
        }
        Kind::Nearest(to) => return show_nearest(&nearest(&remote, &to.try_into()?)?, args.json),
    };
    let order: Order = remote.post("orders", &kind)?;
    if args.json {
        return print_json(&order);
    }
    print(confirmation::of(&order))?;
    // The order has been given, so a failure to look at its effects must not read as a failure to give it.
    if let Ok(status) = remote.get::<Status>("status") {
        confirmation::warning(&order, &status).into_iter().for_each(|warning| eprintln!("warning: {warning}"));
    }
    Ok(())
}

fn nearest(remote: &Remote, target: &Target) -> Result<Vec<Nearest>> {
    remote.post("nearest", target)
}

fn show_nearest(ranked: &[Nearest], json: bool) -> Result<()> {
    if json {
        return print_json(&ranked);
    }
    anyhow::ensure!(!ranked.is_empty(), NOBODY_NEAR);
    let row = |Nearest { who, length_m }: &Nearest| {
        let alone = if matches!(who, Audience::Responder(_)) { " (in no crew)" } else { "" };
        [format!("{}{alone}", confirmation::audience(who)), format!("{length_m:.0} m")]
    };
    print(table(["WHO", "BY ROUTE"], ranked.iter().map(row)))
}
