//! Falls are drops. Stairs and ladders are not.

use super::*;

fn drops_m(walk: &Walk) -> Vec<f64> {
    Trail::of(&mut tracked(&walk.fixes)).drops_m()
}

/// Forty metres along a floor 30 m up.
fn upstairs(hz: f64, pace_mps: f64) -> Walk {
    Walk::start(at(0, 5, 30), hz).pace(pace_mps).to(at(40, 5, 30))
}

fn fall(hz: f64, pace_mps: f64, height_m: f64) -> Walk {
    upstairs(hz, pace_mps).fall(at(40.5, 5, 30.0 - height_m)).to(at(60, 5, 30.0 - height_m))
}

/// A player waits at the top of a ladder, and slides twelve blocks down it.
fn game_ladder() -> Walk {
    upstairs(4.0, 4.3).stand(10.0).pace(3.0).to(at(40, 5, 18)).pace(4.3).to(at(60, 5, 18))
}

/// A player sprints down twelve blocks of stairs.
fn game_stairs() -> Walk {
    upstairs(4.0, 5.6).pace(5.6 * 2f64.sqrt()).to(at(52, 5, 18)).pace(5.6).to(at(70, 5, 18))
}

/// In how many of a hundred seeded walks the drops are as expected.
fn percent(walk: impl Fn(u64) -> Walk, is_expected: impl Fn(&[f64]) -> bool) -> usize {
    (0..100).filter(|&seed| is_expected(&drops_m(&walk(seed)))).count()
}

#[test]
fn a_fall_is_one_drop_of_its_whole_height() {
    for (hz, height_m) in RATES_HZ.into_iter().flat_map(|hz| [(hz, 2.0), (hz, 4.0), (hz, 20.0)]) {
        let drops_m = drops_m(&fall(hz, 1.0, height_m));
        assert!(drops_m.len() == 1 && (drops_m[0] - height_m).abs() < 0.5, "{height_m} m at {hz} Hz: {drops_m:?}");
    }
}

#[test]
fn a_low_fall_is_a_drop_for_a_fast_mover_too() {
    let drops_m = drops_m(&fall(4.0, 4.3, 3.0));
    assert!(drops_m.len() == 1 && drops_m[0] > 2.5, "{drops_m:?}");
}

#[test]
fn a_hop_down_is_not_a_drop() {
    for hz in RATES_HZ {
        assert_eq!(drops_m(&fall(hz, 1.0, 1.0)), [0.0; 0]);
    }
}

#[test]
fn one_wrong_height_is_not_a_drop() {
    for error_m in [-2.5, 2.5] {
        let mut walk = upstairs(1.0, 1.0);
        walk.fixes[20].position.z += error_m;
        assert_eq!(drops_m(&walk), [0.0; 0]);
    }
}

#[test]
fn scatter_does_not_smear_a_fall_into_a_slope() {
    for (hz, scatter_m) in [4.0, 10.0, 30.0].into_iter().flat_map(|hz| [(hz, 0.05), (hz, 0.3)]) {
        let is_whole = |drops_m: &[f64]| drops_m.iter().any(|&metres| metres > 2.5);
        assert_eq!(
            percent(|seed| fall(hz, 1.0, 4.0).scatter(scatter_m, scatter_m, seed), is_whole),
            100,
            "{hz} Hz, {scatter_m} m"
        );
    }
}

#[test]
fn a_high_fall_shows_through_the_mods_jitter() {
    let found = percent(|seed| fall(4.0, 4.3, 8.0).mod_jitter(seed), |drops_m| drops_m.iter().any(|&m| m > 5.0));
    assert!(found >= 95, "{found}%");
}

#[test]
fn a_person_on_stairs_or_a_ladder_has_not_fallen() {
    for (hz, foot) in RATES_HZ.into_iter().flat_map(|hz| [(hz, at(40, 5, 22)), (hz, at(50, 5, 22))]) {
        let walk = upstairs(hz, 1.0).pace(if foot.x > 40.0 { 1.0 } else { 0.6 }).to(foot).pace(1.0).to(at(60, 5, 22));
        assert_eq!(drops_m(&walk), [0.0; 0]);
        let clear = percent(|seed| walk.clone().scatter(0.3, 0.3, seed), <[f64]>::is_empty);
        assert!(clear >= 99, "{clear}% at {hz} Hz to {foot:?}");
    }
}

#[test]
fn a_player_on_stairs_or_a_ladder_has_not_fallen() {
    for (name, walk) in [("ladder", game_ladder()), ("stairs", game_stairs())] {
        assert_eq!(drops_m(&walk), [0.0; 0], "{name}");
        let clear = percent(|seed| walk.clone().mod_jitter(seed), <[f64]>::is_empty);
        assert!(clear >= 95, "{name}: {clear}%");
    }
}

#[test]
fn a_games_ladder_is_no_drop_though_two_of_its_ticks_come_at_once() {
    let walk = Walk::start(at(100, 100, 8), 20.0).pace(4.3).to(at(120, 100, 8)).pace(3.0).to(at(120, 100, 5));
    let walk = walk.jump(at(120, 100, 4.55)).to(at(120, 100, 0)).pace(4.3).to(at(130, 100, 0));
    assert_eq!(Trail::of(&mut tracked(&walk.fixes)).drops_m(), [0.0; 0]);
}
