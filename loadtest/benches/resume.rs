//! How long a server takes to resume an hour's incident with 50 responders, beside only reading its fixes.

use std::time::Instant;

use fastrand::Rng;
use hoseline::internals::{Cover, Entry, Event, Journal, Recording, ResponderId, Restored, Vec3};
use hoseline_loadtest::sensor::{RATE_HZ, SENSORS, Sensor};
use hoseline_loadtest::walks::building_search;

const PEOPLE: usize = 50;
const FIXES_EACH: usize = (3600.0 * RATE_HZ) as usize;
/// Each team of six has a wing of its own, and spends the whole hour on ground that is new: the most to rebuild.
const WING_M: f64 = 40.0;

fn main() -> anyhow::Result<()> {
    let dir = tempfile::tempdir()?;
    println!("sensor   fixes  nodes    MB  read s  resume s  resume / read  incident / resume");
    for sensor in SENSORS {
        let path = dir.path().join(sensor.name);
        actix::System::new().block_on(record(Journal::start(path.clone(), Cover::new(1, false)), sensor));
        let (started, mut fixes) = (Instant::now(), 0);
        Recording::open(&path)?.each_fix(|_, _, _, _| {
            fixes += 1;
            Ok(())
        })?;
        let (read_s, started) = (started.elapsed().as_secs_f64(), Instant::now());
        let restored = Restored::from(&Recording::open(&path)?)?;
        let (resume_s, nodes) = (started.elapsed().as_secs_f64(), restored.scene.graph().nodes().count());
        let (name, megabytes) = (sensor.name, path.metadata()?.len() / 1_000_000);
        let (over_read, speed) = (resume_s / read_s, 3600.0 / resume_s);
        println!(
            "{name:6} {fixes:7} {nodes:6} {megabytes:5} {read_s:7.2} {resume_s:9.2} {over_read:14.1} {speed:18.0}"
        );
    }
    Ok(())
}

async fn record(journal: Journal, sensor: Sensor) {
    let (rng, mut tracks) = (&mut Rng::with_seed(1), Vec::new());
    for wing in (0..PEOPLE.div_ceil(6)).map(|team| Vec3::new(0.0, WING_M * team as f64, 0.0)) {
        for walk in building_search(6 * FIXES_EACH, rng) {
            tracks.push(sensor.measure(&walk.into_iter().map(|point| point + wing).collect::<Vec<_>>(), rng));
        }
    }
    (0..PEOPLE).for_each(|who| journal.record(0.0, Entry::Event(Box::new(Event::Joined { name: format!("R{who}") }))));
    for step in 0..FIXES_EACH {
        for (who, track) in (0..).zip(&tracks[..PEOPLE]) {
            journal.record(
                track[step].t_s,
                Entry::Fix { who: ResponderId(who), fix: track[step], boot: (step == 0).then_some(1) },
            );
        }
        if step % 1000 == 0 {
            journal.sync().await;
        }
    }
    journal.end().await;
}
