//! What is usual of the people and buildings at an incident, until their trails show otherwise.

/// Blindfolded crews were measured at 0.39 to 0.50 m/s. An ordinary walking pace would promise too much.
pub const BLIND_PACE_MPS: f64 = 0.43;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Venue {
    pub pace_mps: f64,
    pub door_m: f64,
    pub storey_m: f64,
}

impl Venue {
    pub const FIELD: Self = Self { pace_mps: BLIND_PACE_MPS, door_m: 0.9, storey_m: 3.2 };
    /// A player walks 4.3 blocks a second. Half of that is an assumption, for stopping to turn in the dark.
    pub const MINECRAFT: Self = Self { pace_mps: 2.15, door_m: 1.0, storey_m: 4.0 };

    pub fn named(name: &str) -> Result<Self, &'static str> {
        match name {
            "field" => Ok(Self::FIELD),
            "minecraft" => Ok(Self::MINECRAFT),
            _ => Err("expected field or minecraft"),
        }
    }
}

impl Default for Venue {
    fn default() -> Self {
        Self::FIELD
    }
}
