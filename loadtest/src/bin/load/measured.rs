//! The latency, processor time and memory of one run.

use serde::Serialize;

use crate::latency::Ledger;

/// What is measured of the server and of each relay alike.
#[derive(Serialize)]
pub struct Measured {
    pub fixes: usize,
    pub p50_ms: f32,
    pub p99_ms: f32,
    pub max_ms: f32,
    pub lost: u64,
    pub cpu_us_per_fix: Option<f64>,
    /// All that the process grew by for connections that report, and have yet to lay a trail.
    pub kb_per_responder: Option<f64>,
    #[serde(skip)]
    pub sorted_ms: Vec<f32>,
}

pub fn quantile(sorted_ms: &[f32], share: f64) -> f32 {
    sorted_ms.get(((sorted_ms.len() as f64 * share).ceil() as usize).saturating_sub(1)).copied().unwrap_or(f32::NAN)
}

impl Measured {
    pub fn of(ledgers: Vec<Ledger>, cpu_s: Option<f64>, grown_bytes: Option<u64>) -> Self {
        let (count, lost) = (ledgers.len(), ledgers.iter().map(|ledger| ledger.lost).sum());
        let mut sorted_ms: Vec<_> = ledgers.into_iter().flat_map(|ledger| ledger.latencies_ms).collect();
        sorted_ms.sort_unstable_by(f32::total_cmp);
        let ([p50_ms, p99_ms, max_ms], fixes) =
            ([0.5, 0.99, 1.0].map(|share| quantile(&sorted_ms, share)), sorted_ms.len());
        let (cpu_us_per_fix, kb_per_responder) =
            (cpu_s.map(|s| s * 1e6 / fixes as f64), grown_bytes.map(|bytes| bytes as f64 / 1e3 / count as f64));
        Self { fixes, p50_ms, p99_ms, max_ms, lost, cpu_us_per_fix, kb_per_responder, sorted_ms }
    }
}
