//! A tag that sends no heading gets one from travel, and never from wander.

use super::*;
use crate::geometry::bearing_deg;

/// Stands for a minute, then walks 20 s north and 20 s east at 0.4 m/s. Gives each fix's time and heading.
fn headings(hz: f64, accuracy_m: Option<f64>, seed: u64) -> Vec<(f64, Option<f64>)> {
    let walk = Walk::start(at(5, 5, 0), hz).stand(60.0).pace(0.4).to(at(5, 13, 0)).to(at(13, 13, 0));
    let fixes = walk.wander(0.15, 0.2, seed).scatter(0.05, 0.0, seed).stating(accuracy_m).fixes;
    let mut tracker = Tracker::default();
    let mut heading_at = |fix: Fix| {
        tracker.accept(fix, fix.t_s);
        tracker.pose().unwrap().heading.map(|heading| heading.deg)
    };
    fixes.into_iter().map(|fix| (fix.t_s, heading_at(fix))).collect()
}

#[test]
fn wander_gives_no_heading_and_a_slow_walk_soon_does() {
    for (hz, accuracy_m) in [1.0, 4.0, 10.0].into_iter().flat_map(|hz| [(hz, None), (hz, Some(0.16))]) {
        let walks: Vec<_> = (0..100).map(|seed| headings(hz, accuracy_m, seed)).collect();
        let share = |from_s: f64, to_s: f64, counts: &dyn Fn(f64) -> bool| {
            let during = || walks.iter().flatten().filter(|(t_s, _)| (from_s..to_s).contains(t_s));
            during().filter(|(_, deg)| deg.is_some_and(counts)).count() as f64 / during().count() as f64
        };
        let [still, soon, walking, turning] = [(0.0, 60.0), (61.95, 62.05), (62.5, 100.0), (80.0, 83.0)]
            .map(|(from_s, to_s)| share(from_s, to_s, &|_| true));
        let right = share(82.0, 100.0, &|deg| bearing_deg(deg, at(1, 0, 0)).abs() < 45.0);
        let shares = format!("{hz} Hz, {accuracy_m:?}: {:.3?}", [still, soon, walking, turning, right]);
        println!("{shares}");
        assert!(still < 0.04 && soon > 0.6 && walking.min(turning).min(right) > 0.9, "{shares}");
    }
}
