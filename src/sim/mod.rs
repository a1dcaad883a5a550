//! Simulated drills. The true building and bodies stay in here: the product is sent only what a device would send.

mod batch;
mod cast;
mod drill;
mod live;
mod paper_station;
mod scenario;
mod station;
mod summary;
#[cfg(test)]
mod tests;
mod world;

pub use batch::simulate_seeds;
pub use cast::Outcome;
pub use drill::simulate;
pub use live::LiveDrill;
pub use scenario::{Method, Scenario, Visibility, yes_or_no};
pub use summary::Summary;
pub use world::Sensor;
