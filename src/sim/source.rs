//! A scenario's text, kept so that a fault found after parsing can still be given its line.

use std::fmt::Display;

use anyhow::{Error, Result, anyhow};
use toml::de::DeTable;

#[derive(Clone, Copy, Debug)]
enum Step {
    Name(&'static str),
    Index(usize),
}

/// The way down to one value in the file.
#[derive(Clone, Debug)]
pub(super) struct Key(Vec<Step>);

impl Key {
    pub fn top(name: &'static str) -> Self {
        Self(vec![Step::Name(name)])
    }

    /// One table of a list, such as `[[groups]]`.
    pub fn entry(list: &'static str, index: usize) -> Self {
        Self(vec![Step::Name(list), Step::Index(index)])
    }

    pub fn layout(entry: Option<(&'static str, usize)>) -> Self {
        let below = entry.into_iter().flat_map(|(list, index)| Self::entry(list, index).0);
        Self([Step::Name("layout")].into_iter().chain(below).collect())
    }

    pub fn then(&self, name: &'static str) -> Self {
        Self(self.0.iter().copied().chain([Step::Name(name)]).collect())
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Source(String);

impl Source {
    pub fn new(text: &str) -> Self {
        Self(text.to_owned())
    }

    pub fn has(&self, name: &'static str) -> bool {
        self.offset(&Key::top(name)).is_some()
    }

    pub fn blame(&self, key: Key, fault: impl Display) -> Error {
        let line = 1 + self.0[..self.offset(&key).unwrap_or(0)].matches('\n').count();
        let names = key.0.iter().filter_map(|step| if let Step::Name(name) = step { Some(*name) } else { None });
        anyhow!("line {line}: {} {fault}", names.collect::<Vec<_>>().join("."))
    }

    pub fn within(&self, key: Key, value: f64, least: f64, most: f64) -> Result<()> {
        if (least..=most).contains(&value) {
            return Ok(());
        }
        Err(self.blame(key, format!("is {value}, and must be from {least} to {most}")))
    }

    /// Of the value, or of the nearest table round it if it was left out.
    fn offset(&self, Key(steps): &Key) -> Option<usize> {
        let (root, [Step::Name(top), below @ ..]) = (DeTable::parse(&self.0).ok()?, &steps[..]) else { return None };
        let mut value = root.get_ref().get(*top)?;
        for step in below {
            let next = match *step {
                Step::Name(name) => value.get_ref().get(name),
                Step::Index(index) => value.get_ref().get(index),
            };
            let Some(next) = next else { break };
            value = next;
        }
        Some(value.span().start)
    }
}
