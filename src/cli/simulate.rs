use anyhow::Result;

use super::arguments::word;
use super::output::{clock_time, print, print_json, table};
use crate::sim::{Outcome, Scenario, Sensor, simulate};

#[derive(clap::Args)]
pub struct Args {
    /// A built-in scenario or a TOML file
    #[arg(default_value = "burn-tower")]
    scenario: String,
    /// The same seed gives the same drill
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Replaces the scenario's sensor: exact, uwb, jitter, drift or heavy-drift
    #[arg(long, value_parser = word::<Sensor>)]
    sensor: Option<Sensor>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let mut scenario = Scenario::load(&args.scenario)?;
    scenario.sensor = args.sensor.unwrap_or(scenario.sensor);
    let outcome = simulate(&scenario, args.seed)?;
    if args.json { print_json(&outcome) } else { print(summary(&outcome)) }
}

pub fn summary(outcome: &Outcome) -> String {
    let rows = outcome.people.iter().map(|person| {
        [person.name.clone(), person.out_s.map_or("STILL INSIDE".to_owned(), clock_time), clock_time(person.ideal_s)]
    });
    let last = outcome.last_out_s.map(|s| format!(", the last {} after the order", clock_time(s))).unwrap_or_default();
    let people = table(["RESPONDER", "OUT AFTER", "KNOWING THE WAY"], rows);
    format!("{people}\n\nIn simulation, {} of {} got out{last}.", outcome.out, outcome.responders)
}
