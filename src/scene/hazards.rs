//! Places to keep out of. The planner and every suit hold the same set, and judge a step by the same rule.

use std::sync::Arc;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::geometry::{Shape, Vec3};

/// Routes keep this far from a blocked hazard: half a body, and a little over.
const MARGIN_M: f64 = 0.35;
/// A metre inside a hazard costs this many more, for one that is merely costly and for leaving one that is blocked.
const COSTLY_FACTOR: f64 = 5.0;
const LEAVING_FACTOR: f64 = 30.0;
/// And each metre deeper into a blocked one, since its middle is where the rubble or the fire is.
const DEEPER_FACTOR: f64 = 2_000.0;
/// Positions are of feet, and they err in height. So a box also catches feet this far below it, and a tall one
/// spares those this near its top, who are on the floor above.
const HEADROOM_M: f64 = 0.9;
/// A box is never cut lower than this.
const LOWEST_BOX_M: f64 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// No route enters it.
    Blocked,
    /// Routes go round it if that is not much longer.
    Costly,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hazard {
    pub shape: Shape,
    pub effect: Effect,
}

impl Hazard {
    /// The places where feet would put a body in it. A box is not stretched so far as to reach another floor.
    fn for_feet(self) -> Self {
        let Shape::Box { min, max } = self.shape else { return self };
        let spared_m = (max.z - min.z - LOWEST_BOX_M).clamp(0.0, HEADROOM_M);
        let (min, max) = (min - Vec3::new(0.0, 0.0, HEADROOM_M), max - Vec3::new(0.0, 0.0, spared_m));
        Self { shape: Shape::Box { min, max }, ..self }
    }

    /// For judging how far in somebody is. Nobody leaves a box by its top, though noisy feet are often nearest to that.
    fn by_its_sides(self) -> Shape {
        let Shape::Box { min, max } = self.shape else { return self.shape };
        Shape::Box { min: Vec3 { z: f64::NEG_INFINITY, ..min }, max: Vec3 { z: f64::INFINITY, ..max } }
    }

    /// How much of a step lies inside, near enough.
    fn inside_m(self, a: Vec3, b: Vec3) -> f64 {
        let inside = (0..8).filter(|&i| self.shape.depth_m(a.lerp(b, (f64::from(i) + 0.5) / 8.0)) > 0.0).count();
        a.distance(b) * inside.max(1) as f64 / 8.0
    }
}

/// Cheap to clone, and never changed.
#[derive(Clone, Debug, Default)]
pub struct Hazards(Arc<RTree<GeomWithData<Rectangle<[f64; 3]>, Hazard>>>);

impl PartialEq for Hazards {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl FromIterator<Hazard> for Hazards {
    fn from_iter<I: IntoIterator<Item = Hazard>>(hazards: I) -> Self {
        let indexed = |hazard: Hazard| {
            let ([min, max], margin) = (hazard.shape.bounds(), Vec3::new(MARGIN_M, MARGIN_M, MARGIN_M));
            GeomWithData::new(Rectangle::from_corners((min - margin).into(), (max + margin).into()), hazard)
        };
        Self(Arc::new(RTree::bulk_load(hazards.into_iter().map(Hazard::for_feet).map(indexed).collect())))
    }
}

impl Hazards {
    fn iter(&self) -> impl Iterator<Item = Hazard> {
        self.0.iter().map(|held| held.data)
    }

    fn near(&self, a: Vec3, b: Vec3) -> impl Iterator<Item = Hazard> {
        self.0.locate_in_envelope_intersecting(AABB::from_corners(a.into(), b.into())).map(|held| held.data)
    }

    pub fn is_empty(&self) -> bool {
        self.0.size() == 0
    }

    pub fn blocks_anything(&self) -> bool {
        self.iter().any(|hazard| hazard.effect == Effect::Blocked)
    }

    /// Whether any hazard or its margin may be within `reach_m` of a point.
    pub fn is_within(&self, point: Vec3, reach_m: f64) -> bool {
        let reach = Vec3::new(reach_m, reach_m, reach_m);
        self.near(point - reach, point + reach).next().is_some()
    }

    /// Whether a step touches a hazard of either kind.
    pub fn bears_on(&self, from: Vec3, to: Vec3) -> bool {
        self.near(from, to).any(|hazard| hazard.shape.deepest_m(from, to) > 0.0)
    }

    /// How deep a point is in a blocked hazard. Outside, it is negative, and only exact within a metre or so.
    pub fn depth_m(&self, point: Vec3) -> f64 {
        let reach = Vec3::new(1.0, 1.0, 1.0);
        let blocked = self.near(point - reach, point + reach).filter(|hazard| hazard.effect == Effect::Blocked);
        let depth_m = |hazard: Hazard| match hazard.shape.depth_m(point) {
            depth_m if depth_m > 0.0 => hazard.by_its_sides().depth_m(point),
            depth_m => depth_m,
        };
        blocked.map(depth_m).fold(f64::NEG_INFINITY, f64::max)
    }

    /// Whether a step goes from outside a blocked hazard into it.
    pub fn is_entered(&self, from: Vec3, to: Vec3) -> bool {
        let enters = |shape: Shape| shape.depth_m(from) <= 0.0 && shape.deepest_m(from, to) > 0.0;
        self.near(from, to).any(|hazard| hazard.effect == Effect::Blocked && enters(hazard.shape))
    }

    /// What hazards add to a step: infinity if it goes into a blocked one or its margin. Someone already in the
    /// margin may move about in it.
    pub fn toll_m(&self, from: Vec3, to: Vec3) -> f64 {
        let toll_m = |hazard: Hazard| {
            let (start_m, deepest_m) = (hazard.shape.depth_m(from), hazard.shape.deepest_m(from, to));
            match hazard.effect {
                Effect::Costly if deepest_m > 0.0 => COSTLY_FACTOR * hazard.inside_m(from, to),
                Effect::Blocked if start_m > 0.0 => {
                    let sides = hazard.by_its_sides();
                    let deeper_m = sides.deepest_m(from, to) - sides.depth_m(from);
                    LEAVING_FACTOR * hazard.inside_m(from, to) + DEEPER_FACTOR * (deeper_m - 0.02).max(0.0)
                }
                Effect::Blocked if deepest_m > if start_m > -MARGIN_M { 0.0 } else { -MARGIN_M } => f64::INFINITY,
                _ => 0.0,
            }
        };
        self.near(from, to).map(toll_m).sum()
    }
}
