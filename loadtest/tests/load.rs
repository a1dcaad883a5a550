//! The load test, at a load that any machine bears. Nothing here is timed.

#[test]
fn a_small_run_leads_everyone_and_reports_every_figure() {
    let dir = tempfile::tempdir().unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_hoseline-loadtest"));
    let output = command
        .args(["--responders", "20", "--seconds", "3", "--json", "--plot"])
        .arg(dir.path().join("plot.svg"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(
        ["p99_ms", "lost", "first_cue_ms", "reconnect_s"].iter().all(|figure| report[figure].is_number()),
        "{report}"
    );
    assert!(report["led_share"].as_f64() > Some(0.5) && report["echo"]["fixes"] == 600, "{report}");
    assert_eq!(std::fs::read_to_string(dir.path().join("plot.svg")).unwrap().matches("<polyline").count(), 2);
}
