use super::outcome::PersonOutcome;
use super::*;

fn varied() -> Scenario {
    Scenario::load("varied").unwrap()
}

fn over_a_few_seeds(scenario: &Scenario) -> Summary {
    Summary::new(scenario, &simulate_seeds(scenario, 1..=3).unwrap())
}

#[test]
fn a_seed_replays_exactly_alone_or_in_a_batch() {
    for scenario in (Scenario { responders: 2, rooms: 1, limit_s: 200.0, ..varied() }).conditions() {
        let alone = [7, 8, 9].map(|seed| (seed, simulate(&scenario, seed).unwrap()));
        assert_eq!(simulate_seeds(&scenario, 7..=9).unwrap(), alone);
        assert_ne!(alone[0].1, alone[1].1);
    }
}

#[test]
fn every_condition_starts_from_the_same_places() {
    let ideals = |scenario: &Scenario| {
        simulate(scenario, 1).unwrap().people.iter().map(|person| person.ideal_s).collect::<Vec<_>>()
    };
    let conditions = Scenario { responders: 3, limit_s: 1.0, ..varied() }.conditions();
    for scenario in &conditions[2..] {
        let unguided = conditions.iter().find(|other| other.visibility == scenario.visibility).unwrap();
        assert_eq!(ideals(scenario), ideals(unguided));
    }
}

#[test]
fn everyone_gets_out_with_good_positions() {
    for sensor in [Sensor::Exact, Sensor::Uwb] {
        let summary = over_a_few_seeds(&Scenario { sensor, ..varied() });
        assert_eq!(summary.out, 24, "{summary:?}");
    }
}

#[test]
fn those_who_see_get_out_sooner_than_the_blind_could() {
    let blind = simulate_seeds(&Scenario { guided: false, limit_s: 1.0, ..varied() }, 1..=3).unwrap();
    let ideals: Vec<_> = blind.iter().flat_map(|(_, outcome)| &outcome.people).map(|person| person.ideal_s).collect();
    let mean_ideal_s = ideals.iter().sum::<f64>() / ideals.len() as f64;
    for guided in [false, true] {
        let summary = over_a_few_seeds(&Scenario { visibility: Visibility::Good, guided, ..varied() });
        assert!(summary.out == 24 && summary.median_s.unwrap() < mean_ideal_s, "{mean_ideal_s}: {summary:?}");
    }
}

#[test]
fn without_sight_the_wall_is_slower_than_the_suit() {
    let [wall, suit] = [false, true].map(|guided| over_a_few_seeds(&Scenario { guided, ..varied() }));
    assert!(wall.out > 0, "{wall:?}");
    assert!(wall.median_s.unwrap_or(f64::INFINITY) > suit.median_s.unwrap(), "{wall:?} {suit:?}");
}

#[test]
fn our_method_gets_more_people_out_than_the_papers() {
    let [ours, papers] =
        [Method::Hoseline, Method::Paper].map(|method| over_a_few_seeds(&Scenario { method, ..varied() }));
    // A station that got nobody out would be broken, and no comparison.
    assert!(ours.out > papers.out && papers.out > 0, "{ours:?} {papers:?}");
}

#[test]
fn someone_still_inside_counts_as_infinitely_slow() {
    let figures = |times: &[Option<f64>]| {
        let people: Vec<_> =
            times.iter().map(|&out_s| PersonOutcome { out_s, ideal_s: 10.0, ..Default::default() }).collect();
        let outcome = Outcome::new(people);
        let summary = Summary::new(&varied(), &[(1, outcome)]);
        (summary.share_out, summary.median_s, summary.p90_s, summary.median_ratio)
    };
    assert_eq!(figures(&[None, Some(30.0), Some(10.0), Some(20.0), None]), (0.6, Some(30.0), None, Some(3.0)));
    assert_eq!(figures(&[None, Some(10.0), None, None]), (0.25, None, None, None));
    let ten: Vec<_> = (1..=10).map(|n| Some(f64::from(n))).collect();
    assert_eq!(figures(&ten), (1.0, Some(5.0), Some(9.0), Some(0.5)));
}

#[test]
fn scenario_errors_name_the_key_and_the_line() {
    for bad in [
        "respondrs = 3",
        "responders = 0",
        "responders = -1",
        "loss = nan",
        "rooms = \"many\"",
        "smallest_crew = 3",
        "visibility = \"poor\"",
        "guided = \"maybe\"",
        "method = paper",
    ] {
        let error = Scenario::parse(&format!("# A drill\ncrew = 2\n{bad}\n")).unwrap_err().to_string();
        assert!(error.contains("line 3") && error.contains(bad.split(' ').next().unwrap()), "{error}");
    }
}

#[test]
fn guided_is_a_word_or_a_boolean() {
    for (value, guided) in [("\"yes\"", true), ("\"no\"", false), ("true", true), ("false", false)] {
        assert_eq!(Scenario::parse(&format!("guided = {value}")).unwrap().guided, guided);
    }
}
