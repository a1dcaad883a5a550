//! Finds which obstacles could be in view from a point, without looking at those behind them.
//!
//! The index is gone through from near to far. For each narrow sector the horizon notes the distance beyond which all
//! of it is hidden, and a branch of the index that lies beyond the horizon is never opened. That errs only towards
//! seeing too much, and an exact test against what was seen settles the rest.

use std::collections::BinaryHeap;
use std::sync::LazyLock;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree, RTreeNode, RTreeObject};

use super::Rect;
use crate::geometry::Vec3;

const SECTORS: usize = 256;
const ROUND: f64 = SECTORS as f64;

pub type Index = RTree<GeomWithData<Rectangle<[f64; 2]>, (u32, Rect)>>;

/// The ray at the start of each sector.
static RAYS: LazyLock<[Vec3; SECTORS]> = LazyLock::new(|| {
    std::array::from_fn(|sector| {
        let (quarter, share) = (sector * 4 / SECTORS, (sector * 4 % SECTORS) as f64 / ROUND);
        (0..quarter).fold(Vec3::new(1.0 - share, share, 0.0).unit(), |ray, _| Vec3::new(-ray.y, ray.x, 0.0))
    })
});

/// Rises with a direction's angle, from 0 to the number of sectors, and needs no trigonometry.
fn angle(v: Vec3) -> f64 {
    let share = v.y / (v.x.abs() + v.y.abs());
    let quarters = if v.x < 0.0 {
        2.0 - share
    } else if v.y < 0.0 {
        4.0 + share
    } else {
        share
    };
    quarters * ROUND / 4.0
}

/// The angles between which a convex shape lies, from a point outside it. Both are above zero, and may pass a round.
fn spread(from: Vec3, corners: [Vec3; 4]) -> [f64; 2] {
    let [first, others @ ..] = corners.map(|corner| angle(corner - from));
    let nearby = |angle: f64| {
        angle
            + if angle - first > ROUND / 2.0 {
                -ROUND
            } else if first - angle > ROUND / 2.0 {
                ROUND
            } else {
                0.0
            }
    };
    let [low, high] =
        others.map(nearby).into_iter().fold([first; 2], |[low, high], angle| [low.min(angle), high.max(angle)]);
    [low + ROUND, high + ROUND]
}

struct Seen {
    slot: u32,
    rect: Rect,
    /// The middle of its spread, and half of it.
    angle: [f64; 2],
}

pub struct View {
    from: Vec3,
    horizon_m: [f64; SECTORS],
    /// Nearest first.
    seen: Vec<Seen>,
}

impl View {
    /// Looks from a point that is in no obstacle, in the directions that are wanted. Those must span whole sectors.
    pub fn from(index: &Index, from: Vec3, is_wanted: impl Fn(Vec3) -> bool) -> Self {
        let wanted = RAYS.map(is_wanted);
        let open = |sector: usize| if wanted[sector] || wanted[(sector + 1) % SECTORS] { f64::INFINITY } else { -1.0 };
        let mut view = Self { from, horizon_m: std::array::from_fn(open), seen: Vec::new() };
        let (mut branches, mut nearest_first, mut children) = (Vec::new(), BinaryHeap::new(), index.root().children());
        loop {
            for child in std::mem::take(&mut children) {
                let metres = child.envelope().distance_2(&[from.x, from.y]).sqrt();
                nearest_first.push((!metres.to_bits(), branches.len()));
                branches.push((child, metres));
            }
            let Some((branch, metres)) = nearest_first.pop().map(|(_, index)| branches[index]) else { return view };
            match branch {
                _ if view.hides(branch.envelope(), metres) => {}
                RTreeNode::Parent(parent) => children = parent.children(),
                RTreeNode::Leaf(leaf) => view.meet(leaf.data.0, leaf.data.1),
            }
        }
    }

    fn hides(&self, bounds: AABB<[f64; 2]>, metres: f64) -> bool {
        let ([west, south], [east, north]) = (bounds.lower(), bounds.upper());
        let corners = [(west, south), (east, south), (east, north), (west, north)].map(|(x, y)| Vec3::new(x, y, 0.0));
        metres > 0.0 && {
            let [low, high] = spread(self.from, corners);
            (low as usize..=high as usize).all(|sector| self.horizon_m[sector % SECTORS] < metres)
        }
    }

    fn meet(&mut self, slot: u32, rect: Rect) {
        let [low, high] = spread(self.from, rect.corners());
        self.seen.push(Seen { slot, rect, angle: [(low + high) / 2.0 % ROUND, (high - low) / 2.0 + 1e-6] });
        // A convex shape is farthest off at one edge of a sector or the other.
        let mut last_m = f64::INFINITY;
        for ray in low as usize + 1..=high as usize {
            let metres = rect.span(self.from, RAYS[ray % SECTORS]).map_or(f64::INFINITY, |[enters, _]| enters);
            let horizon_m = &mut self.horizon_m[(ray - 1) % SECTORS];
            *horizon_m = horizon_m.min(metres.max(std::mem::replace(&mut last_m, metres)));
        }
    }

    /// The obstacles that the view depends on. Taking away any other would change nothing.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.seen.iter().map(|seen| seen.slot)
    }

    pub fn reaches(&self, point: Vec3) -> bool {
        let (angle, metres) = (angle(point - self.from), point.distance_across(self.from));
        let may_hide = |seen: &&Seen| {
            let apart = (seen.angle[0] - angle).abs();
            apart.min(ROUND - apart) <= seen.angle[1]
        };
        metres < 1e-9
            || metres <= self.horizon_m[angle as usize % SECTORS]
                && !self.seen.iter().filter(may_hide).any(|seen| seen.rect.is_crossed(self.from, point))
    }
}
