//! A commander who gives any order at any time, though never one that is untrue, and at last clears everybody's way.

use fastrand::Rng;

use crate::geometry::{Shape, Vec3};
use crate::incident::{Audience, OrderKind, State, Status, Target};
use crate::scene::Effect;
use crate::sim::cast::Cast;
use crate::sim::world::Bend;

/// A hazard reaches this high, from the floor or from a chest.
pub const HAZARD_TOP_M: f64 = 1.5;

/// `None` if the one that was drawn does not apply.
pub fn any_order(status: &Status, cast: &Cast, bend: Bend, rng: &mut Rng) -> Option<OrderKind> {
    let names: Vec<_> = cast.names().map(str::to_owned).collect();
    let [one, other] = [(); 2].map(|()| rng.usize(..names.len()));
    let (responder, is_outside) = (names[one].clone(), cast.building().is_outside(cast.walker(one).position()));
    let shown = status.responders.iter().find(|shown| shown.name == responder)?;
    let (who, exit) = (Audience::Responder(responder.clone()), rng.choice(&status.exits));
    Some(match rng.u32(..13) {
        0 | 1 => {
            let (at, reach) =
                (bend.place(*rng.choice(cast.search(one))?), Vec3::new(0.5 + rng.f64(), 0.5 + rng.f64(), 0.0));
            let bottom = Vec3::new(0.0, 0.0, [0.0, 1.2][rng.usize(..2)]);
            let shape = Shape::Box { min: at - reach + bottom, max: at + reach + Vec3::new(0.0, 0.0, HAZARD_TOP_M) };
            OrderKind::Hazard { shape, effect: Effect::Blocked, for_s: None }
        }
        2 => OrderKind::Lift { hazard: rng.choice(&status.hazards)?.id },
        3 => OrderKind::CloseExit { name: exit?.name.clone() },
        4 => OrderKind::OpenExit { name: exit?.name.clone() },
        5 => OrderKind::Crew { name: "Relief".to_owned(), members: vec![responder, names[other].clone()] },
        6 | 7 => OrderKind::Rescue { who, to: Target::Responder(names[other].clone()) },
        8 | 9 if shown.state == State::Rescuing => OrderKind::Cancel { who },
        10 => OrderKind::RollCall { who: Audience::All, within_s: 10.0 },
        11 if !is_outside => OrderKind::MarkInside { responder },
        12 => {
            let exit = rng.choice(cast.building().exits())?;
            let centre = bend.place(exit.muster + (exit.muster - exit.door).unit() * 12.0);
            OrderKind::Staging { shape: Shape::Sphere { centre, radius_m: 3.0 } }
        }
        _ => return None,
    })
}

/// The next order that everybody's way out still waits for.
pub fn clearing(status: &Status) -> Option<OrderKind> {
    let lifting = status.hazards.first().map(|hazard| OrderKind::Lift { hazard: hazard.id });
    let opening =
        status.exits.iter().find(|exit| !exit.open).map(|exit| OrderKind::OpenExit { name: exit.name.clone() });
    let rescuer = status.responders.iter().find(|one| one.state == State::Rescuing);
    lifting.or(opening).or(rescuer.map(|one| OrderKind::Cancel { who: Audience::Responder(one.name.clone()) }))
}
