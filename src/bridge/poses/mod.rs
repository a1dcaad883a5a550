//! Passes on the poses that any tracker or SLAM process prints.

mod placement;

use std::io::{BufRead, BufReader, Read};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
pub use placement::{Anchor, Directions, Placement, body_axis};
use tokio::sync::mpsc;

use super::Notices;
use crate::client::Client;
use crate::clock::Clock;
use crate::formats::walk::stream::{Line, Stream};
use crate::log;
use crate::wire::MOST_TRAIL_FIXES;

const MOST_LINE_BYTES: u64 = 64 * 1024;
/// Bad lines are reported this many times, and then only at each tenfold count.
const MOST_WARNINGS: u64 = 10;
/// How long the server gets to acknowledge a burst of poses.
const PATIENCE: Duration = Duration::from_secs(10);

/// Returns when the input has ended and the server has all of it.
pub async fn run(input: impl Read + Send + 'static, mut placement: Placement, client: &Client) -> Result<()> {
    let (mut lines, mut batch, clock) = (read_lines(input), Vec::new(), Clock::start(1.0));
    let (mut stream, mut notices, mut last) = (Stream::default(), Notices::default(), None);
    let (mut count, mut bad) = (0_u64, 0_u64);
    while lines.recv_many(&mut batch, MOST_TRAIL_FIXES).await > 0 {
        let mut readings = Vec::new();
        for line in batch.drain(..) {
            count += 1;
            let Line { pose, request, air_l } = stream.read(&line).unwrap_or_else(|fault| {
                bad += 1;
                if bad <= MOST_WARNINGS || 10_u64.pow(bad.ilog10()) == bad {
                    log::say(format_args!("warning: line {count} is skipped ({bad} so far): {fault}"));
                }
                Line::default()
            });
            request.into_iter().for_each(|request| client.request(request));
            air_l.into_iter().for_each(|litres| client.report_air(litres));
            readings.extend(pose.into_iter().flat_map(|mut pose| {
                pose.t_s.get_or_insert(clock.now_s());
                placement.place(pose)
            }));
        }
        last = readings.last().copied().or(last);
        client.failure().map_or(Ok(()), Err)?;
        match (&readings[..], client.trouble()) {
            (_, Some(trouble)) => {
                notices.say(format!("{trouble}; keeping the trail, and still trying"));
                readings.into_iter().for_each(|reading| _ = client.report(reading));
            }
            ([reading], None) => drop(client.report(*reading)),
            // A file comes faster than datagrams could go.
            (_, None) => {
                client.upload(&readings);
                let _ = tokio::time::timeout(PATIENCE, client.settled()).await;
            }
        }
    }
    ensure!(placement.held.is_empty(), "the input ended before the wearer had gone far enough to show their heading");
    // Once more, on the stream: if a datagram was lost, this is what shows the server the hole.
    client.upload(&[last.with_context(|| format!("none of the {count} lines held a pose"))?]);
    let settled = tokio::time::timeout(PATIENCE, client.settled()).await;
    Ok(settled
        .ok()
        .with_context(|| format!("the trail was not delivered: {}", client.trouble().unwrap_or_default()))??)
}

/// On a thread of its own, since a read of standard input cannot be cancelled.
fn read_lines(input: impl Read + Send + 'static) -> mpsc::Receiver<String> {
    let (send, lines) = mpsc::channel(MOST_TRAIL_FIXES);
    std::thread::spawn(move || {
        let (mut input, mut line) = (BufReader::new(encoding_rs_io::DecodeReaderBytes::new(input)), Vec::new());
        while (&mut input).take(MOST_LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|bytes| bytes > 0) {
            let text = String::from_utf8_lossy(&line);
            if text.trim_end_matches(['\r', '\n']).split('\r').any(|line| send.blocking_send(line.to_owned()).is_err())
            {
                break;
            }
            line.clear();
        }
    });
    lines
}
