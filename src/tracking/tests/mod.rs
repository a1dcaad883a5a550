//! Faulty fixes, and what the tracker makes of them.

mod backlog;
mod descents;
mod headings;
mod live;
mod rides;
pub mod walk;

use self::walk::{Walk, at};
use super::{Fix, Join, Step, Tracker};
use crate::geometry::Vec3;

const RATES_HZ: [f64; 3] = [1.0, 4.0, 30.0];

/// Gives each fix to the tracker at the moment it was taken.
fn feed(tracker: &mut Tracker, fixes: &[Fix]) {
    for &fix in fixes {
        tracker.accept(fix, fix.t_s);
    }
}

fn tracked(fixes: &[Fix]) -> Tracker {
    let mut tracker = Tracker::default();
    feed(&mut tracker, fixes);
    tracker
}

/// Twenty metres east and twenty north, well away from the origin.
fn ell(hz: f64) -> Walk {
    Walk::start(at(100, 100, 0), hz).to(at(120, 100, 0)).to(at(120, 120, 0))
}

fn off_ell_m(point: Vec3) -> f64 {
    let corner = at(120, 100, 0);
    point.distance_to_segment(at(100, 100, 0), corner).min(point.distance_to_segment(corner, at(120, 120, 0)))
}

/// Everything that a tracker has said, as a scene would take it.
struct Trail {
    steps: Vec<Step>,
    /// Pairs of indices into `steps`, the earlier first.
    edges: Vec<(usize, usize)>,
}

impl Trail {
    fn of(tracker: &mut Tracker) -> Self {
        tracker.flush();
        let steps = tracker.take_steps();
        let edges = (1..steps.len()).filter(|&to| steps[to].join != Join::Break).map(|to| (to - 1, to)).collect();
        Self { steps, edges }
    }

    fn segments(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        self.edges.iter().map(|&(a, b)| (self.steps[a].position, self.steps[b].position))
    }

    /// The places where a piece of trail starts that nothing leads into.
    fn starts(&self) -> Vec<Vec3> {
        let loose = (0..self.steps.len()).filter(|&index| self.edges.iter().all(|&(_, to)| to != index));
        loose.map(|index| self.steps[index].position).collect()
    }

    fn entries(&self) -> Vec<Vec3> {
        self.steps.iter().filter(|step| step.join == Join::Entry).map(|step| step.position).collect()
    }

    fn length_m(&self) -> f64 {
        self.segments().map(|(a, b)| a.distance(b)).sum()
    }

    fn longest_edge_m(&self) -> f64 {
        self.segments().map(|(a, b)| a.distance(b)).fold(0.0, f64::max)
    }

    /// The height of each drop.
    fn drops_m(&self) -> Vec<f64> {
        let drops = self.edges.iter().filter(|&&(_, to)| self.steps[to].join == Join::Drop);
        drops.map(|&(a, b)| self.steps[a].position.z - self.steps[b].position.z).collect()
    }

    /// One piece, from the entry, that covers the whole of [`ell`] and never leaves it.
    #[track_caller]
    fn assert_is_the_ell(&self) {
        assert_eq!((self.starts().len(), self.entries()), (1, self.starts()));
        assert!((36.0..40.5).contains(&self.length_m()), "{} m long", self.length_m());
        for (a, b) in self.segments() {
            assert!(off_ell_m(a).max(off_ell_m(a.lerp(b, 0.5))) < 0.2, "{a:?} to {b:?} was not walked");
        }
    }
}
