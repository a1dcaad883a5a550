use std::io::IsTerminal;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::sync::mpsc;

use super::arguments::word;
use super::output::{print, print_json, redraw};
use crate::client::{Client, Forward, JoinCode, Options, Profile, Request, Role, Vocabulary};
use crate::suit::{describe, draw};

const FRAME: Duration = Duration::from_millis(50);
const KEYS: &str = "Type a word and Enter: out (ask for the way out), stop, ack (answer an order).";

#[derive(clap::Args)]
pub struct Args {
    /// The responder's join code
    #[arg(long, value_name = "CODE", env = "HOSELINE_JOIN", hide_env_values = true)]
    join: String,
    /// Ask for the way out at once
    #[arg(long)]
    way_out: bool,
    /// eight directions, or the paper's four
    #[arg(long, value_name = "eight|paper", default_value = "eight", value_parser = word::<Vocabulary>)]
    vocabulary: Vocabulary,
    /// Feel "forward" as a pull on the chest, or a push on the back
    #[arg(long, value_name = "pull|push", default_value = "pull", value_parser = word::<Forward>)]
    forward: Forward,
    /// The faintest and strongest vibration, in percent
    #[arg(long, value_name = "LEAST-MOST", default_value = "30-100", value_parser = intensity)]
    intensity: [u8; 2],
    /// Print each cue as a line of JSON
    #[arg(long)]
    json: bool,
}

fn intensity(text: &str) -> Result<[u8; 2], String> {
    let range = text.split_once('-').and_then(|(least, most)| Some([least.parse().ok()?, most.parse().ok()?]));
    let intensity = range.ok_or("expected two percentages, such as 30-100")?;
    Profile { intensity, ..Profile::default() }.check().map(|()| intensity)
}

pub async fn run(args: Args) -> Result<()> {
    // Parsed here because clap would repeat a damaged code, secret and all, in its message.
    let code: JoinCode = args.join.parse()?;
    let profile = Profile { vocabulary: args.vocabulary, forward: args.forward, intensity: args.intensity };
    let client = Client::start(code, Options { roles: vec![Role::Suit], profile });
    if args.way_out {
        client.request(Request::WayOut);
    }
    let result = tokio::select! { result = wear(&client, args.json) => result, () = super::interrupted() => Ok(()) };
    client.close().await;
    result
}

async fn wear(client: &Client, json: bool) -> Result<()> {
    let (typing, mut typed) = mpsc::channel(1);
    std::thread::spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| typing.blocking_send(line))
    });
    let draws = !json && std::io::stdout().is_terminal();
    let (mut playing, mut since, mut trouble) = (client.playing(), Instant::now(), None);
    loop {
        tokio::select! {
            next = client.next() => {
                let next = next?;
                if next.cue != playing.cue {
                    since = Instant::now();
                }
                if json {
                    print_json(&next)?;
                } else if !draws && describe(&next) != describe(&playing) {
                    print(describe(&next))?;
                }
                playing = next;
            }
            Some(line) = typed.recv() => match line.trim().to_lowercase().as_str() {
                "out" => client.request(Request::WayOut),
                "stop" => client.request(Request::Stop),
                "ack" => client.acknowledge(),
                _ => eprintln!("{KEYS}"),
            },
            () = tokio::time::sleep(FRAME) => {}
        }
        let before = std::mem::replace(&mut trouble, client.trouble());
        if draws {
            let order = client.awaits_acknowledgement().then(|| "An order is waiting for your answer.".to_owned());
            let notice = trouble.clone().or(order).unwrap_or_default();
            redraw(&format!("\n{}\n  {notice}\n\n{KEYS}", draw(&playing, since.elapsed().as_millis() as u64)))?;
        } else if let Some(trouble) = trouble.as_ref().filter(|_| trouble != before) {
            eprintln!("{trouble}; still trying");
        }
    }
}
