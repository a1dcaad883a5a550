//! A whole drill on a virtual clock. A seed replays exactly.

use anyhow::Result;

use super::cast::Cast;
use super::station::Station;
use super::{Outcome, Scenario};
use crate::client::{Device, Options};
use crate::incident::{Audience, OrderKind};
use crate::wire::{Downlink, Uplink};

pub fn simulate(scenario: &Scenario, seed: u64) -> Result<Outcome> {
    let rng = &mut fastrand::Rng::with_seed(seed);
    let mut cast = Cast::new(scenario, rng)?;
    let mut station = Station::new(&cast.exits());
    cast.names().for_each(|name| station.admit(name, 0.0));
    let mut devices: Vec<_> = cast.names().map(|_| Device::new(Options::default(), 0)).collect();

    let mut now_s = 0.0;
    while !cast.is_over(now_s) {
        for (who, message) in station.step(now_s) {
            if !matches!(message, Downlink::Cue(_)) || rng.f64() >= scenario.loss {
                devices[who].receive(message, now_s);
            }
        }
        for (who, device) in devices.iter_mut().enumerate() {
            if let Some(reading) = cast.step(who, || device.playing(now_s), now_s) {
                device.report(reading, now_s);
            }
            for message in device.take_outbox() {
                if !matches!(message, Uplink::Fix(_)) || rng.f64() >= scenario.loss {
                    station.receive(who, message, now_s);
                }
            }
        }
        if cast.smoke_falls(now_s) {
            station.incident.order(OrderKind::Evacuate { who: Audience::All }, now_s)?;
        }
        now_s += cast.step_s();
    }
    Ok(cast.outcome())
}
