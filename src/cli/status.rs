use anyhow::Result;

use super::arguments::DataDir;
use super::output::{clock_time, print, print_json, table};
use super::remote::Remote;
use crate::incident::{ResponderStatus, Status};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    data_dir: DataDir,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let status: Status = Remote::find(&args.data_dir.path)?.get("status")?;
    match (args.json, status.responders.is_empty()) {
        (true, _) => print_json(&status),
        (false, true) => print("Nobody has joined yet."),
        (false, false) => print(board(&status)),
    }
}

pub fn board(status: &Status) -> String {
    table(["RESPONDER", "LINK", "DIVISION", "POSITION", "AGE", "CUE", "WAY OUT"], status.responders.iter().map(row))
}

fn row(responder: &ResponderStatus) -> [String; 7] {
    let link = match (responder.online.tracker, responder.online.suit) {
        (true, true) => "ok",
        (true, false) => "no suit",
        (false, true) => "no tracker",
        (false, false) => "LOST",
    };
    let way_out = match (&responder.route, &responder.no_route) {
        (Some(route), _) => {
            let time =
                route.time_to_exit_s.map(|seconds| format!(", out in {}", clock_time(seconds))).unwrap_or_default();
            format!("{:3.0} m{time}. {}", route.length_m, route.reason)
        }
        (None, Some(reason)) => format!("none: {reason}"),
        (None, None) => "being planned".to_owned(),
    };
    [
        responder.name.clone(),
        link.to_owned(),
        responder
            .floor
            .map_or("-".to_owned(), |floor| format!("{}{}", floor.division, if floor.is_certain { "" } else { "?" })),
        responder.position.map_or("-".to_owned(), |p| format!("{:6.1} {:6.1} {:5.1}", p.x, p.y, p.z)),
        responder.position_age_s.map_or("-".to_owned(), |age_s| format!("{age_s:.1} s")),
        format!("{:13}", responder.cue.to_string().replace('_', " ")),
        way_out + if responder.guidance_unreliable { " (UNRELIABLE: position too vague)" } else { "" },
    ]
}
