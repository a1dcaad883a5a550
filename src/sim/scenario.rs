//! What happens in a drill, as a TOML file.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::world::{Layout, Sensor};

const BUILT_IN: &[(&str, &str)] = &[
    ("burn-tower", include_str!("scenarios/burn-tower.toml")),
    ("house", include_str!("scenarios/house.toml")),
    ("office", include_str!("scenarios/office.toml")),
];

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    BurnTower,
    House,
    Office,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    pub building: Kind,
    /// Without it, the seed picks a height between 2.6 and 4.5 m.
    pub storey_m: Option<f64>,
    pub responders: usize,
    /// How many search together.
    pub crew: usize,
    /// How many rooms each crew searches before the evacuation is ordered.
    pub rooms: usize,
    pub sensor: Sensor,
    pub rate_hz: f64,
    pub heading_error_deg: f64,
    /// The share of datagrams lost each way.
    pub loss: f64,
    /// Whoever is still inside this long after the order has not got out.
    pub limit_s: f64,
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            building: Kind::BurnTower,
            storey_m: None,
            responders: 8,
            crew: 2,
            rooms: 3,
            sensor: Sensor::Uwb,
            rate_hz: 5.0,
            heading_error_deg: 10.0,
            loss: 0.05,
            limit_s: 900.0,
        }
    }
}

impl Scenario {
    /// A built-in scenario's name, or a file's path.
    pub fn load(name: &str) -> Result<Self> {
        let text = match BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
            Some((_, text)) => (*text).to_owned(),
            None => {
                let names = BUILT_IN.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
                let cause = || format!("{name} is neither a file that can be read nor a built-in scenario ({names})");
                crate::formats::read_text(name.as_ref()).with_context(cause)?
            }
        };
        let parse = || toml::from_str::<Self>(&text)?.checked();
        parse().with_context(|| format!("in the scenario {name}"))
    }

    fn checked(self) -> Result<Self> {
        for (key, value, least, most) in [
            ("storey_m", self.storey_m.unwrap_or(3.0), 2.6, 4.5),
            ("responders", self.responders as f64, 1.0, 500.0),
            ("crew", self.crew as f64, 1.0, 8.0),
            ("rooms", self.rooms as f64, 1.0, 50.0),
            ("rate_hz", self.rate_hz, 1.0, 30.0),
            ("heading_error_deg", self.heading_error_deg, 0.0, 90.0),
            ("loss", self.loss, 0.0, 0.9),
            ("limit_s", self.limit_s, 1.0, 7200.0),
        ] {
            ensure!((least..=most).contains(&value), "{key} is {value}, and must be from {least} to {most}");
        }
        Ok(self)
    }

    pub fn layout(&self, rng: &mut fastrand::Rng) -> Layout {
        let storey_m = self.storey_m.unwrap_or_else(|| 2.6 + 1.9 * rng.f64());
        match self.building {
            Kind::BurnTower => Layout::burn_tower(rng, storey_m),
            Kind::House => Layout::house(rng, storey_m),
            Kind::Office => Layout::office(rng, storey_m),
        }
    }
}
