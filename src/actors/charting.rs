//! Makes each version of the floor plan ready for the scene, on another thread. Only the newest waits its turn.

use std::sync::Arc;

use actix::Addr;
use tokio::sync::watch;

use super::scene::{Edited, SceneActor};
use crate::floorplan::Floorplan;
use crate::scene::{Chart, Edit};

/// It ends when the sender is dropped.
pub fn start(scene: Addr<SceneActor>) -> watch::Sender<Option<Arc<Floorplan>>> {
    let (sender, mut plans) = watch::channel(None::<Arc<Floorplan>>);
    actix::spawn(async move {
        let mut chart: Option<Arc<Chart>> = None;
        while plans.changed().await.is_ok() {
            let plan = plans.borrow_and_update().clone();
            let charting = move || plan.map(|plan| Arc::new(Chart::of(plan, chart.as_deref())));
            chart = tokio::task::spawn_blocking(charting).await.unwrap_or_default();
            scene.do_send(Edited(Edit::Chart(chart.clone())));
        }
    });
    sender
}
