//! Notices that someone has met a wall: they are being led straight on, and stop or slide to one side.

use serde::{Deserialize, Serialize};

use super::{HeadingOf, Pose};
use crate::geometry::{Vec3, signed_deg};

/// They are watched for this long at a time.
const SPELL_S: f64 = 1.0;
/// Someone who turns by more than this in a spell stops for that, or cuts across their heading.
const STEADY_DEG: f64 = 15.0;
/// A third of a blind walker's pace.
const STOPPED_MPS: f64 = 0.13;
/// More than a heading errs by, or a stride sways.
const SLIDING_DEG: f64 = 16.0;
/// Two places that differ by fewer standard deviations of their scatter may be one.
const NOISE_SIGMAS: f64 = 4.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Contact {
    /// The pose at the start of this spell, and its heading.
    since: Option<(Pose, f64)>,
}

impl Contact {
    /// At the end of a spell in which they met a wall, the level direction from them to it.
    pub fn feel(&mut self, pose: &Pose, is_urged: bool) -> Option<Vec3> {
        let facing = pose.heading.filter(|heading| is_urged && heading.of != HeadingOf::Travel);
        let Some(facing_deg) = facing.map(|heading| heading.deg) else {
            self.since = None;
            return None;
        };
        let (first, first_deg) = *self.since.get_or_insert((*pose, facing_deg));
        let (elapsed_s, turned_deg) = (pose.at_s - first.at_s, signed_deg(facing_deg - first_deg));
        if turned_deg.abs() <= STEADY_DEG && elapsed_s < SPELL_S {
            return None;
        }
        self.since = Some((*pose, facing_deg));
        let (moved, ahead) = ((pose.position - first.position).level(), Vec3::along(first_deg + turned_deg / 2.0));
        let (aside_m, noise_m) = (moved.dot(ahead.to_the_right()), NOISE_SIGMAS * pose.error.fast_m);
        if turned_deg.abs() > STEADY_DEG {
            None
        } else if moved.dot(ahead) < STOPPED_MPS * elapsed_s {
            Some(ahead)
        } else if aside_m.abs() > moved.length() * SLIDING_DEG.to_radians().sin() + noise_m {
            Some(moved.unit().to_the_right() * -aside_m.signum())
        } else {
            None
        }
    }
}
