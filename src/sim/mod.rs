//! Simulated drills. The true building and bodies stay in here: the product is sent only what a device would send.

mod cast;
mod drill;
mod live;
mod scenario;
mod station;
#[cfg(test)]
mod tests;
mod world;

pub use cast::Outcome;
pub use drill::simulate;
pub use live::LiveDrill;
pub use scenario::Scenario;
pub use world::Sensor;
