//! Reads an order back, as on the radio, so that a slip is caught at once.

use crate::cli::board::{area, hazard, place};
use crate::cli::output::clock_time;
use crate::incident::{Audience, Order, OrderKind, ResponderStatus, State, Status, Target};

pub fn audience(who: &Audience) -> String {
    match who {
        Audience::All => "everyone".to_owned(),
        Audience::Crew(name) => format!("crew {name}"),
        Audience::Responder(name) => name.clone(),
    }
}

pub fn of(Order { id, order, stages, .. }: &Order) -> String {
    let addressed = |who: &Audience| match who {
        Audience::All => format!("everyone ({} so far)", stages.len()),
        Audience::Crew(_) => format!("{} ({})", audience(who), stages.keys().cloned().collect::<Vec<_>>().join(", ")),
        Audience::Responder(_) => audience(who),
    };
    match order {
        OrderKind::Evacuate { who } => format!("Order {id}: evacuate {}.", addressed(who)),
        OrderKind::Cancel { who } => format!("Cancelled for {}.", audience(who)),
        OrderKind::Rescue { who, to } => {
            let to = match to {
                Target::Responder(name) => name.clone(),
                Target::Point(at) => place(*at),
            };
            format!("Order {id}: {} to {to}, then out.", addressed(who))
        }
        OrderKind::Crew { name, members } if members.is_empty() => format!("Crew {name} is disbanded."),
        OrderKind::Crew { name, members } => format!("Crew {name} is {}.", members.join(", ")),
        OrderKind::Mayday { responder } => format!("MAYDAY stands for {responder} until you clear it."),
        OrderKind::ClearMayday { responder } => format!("No mayday stands for {responder} now."),
        OrderKind::Hazard { shape, effect, for_s } => {
            let term = for_s.map_or("until lifted".to_owned(), |seconds| format!("for {}", clock_time(seconds)));
            format!("Hazard {id}: {}, {term}.", hazard(*shape, *effect))
        }
        OrderKind::Lift { hazard } => format!("Hazard {hazard} is lifted."),
        OrderKind::Exit { name, at } => format!("Exit {name} is at {}.", place(*at)),
        OrderKind::RenameExit { name, to } => format!("Exit {name} is now called {to}."),
        OrderKind::RollCall { who, within_s } => {
            format!("Order {id}: roll call of {}, to answer within {}.", addressed(who), clock_time(*within_s))
        }
        OrderKind::Answer { responder } => format!("{responder} has answered."),
        OrderKind::MarkOutside { responder } => format!("{responder} is outside."),
        OrderKind::FreshAir { responder } => format!("{responder} has a full cylinder."),
        OrderKind::Silence { alarm } => format!("Alarm {alarm} is silenced."),
        OrderKind::Street { alpha_deg } => format!("Side Alpha faces {alpha_deg}°."),
        OrderKind::MarkInside { responder } => format!("{responder} is inside."),
        OrderKind::Staging { shape } => format!("Staging {id}: outside {}.", area(*shape)),
        OrderKind::ShareSimulation => "Real responders may now be led along simulated and fed trails.".to_owned(),
        OrderKind::ConfirmExit { name } => format!("{name} is an exit."),
        OrderKind::RemoveExit { name } => format!("{name} is no longer an exit."),
        OrderKind::SameIncident => "This is the same incident: newcomers now share its orders and trails.".to_owned(),
        OrderKind::CloseExit { name } => format!("Exit {name} is CLOSED."),
        OrderKind::OpenExit { name } => format!("Exit {name} is open."),
        OrderKind::Capacity { at, per_s } => format!("The passage at {} takes {per_s} people a second.", place(*at)),
    }
}

/// What the commander may not have expected of an order.
pub fn warning(order: &Order, status: &Status) -> Option<String> {
    let exits = &status.exits;
    match &order.order {
        OrderKind::Exit { .. } if exits.len() == 1 => {
            Some("this is now the only exit: the places where people came in no longer count".to_owned())
        }
        OrderKind::CloseExit { .. } if exits.iter().all(|exit| !exit.open) => {
            Some("every exit is now closed, so nobody has a way out".to_owned())
        }
        OrderKind::Cancel { who } => {
            let is_theirs = |one: &&ResponderStatus| match who {
                Audience::All => true,
                Audience::Crew(name) => one.crew.as_ref().is_some_and(|crew| crew.eq_ignore_ascii_case(name)),
                Audience::Responder(name) => one.name.eq_ignore_ascii_case(name),
            };
            let led = status.responders.iter().filter(is_theirs).filter(|one| one.state == State::Leaving);
            let names: Vec<_> = led.map(|one| one.name.as_str()).collect();
            (!names.is_empty()).then(|| {
                format!("still being led out, by an evacuation, a mayday or their own request: {}", names.join(", "))
            })
        }
        _ => {
            let unreached =
                status.responders.iter().filter(|one| !one.online.suit && order.stages.contains_key(&one.name));
            let names: Vec<_> = unreached.map(|one| one.name.as_str()).collect();
            (!names.is_empty()).then(|| format!("no suit is connected for {}: use the radio", names.join(", ")))
        }
    }
}
