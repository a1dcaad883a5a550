//! Which exit someone is led to.

use super::*;

fn corridor(to_x: f64) -> Walk {
    Walk::start(at(0, 5, 0), 4.0).to(at(to_x, 5, 0))
}

#[test]
fn someone_leaves_by_a_colleagues_shorter_way_in() {
    let colleague = Walk::start(at(35, 0, 0), 4.0).to(at(35, 15, 0));
    let [mine, theirs] = ways_out([&corridor(40.0), &colleague], &[]);
    assert_leads_to(&mine, at(35, 0, 0), 10.0);
    assert_leads_to(&theirs, at(35, 0, 0), 15.0);
}

#[test]
fn the_nearest_declared_exit_is_the_nearest_on_foot() {
    let walk = corridor(30.0).to(at(30, 9, 0)).to(at(2, 9, 0));
    let [way] = ways_out([&walk], &[at(0, 5, 0), at(20, 9, 0), at(30, 7, 0), at(2, 13, 0)]);
    assert_leads_to(&way, at(20, 9, 0), 18.0);
}

#[test]
fn declared_exits_replace_entries() {
    let walk = corridor(30.0).to(at(3, 5, 0));
    assert_leads_to(&ways_out([&walk], &[])[0], at(0, 5, 0), 3.0);
    assert_leads_to(&ways_out([&walk], &[at(30, 5, 0)])[0], at(30, 5, 0), 27.0);
    assert_eq!(ways_out([&walk], &[at(30, 50, 0)]), [Err(NoRoute::NoExit)]);
}

#[test]
fn an_exit_declared_later_takes_over_from_the_entry() {
    let (mut live, mut exits) = (Live::default(), Vec::new());
    for fix in corridor(30.0).to(at(3, 5, 0)).stand(10.0).fixes {
        if fix.t_s == 62.0 {
            live.declare_exit("Charlie", at(30, 5, 0));
        }
        let routes = live.feed(0, fix, fix.t_s).into_iter();
        exits.extend(routes.map(|route| route.line.at(f64::INFINITY)));
    }
    exits.dedup();
    assert_eq!(exits, [at(0, 5, 0), at(30, 5, 0)]);
}

#[test]
fn nobody_is_led_to_where_a_tracker_was_switched_on_upstairs() {
    let climber = corridor(20.0).to(at(25, 5, 3)).to(at(40, 5, 3));
    let latecomer = Walk::start(at(38, 8, 3), 4.0).to(at(38, 2, 3));
    let [first, second] = ways_out([&climber, &latecomer], &[]);
    assert_leads_to(&first, at(0, 5, 0), 40.8);
    assert_leads_to(&second, at(0, 5, 0), 41.8);
}

#[test]
fn the_exit_does_not_flip_for_someone_standing_between_two() {
    for (hz, seed) in [1.0, 4.0, 30.0].into_iter().flat_map(|hz| (0..10).map(move |seed| (hz, seed))) {
        let walk = Walk::start(at(0, 5, 0), hz).to(at(30, 5, 0)).to(at(15, 5, 0)).stand(70.0).scatter(0.5, 0.3, seed);
        let (mut live, mut standing) = (Live::default(), Vec::new());
        live.declare_exit("Bravo", at(0, 5, 0));
        live.declare_exit("Delta", at(30, 5, 0));
        for fix in walk.fixes {
            let exit = live.feed(0, fix, fix.t_s).ok().map(|route| route.end);
            standing.extend((fix.t_s > 55.0).then_some(exit));
        }
        standing.dedup();
        assert!(matches!(standing[..], [Some(_)]), "{hz} Hz, seed {seed}: {standing:?}");
    }
}
