use std::io::IsTerminal;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::sync::mpsc;

use super::arguments::word;
use super::output::{print, print_json, redraw};
use crate::client::{Client, Forward, JoinCode, Options, Profile, Request, Role, Vocabulary};
use crate::suit::{describe, draw};

const FRAME: Duration = Duration::from_millis(50);
const KEYS: &str = "Type a word and Enter: out (ask for the way out), stop, ack (answer an order), mayday, blocked (the way ahead is).";
const CALLING: &str = "MAYDAY: calling, not yet heard.";
const HEARD: &str = "MAYDAY: the server has it.";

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
    let (mut refusal, mut mayday) = (None, None);
    // Forgetting the last refusal lets the same one be shown again for a second try.
    let ask = |request, shown: &mut Option<String>| {
        *shown = None;
        client.request(request);
    };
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
                "out" => ask(Request::WayOut, &mut refusal),
                "stop" => ask(Request::Stop, &mut refusal),
                "blocked" => ask(Request::Blocked, &mut refusal),
                "mayday" => {
                    ask(Request::Mayday, &mut refusal);
                    mayday = Some(CALLING);
                    if !draws {
                        eprintln!("{CALLING}");
                    }
                }
                "ack" => client.acknowledge(),
                _ => eprintln!("{KEYS}"),
            },
            () = tokio::time::sleep(FRAME) => {}
        }
        let now_mayday = client.is_mayday_heard().then_some(HEARD).or(mayday.filter(|&state| state == CALLING));
        let news = [
            renew(&mut mayday, now_mayday).map(|state| state.unwrap_or("The mayday no longer stands.").to_owned()),
            renew(&mut refusal, client.refusal().map(|reason| format!("Refused: {reason}"))).flatten(),
            renew(&mut trouble, client.trouble()).flatten().map(|trouble| format!("{trouble}; still trying")),
        ];
        if draws {
            let order = client.awaits_acknowledgement().then_some("An order is waiting for your answer.");
            let notices = [mayday, refusal.as_deref(), trouble.as_deref().or(order)];
            let notices: String = notices.into_iter().flatten().map(|notice| format!("  {notice}\n")).collect();
            redraw(&format!("\n{}\n{notices}\n{KEYS}", draw(&playing, since.elapsed().as_millis() as u64)))?;
        } else {
            news.into_iter().flatten().for_each(|line| eprintln!("{line}"));
        }
    }
}

/// Keeps the new value, and returns it if it differs from the old.
fn renew<T: Clone + PartialEq>(kept: &mut T, new: T) -> Option<T> {
    (std::mem::replace(kept, new) != *kept).then(|| kept.clone())
}
