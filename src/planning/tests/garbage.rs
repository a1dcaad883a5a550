//! No sequence of fixes may bring down the tracker, the scene or the planner.

use fastrand::Rng;

use super::*;

const WILD: [f64; 9] = [f64::NAN, f64::INFINITY, -1e30, 2.9e7, -9e12, 3.156e8, 1e-300, 0.0, -1.0];

fn wild(rng: &mut Rng) -> f64 {
    WILD[rng.usize(..WILD.len())]
}

/// A device that mostly wanders round a small room, so that trails cross and merge, and sometimes goes wrong.
struct Device {
    fix: Fix,
    heading_deg: f64,
    /// What it has measured since it last started.
    history: Vec<Fix>,
}

impl Device {
    fn new() -> Self {
        Self { fix: Walk::start(Vec3::ZERO, 4.0).last(), heading_deg: 0.0, history: Vec::new() }
    }

    fn next(&mut self, rng: &mut Rng, tracker: &mut Tracker, one_in: u32) -> Vec<Fix> {
        self.history.push(self.fix);
        let (mut sent, fix) = (self.fix, &mut self.fix);
        self.heading_deg += if fix.position.level().length() > 6.0 { 25.0 } else { 40.0 * (rng.f64() - 0.5) };
        (fix.seq, fix.t_s) = (fix.seq + 1, fix.t_s + 0.25);
        fix.position = fix.position + Vec3::along(self.heading_deg) * 0.4;
        match rng.u32(..14 * one_in) {
            0 => sent.position = at(wild(rng), wild(rng), wild(rng)),
            1 => sent.t_s = wild(rng),
            2 => sent.seq = rng.u64(..) >> rng.u32(..64),
            3 => fix.accuracy_m = Some(if rng.bool() { wild(rng) } else { 10f64.powf(6.0 * rng.f64() - 2.0) }),
            4 => fix.position = at(rng.i8(-6..6), rng.i8(-6..6), rng.i8(-1..2) * 3),
            5 => fix.position.z -= 4.0 * rng.f64(),
            6 => fix.t_s += 200.0 * (rng.f64() - 0.5),
            7 => fix.t_s -= 0.25 - 1e-9,
            8 => tracker.reconnect(rng.bool()),
            9 => tracker.flush(),
            10 => {
                tracker.reconnect(true);
                (fix.seq, fix.t_s, self.history) = (0, 0.0, Vec::new());
                return Vec::new();
            }
            11 => {
                // Out of contact for a while.
                (0..rng.u32(..40)).for_each(|_| drop(self.next(rng, &mut Tracker::default(), 2 * one_in + 8)));
                return Vec::new();
            }
            12 => return (0..5).map(|_| self.history[rng.usize(..self.history.len())]).collect(),
            13 => {
                let mut wanted = tracker.take_wanted();
                rng.shuffle(&mut wanted);
                let backlog = |hole: std::ops::Range<u64>| self.history.iter().filter(move |f| hole.contains(&f.seq));
                return wanted.into_iter().flat_map(backlog).copied().collect();
            }
            _ => {}
        }
        vec![sent]
    }
}

#[test]
fn garbage_never_panics_and_every_route_ends_at_an_exit() {
    let mut routes = 0;
    for seed in 0..150 {
        let (mut rng, mut live) = (Rng::with_seed(seed), Live::default());
        let (mut devices, one_in) = ([(); 3].map(|()| Device::new()), 1 << rng.u32(..6));
        for tick in 0..900 {
            let (who, now_s) = (rng.usize(..3), f64::from(tick) / 12.0);
            if rng.u32(..2000) == 0 {
                live.scene.declare_exit("Alpha", devices[who].fix.position);
            }
            let fixes = devices[who].next(&mut rng, &mut live.trackers[who], one_in);
            for fix in fixes {
                for route in live.feed(who, fix, now_s).into_iter().filter_map(|(_, plan)| plan.ok()) {
                    let graph = live.scene.graph();
                    let crate::planning::End::Exit(exit) = route.end else { panic!("seed {seed}: {route:?}") };
                    assert_eq!(route.line.at(f64::INFINITY), graph.position(graph.exits()[&exit].node));
                    assert!(route.line.length_m().is_finite(), "seed {seed}");
                    routes += 1;
                }
            }
            let is_finite = |position: Vec3, error_m: f64| (position.length() + error_m).is_finite();
            assert!(live.trackers[who].pose().is_none_or(|p| is_finite(p.position, p.error.total_m())), "seed {seed}");
        }
    }
    assert!(routes > 5000, "only {routes} routes were checked");
}
