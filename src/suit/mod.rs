//! Plays cues: in a terminal, on a bHaptics vest, or through an adapter process.

mod adapter;
mod bhaptics;
mod pulses;
mod terminal;

use std::convert::Infallible;
use std::ffi::OsString;
use std::time::{Duration, Instant};

use anyhow::Result;
pub use bhaptics::Mirror;
pub use pulses::rehearsal;
pub use terminal::{describe, draw};

use self::adapter::Adapter;
use self::bhaptics::Player;
use self::pulses::{Frame, Pulser};
use crate::client::Playing;

/// The most that a pulse starts late.
const TICK: Duration = Duration::from_millis(10);
const RETRY: Duration = Duration::from_secs(1);

/// How to reach a vest's motors.
#[derive(Clone, Debug)]
pub enum Driver {
    Bhaptics { address: String, mirror: Mirror },
    Adapter { program: OsString, arguments: Vec<OsString> },
}

trait Vest {
    /// `Some` says why the motors did not play it, although whatever drives them is still there.
    async fn play(&mut self, frame: &Frame) -> Result<Option<String>>;
}

/// Keeps a vest playing, through any number of its failures. `report` is told after each frame what is wrong, if
/// anything is.
pub async fn drive(driver: &Driver, playing: impl Fn() -> Playing, report: impl Fn(Option<String>)) -> Infallible {
    loop {
        let Err(error) = async {
            match driver {
                Driver::Bhaptics { address, mirror } => {
                    play(Player::connect(address, *mirror).await?, &playing, &report).await
                }
                Driver::Adapter { program, arguments } => {
                    play(Adapter::start(program, arguments)?, &playing, &report).await
                }
            }
        }
        .await;
        report(Some(format!("{error:#}")));
        tokio::time::sleep(RETRY).await;
    }
}

async fn play(
    mut vest: impl Vest,
    playing: impl Fn() -> Playing,
    report: impl Fn(Option<String>),
) -> Result<Infallible> {
    // An adapter may be slow to start, and must not then play what was meant for seconds ago.
    report(vest.play(&Frame::silence()).await?);
    let (started, mut pulser) = (Instant::now(), Pulser::default());
    loop {
        if let Some(frame) = pulser.poll(&playing(), started.elapsed().as_millis() as u64) {
            report(vest.play(&frame).await?);
        }
        tokio::time::sleep(TICK).await;
    }
}
