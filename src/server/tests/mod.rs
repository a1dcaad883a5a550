//! The server in this process, reached over real QUIC on loopback.

mod access;
mod api;
mod bad_input;
mod bridge;
mod devices;
mod faults;
mod guiding;
mod hazards;
mod plans;
mod reconnecting;
mod relay;
mod rescue;
mod resuming;
mod rig;
