//! The results, as JSON, a table and a plot.

use std::fmt::Write;

use serde::Serialize;

use crate::Load;
use crate::crowd::Drill;
use crate::measured::{Measured, quantile};

#[derive(Serialize)]
pub struct Report {
    responders: usize,
    rate_hz: f64,
    seconds: f64,
    #[serde(flatten)]
    server: Measured,
    cpu_vs_echo: Option<f64>,
    led_share: f64,
    first_cue_ms: Option<f64>,
    reconnect_s: Option<f64>,
    memory_mb: Vec<f64>,
    echo: Measured,
    #[serde(skip_serializing_if = "Option::is_none")]
    mosquitto: Option<Measured>,
}

fn shown(figure: Option<f64>, decimals: usize) -> String {
    figure.map_or("-".to_owned(), |figure| format!("{figure:.decimals$}"))
}

impl Report {
    pub fn new(
        Load { responders, rate_hz, seconds }: Load,
        drill: Drill,
        echo: Measured,
        mosquitto: Option<Measured>,
    ) -> Self {
        let Drill { measured: server, first_cue_ms, led_share, reconnect_s, memory_mb } = drill;
        let cpu_vs_echo = server.cpu_us_per_fix.zip(echo.cpu_us_per_fix).map(|(ours, floor)| ours / floor);
        Self {
            responders,
            rate_hz,
            seconds,
            server,
            cpu_vs_echo,
            led_share,
            first_cue_ms,
            reconnect_s,
            memory_mb,
            echo,
            mosquitto,
        }
    }

    fn rows(&self) -> impl Iterator<Item = (&str, &Measured)> {
        [("hoseline", &self.server), ("QUIC echo", &self.echo)]
            .into_iter()
            .chain(self.mosquitto.as_ref().map(|relay| ("mosquitto", relay)))
    }

    fn title(&self) -> String {
        format!("{} simulated responders at {} Hz for {} s", self.responders, self.rate_hz, self.seconds)
    }

    pub fn table(&self) -> String {
        let mut text =
            format!("{}\n\n            p50 ms   p99 ms   max ms   lost  CPU µs/fix  KB each\n", self.title());
        for (name, Measured { p50_ms, p99_ms, max_ms, lost, cpu_us_per_fix, kb_per_responder, .. }) in self.rows() {
            let (cpu, memory) = (shown(*cpu_us_per_fix, 1), shown(*kb_per_responder, 0));
            let _ = writeln!(text, "{name:9} {p50_ms:8.1} {p99_ms:8.1} {max_ms:8.1} {lost:6} {cpu:>11} {memory:>8}");
        }
        let memory: Vec<_> = self.memory_mb.iter().map(|megabytes| format!("{megabytes:.0}")).collect();
        text + &format!(
            "\nCPU against the echo: {}\nFixes at which they were being led: {:.1}%\nOrder to the last first cue: {} ms\n\
             All back after reconnecting: {} s\nServer memory after each evacuation: {} MB",
            shown(self.cpu_vs_echo, 2),
            100.0 * self.led_share,
            shown(self.first_cue_ms, 0),
            shown(self.reconnect_s, 2),
            memory.join(", ")
        )
    }

    /// Latency by percentile, both on logarithmic axes, so that the tail can be read.
    pub fn plot(&self) -> String {
        let (x, y) = (|nines: f64| 70.0 + 135.0 * nines, |ms: f64| 300.0 - 60.0 * (ms.log10() + 1.0).clamp(0.0, 4.0));
        let mut svg = r#"<svg xmlns="http://www.w3.org/2000/svg" width="720" height="350" font-family="sans-serif" font-size="13">"#.to_owned();
        let _ = write!(
            svg,
            r#"<rect width="720" height="350" fill="white"/><text x="70" y="32" font-size="16">Fix to cue: {}</text>"#,
            self.title()
        );
        for (step, (share, ms)) in
            (0..).map(f64::from).zip(["0", "90", "99", "99.9", "99.99"].into_iter().zip([0.1, 1.0, 10.0, 100.0, 1e3]))
        {
            let (x, y) = (x(step), y(ms));
            let _ = write!(
                svg,
                r##"<path d="M{x},60V300M70,{y}H610" stroke="#ddd"/><text x="{x}" y="320" text-anchor="middle">{share}%</text>"##
            );
            let _ = write!(svg, r#"<text x="62" y="{}" text-anchor="end">{ms} ms</text>"#, y + 4.0);
        }
        for (row, ((name, measured), colour)) in (0..).zip(self.rows().zip(["#d55e00", "#0072b2", "#009e73"])) {
            let point = |nines: f64| {
                format!("{:.1},{:.1}", x(nines), y(quantile(&measured.sorted_ms, 1.0 - 0.1_f64.powf(nines)).into()))
            };
            let points: Vec<_> = (0..=80).map(|step| point(f64::from(step) / 20.0)).collect();
            let _ = write!(
                svg,
                r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="2"/>"#,
                points.join(" ")
            );
            let _ = write!(svg, r#"<text x="622" y="{}" fill="{colour}">{name}</text>"#, 74 + 20 * row);
        }
        svg + r#"<text x="340" y="342" text-anchor="middle">Share of fixes answered within that time</text></svg>"#
    }
}
