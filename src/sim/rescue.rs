//! Going down, being found, and being carried out.

use super::trainee::{Part, Trainee};
use super::world::Building;
use crate::geometry::Vec3;

/// A rescuer comes upon someone this near by touch.
const TOUCH_M: f64 = 0.8;
/// Once the suit says that they have arrived, they feel about this far.
const SWEEP_M: f64 = 2.5;
/// The share of their pace that is left to a crew with someone to carry.
const CARRYING_SHARE: f64 = 0.5;
/// Faster than a carrier walks, so that whoever is hauled in catches up.
const HAUL_MPS: f64 = 0.8;

/// Lets a rescuer take up whoever they were sent for, if within reach. Their whole party then slows.
pub(super) fn take_up(who: usize, trainees: &mut [Trainee], building: &Building) {
    let Part::Sent { to: Some(casualty), has_arrived, .. } = trainees[who].part else { return };
    let [here, there] = [who, casualty].map(|who| trainees[who].walker.position());
    let is_in_reach = here.distance(there) <= if has_arrived { SWEEP_M } else { TOUCH_M };
    if trainees[casualty].part != Part::Down || !is_in_reach || !building.is_walkable(here, there) {
        return;
    }
    trainees[casualty].part = Part::Carried { by: who };
    let crew = trainees[who].crew.clone();
    for Trainee { walker, .. } in trainees.iter_mut().filter(|t| t.crew == crew && matches!(t.part, Part::Sent { .. }))
    {
        walker.set_pace(CARRYING_SHARE * walker.pace_mps());
    }
}

/// Where a casualty is after the next step.
pub(super) fn hauled(casualty: Vec3, carrier: Vec3, building: &Building, dt_s: f64) -> Vec3 {
    if casualty.distance(carrier) <= HAUL_MPS * dt_s {
        return carrier;
    }
    building.slide(casualty, (carrier - casualty).level().unit() * (HAUL_MPS * dt_s))
}
