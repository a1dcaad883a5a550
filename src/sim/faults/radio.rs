//! One way of a device's connection, on virtual time.

use fastrand::Rng;

/// What the air does to packets for a while.
#[derive(Clone, Copy, Default)]
pub struct Weather {
    pub loss: f64,
    pub duplication: f64,
    /// Each packet takes up to this long, which also reorders datagrams.
    pub delay_s: f64,
}

pub struct Channel<T> {
    /// Each with when it arrives.
    flying: Vec<(f64, T)>,
    /// When the last message on the stream does.
    stream_s: f64,
}

impl<T: Clone> Channel<T> {
    pub fn new() -> Self {
        Self { flying: Vec::new(), stream_s: 0.0 }
    }

    /// Nothing gets through before `clear_s`. A datagram may be lost meanwhile, or be held up and come late.
    pub fn send(&mut self, message: T, is_datagram: bool, weather: Weather, [now_s, clear_s]: [f64; 2], rng: &mut Rng) {
        let arrival_s = |rng: &mut Rng| now_s.max(clear_s) + weather.delay_s * rng.f64();
        if !is_datagram {
            let resent_s = if rng.f64() < weather.loss { 2.0 * weather.delay_s } else { 0.0 };
            self.stream_s = self.stream_s.max(arrival_s(rng) + resent_s);
            return self.flying.push((self.stream_s, message));
        }
        for _ in 0..1 + usize::from(rng.f64() < weather.duplication) {
            if rng.f64() >= if now_s < clear_s { 0.7 } else { weather.loss } {
                self.flying.push((arrival_s(rng), message.clone()));
            }
        }
    }

    pub fn arrived(&mut self, now_s: f64) -> Vec<T> {
        self.flying.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.flying.extract_if(.., |(at_s, _)| *at_s <= now_s).map(|(_, message)| message).collect()
    }
}
