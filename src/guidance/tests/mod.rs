//! From a pose and a route to what the wearer feels.

mod directions;
mod following;
mod patterns;
mod stuck;
mod timing;

use std::sync::Arc;

use super::{Cue, Directive, Forward, Guide, Pattern, Profile, Side, Signal, Vocabulary, Zone};
use crate::geometry::{Polyline, Vec3};
use crate::planning::{Route, Routing};
use crate::tracking::tests::walk::at;
use crate::tracking::{Heading, HeadingOf, Pose, Sigma};

fn route(points: &[Vec3]) -> Routing {
    Ok(Arc::new(Route { id: 1, ..Route::bare(Polyline::new(points.to_vec()).unwrap(), 0.0) }))
}

fn pose(position: Vec3, heading_deg: f64, at_s: f64) -> Pose {
    let heading = Some(Heading { deg: heading_deg, of: HeadingOf::Torso });
    Pose { seq: 0, at_s, interval_s: 0.25, position, heading, speed_mps: 0.5, stretch: 1, ..Pose::default() }
}

fn directive(asked: bool, evacuation: Option<u64>) -> Directive {
    Directive { asked, evacuation, ..Directive::default() }
}

fn profile(vocabulary: Vocabulary) -> Profile {
    Profile { vocabulary, ..Profile::default() }
}

/// Someone at the start of a route, who has asked for the way out.
struct Wearer {
    guide: Guide,
    now_s: f64,
}

impl Wearer {
    fn on(points: &[Vec3], vocabulary: Vocabulary) -> Self {
        let mut guide = Guide::default();
        guide.greet(profile(vocabulary));
        guide.set_pose(pose(points[0], 0.0, 0.0));
        guide.set_route(route(points));
        guide.direct(directive(true, None), 0.0);
        Self { guide, now_s: 0.0 }
    }

    /// At the origin, with the exit twenty metres north.
    fn northbound(vocabulary: Vocabulary) -> Self {
        Self::on(&[Vec3::ZERO, at(0, 20, 0)], vocabulary)
    }

    /// What they are told half a second later, standing here and facing this way.
    fn feel(&mut self, position: Vec3, heading_deg: f64) -> Signal {
        self.now_s += 0.5;
        self.guide.set_pose(pose(position, heading_deg, self.now_s));
        self.guide.poll(self.now_s).unwrap()
    }

    /// Goes exactly where the bearings point until told something else. Returns each place, and that cue.
    fn obey(&mut self, from: Vec3) -> (Vec<Vec3>, Cue) {
        let mut places = vec![from];
        while places.len() < 2000 {
            let here = places[places.len() - 1];
            let signal = self.feel(here, 0.0);
            let Some(bearing_deg) = signal.bearing_deg else { return (places, signal.cue) };
            places.push(here + Vec3::along(bearing_deg) * 0.1);
        }
        panic!("still walking at {:?}", places.last());
    }
}
