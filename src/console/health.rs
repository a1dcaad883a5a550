//! What a supervisor and Prometheus ask of the server.

use std::fmt::Write;
use std::time::Duration;

use actix_web::HttpResponse;
use actix_web::web::Data;
use serde_json::json;

use super::{Api, Failure};
use crate::incident::{AlarmKind, Incident, State};

const PATIENCE: Duration = Duration::from_secs(1);

pub async fn alive() -> &'static str {
    "ok\n"
}

pub async fn ready(api: Data<Api>) -> Result<&'static str, Failure> {
    let answer = tokio::time::timeout(PATIENCE, api.source.look(None, |_, _, _| "ready\n")).await;
    answer.map_err(|_| Failure::unavailable("the incident does not answer"))?
}

pub async fn metrics(api: Data<Api>) -> Result<HttpResponse, Failure> {
    let (actors, status) = (api.source.incidents()?.current(), api.source.look(None, Incident::status).await?);
    let (mut text, vitals) = (String::new(), &actors.vitals);
    let mut put = |name: &str, help: &str, samples: Vec<(String, f64)>| {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let _ = writeln!(text, "# HELP {name} {help}\n# TYPE {name} {kind}");
        samples.into_iter().for_each(|(labels, value)| _ = writeln!(text, "{name}{labels} {value}"));
    };
    let in_state = |state| {
        (
            format!("{{state={}}}", json!(state)),
            status.responders.iter().filter(|one| one.state == state).count() as f64,
        )
    };
    put(
        "hoseline_responders",
        "Responders at the incident.",
        [State::Unknown, State::Outside, State::Working, State::Leaving, State::Rescuing].map(in_state).to_vec(),
    );
    let of_kind = |kind| {
        (format!("{{kind={}}}", json!(kind)), status.alarms.iter().filter(|alarm| alarm.kind == kind).count() as f64)
    };
    put("hoseline_alarms", "Alarms that stand.", AlarmKind::all().map(of_kind).collect());
    let usage = crate::system::usage(std::process::id());
    for (name, help, value) in [
        ("hoseline_fixes_total", "Fixes taken.", Some(vitals.fixes.get() as f64)),
        ("hoseline_fixes_shed_total", "Fixes skipped for newer ones.", Some(vitals.fixes_shed.get() as f64)),
        ("hoseline_cues_total", "Cues decided.", Some(vitals.cues.get() as f64)),
        ("hoseline_devices_refused_total", "Connections turned away.", Some(vitals.refused.get() as f64)),
        ("hoseline_actor_restarts_total", "Actors rebuilt after a panic.", Some(vitals.restarts.get() as f64)),
        ("hoseline_recording", "Whether the record is being written.", Some(actors.journal.is_recording().into())),
        ("hoseline_lag_seconds", "How far behind the main thread is.", Some(vitals.lag_us.get() as f64 / 1e6)),
        ("hoseline_planner_age_seconds", "Time since the planner finished a round.", Some(actors.planner_age_s())),
        ("process_cpu_seconds_total", "User and system CPU time.", usage.map(|(cpu_s, _)| cpu_s)),
        ("process_resident_memory_bytes", "Resident memory.", usage.map(|(_, bytes)| bytes as f64)),
    ] {
        put(name, help, Vec::from_iter(value.map(|value| (String::new(), value))));
    }
    Ok(HttpResponse::Ok().content_type("text/plain; version=0.0.4; charset=utf-8").body(text))
}
