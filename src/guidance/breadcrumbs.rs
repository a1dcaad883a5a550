//! The way someone came, which is always a way back.

use std::collections::VecDeque;

use crate::geometry::Vec3;
use crate::tracking::{Pose, StretchId};

/// Coming this close to an earlier crumb closes a loop: no wall fits in between.
const LOOP_M: f64 = 0.4;
/// With a sensor that wanders, only a loop among this many recent crumbs is surely one.
const RECENT: usize = 20;

#[derive(Clone, Debug)]
pub struct Breadcrumbs {
    crumbs: VecDeque<Vec3>,
    capacity: usize,
    stretch: Option<StretchId>,
    /// The first crumb is where they started.
    is_whole: bool,
}

impl Breadcrumbs {
    pub fn new(capacity: usize) -> Self {
        Self { crumbs: VecDeque::new(), capacity, stretch: None, is_whole: true }
    }

    pub fn drop_at(&mut self, pose: &Pose) {
        let has_broken = self.stretch.replace(pose.stretch).is_some_and(|stretch| stretch != pose.stretch);
        if has_broken && self.crumbs.back().is_some_and(|last| last.distance(pose.position) > 1.0) {
            self.crumbs.clear();
            self.is_whole = false;
        }
        if self.crumbs.back().is_some_and(|last| last.distance(pose.position) < 0.5 + 2.0 * pose.error.fast_m) {
            return;
        }
        let oldest = if pose.error.total_m() < 0.1 { 0 } else { self.crumbs.len().saturating_sub(RECENT) };
        match self.crumbs.range(oldest..).position(|crumb| crumb.distance(pose.position) < LOOP_M) {
            Some(index) => self.crumbs.truncate(oldest + index + 1),
            None => self.crumbs.push_back(pose.position),
        }
        if self.crumbs.len() > self.capacity {
            self.crumbs.pop_front();
            self.is_whole = false;
        }
    }

    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Newest first.
    pub fn way_back(&self) -> impl Iterator<Item = Vec3> {
        self.crumbs.iter().rev().copied()
    }
}
