use std::io::IsTerminal;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::arguments::within;
use super::output::{clock_time, print, print_json, redraw};
use super::{board, simulate};
use crate::sim::{LiveDrill, Scenario};

/// A headless demo ends by now, whoever is still inside.
const HEADLESS_LIMIT: Duration = Duration::from_secs(42);

#[derive(clap::Args)]
pub struct Args {
    /// Draw nothing, run fast, and print the result
    #[arg(long)]
    headless: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Picks the building and the crews' searches
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How many times faster than life [default: 6, or 20 when headless]
    #[arg(long, value_parser = within(1.0, 40.0))]
    speed: Option<f64>,
}

pub async fn run(args: Args) -> Result<()> {
    let speed = args.speed.unwrap_or(if args.headless { 20.0 } else { 6.0 });
    let mut drill = LiveDrill::start(&Scenario::load("burn-tower")?, args.seed, speed).await?;
    let title = format!("Simulated crews search a burn tower, each on its own QUIC connection, at {speed}× life.");
    let draws = !args.headless && !args.json && std::io::stdout().is_terminal();
    eprintln!("{title}");
    let watching = async {
        let (started, mut shown_s, mut phase, mut were_out) = (Instant::now(), 0.0, "Searching", 0);
        while !(drill.is_over() || args.headless && started.elapsed() > HEADLESS_LIMIT) {
            let was_ordered = drill.step().await?;
            let (outcome, time) = (drill.outcome(), clock_time(drill.now_s()));
            if was_ordered {
                phase = "EVACUATE: everyone is blind, and follows their suit";
            }
            let headline = format!("{time}  {phase}. {} of {} out.", outcome.out, outcome.responders);
            if draws && (drill.now_s() - shown_s >= 0.15 * speed || drill.is_over()) {
                shown_s = drill.now_s();
                redraw(&format!("{title}\n\n{headline}\n\n{}\n", board::draw(&drill.status().await?)))?;
            } else if !draws && (std::mem::replace(&mut were_out, outcome.out) != outcome.out || was_ordered) {
                eprintln!("{headline}");
            }
        }
        anyhow::Ok(())
    };
    let result = tokio::select! { result = watching => result.map(|()| true), () = super::interrupted() => Ok(false) };
    let outcome = drill.outcome();
    drill.stop().await;
    if result? {
        if args.json {
            print_json(&outcome)?
        } else {
            print(simulate::summary(&outcome))?
        }
        ensure!(outcome.out == outcome.responders, "not everyone got out");
    }
    Ok(())
}
