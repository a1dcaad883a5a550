//! Whether an incident is over, and what the next one takes from it.

use super::{Change, Event, Incident, Links, OrderKind, Person, Personal};

impl Incident {
    /// Why this incident should not be closed yet, if there is a reason.
    pub fn unfinished(&self) -> Option<String> {
        let names = |has: fn(&Person) -> bool| {
            let names: Vec<_> = self.people.iter().filter(|person| has(person)).map(|p| p.name.as_str()).collect();
            let more = names.len().checked_sub(8).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
            (!names.is_empty()).then(|| names[..names.len().min(8)].join(", ") + &more.unwrap_or_default())
        };
        let mayday = names(|person| person.directive.mayday).map(|names| format!("a mayday stands for {names}"));
        mayday.or_else(|| names(Person::is_inside).map(|names| format!("not everyone is out: {names}")))
    }

    /// Returns the next incident. Of those who are connected, it knows the crews and who is still inside.
    pub fn close(&mut self, by: &str, now_s: f64) -> Self {
        self.happen(Event::Closed { by: by.to_owned() }, Vec::new(), now_s);
        let mut next = Self::default();
        let present = || self.people.iter().filter(|person| person.links != Links::default());
        for (crew, name) in (0..).zip(&self.crews) {
            let members = present().filter(|person| person.directive.crew == Some(crew));
            let members: Vec<_> = members.map(|person| person.name.clone()).collect();
            for name in &members {
                next.admit(name, 0.0);
            }
            if !members.is_empty() {
                let _ = next.order(OrderKind::Crew { name: name.clone(), members }, by, 0.0);
            }
        }
        for person in present().filter(|person| person.is_inside()) {
            let id = next.admit(&person.name, 0.0);
            next.note(id, Personal::LeftInside, vec![Change::NoEntry(id)], 0.0);
        }
        next
    }
}
