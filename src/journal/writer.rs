//! Writes on a thread of its own, so that a slow or full disk never holds up a cue.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use parking_lot::{Condvar, Mutex};
use rusqlite::Connection;
use tokio::sync::{oneshot, watch};

use super::{Cover, Entry, tables};

/// The most that the record is behind, but for the write itself.
const FLUSH: Duration = Duration::from_millis(250);
/// How often a disk that has failed is tried again.
const RETRY: Duration = Duration::from_secs(2);
/// A disk that takes longer than this over a write is treated as having failed, so that orders are still answered.
const PATIENCE: Duration = Duration::from_secs(2);
/// About 20 MB. Past it only events are kept, since they are few and the incident cannot be resumed without them.
const MOST_WAITING: usize = 200_000;

#[derive(Default)]
struct Queue {
    entries: Vec<(f64, Entry)>,
    /// How many more the writer holds, which it has yet to get onto the disk.
    in_hand: usize,
    waiters: Vec<oneshot::Sender<()>>,
    /// Why the last write failed, if it did.
    failure: Option<String>,
    dropped: u64,
    is_ending: bool,
}

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    hurry: Condvar,
}

pub struct Journal {
    shared: Arc<Shared>,
    /// Its sender is dropped when the writer has ended.
    writer: watch::Receiver<()>,
}

impl Journal {
    /// Appends to the file, which is made if need be. Failing to open it is no different from failing to write.
    pub fn start(path: PathBuf, cover: Cover) -> Self {
        let (shared, (alive, writer)) = (Arc::<Shared>::default(), watch::channel(()));
        let theirs = shared.clone();
        let thread = std::thread::Builder::new().name("journal".to_owned()).spawn(move || {
            crate::system::yield_to_cues();
            keep_writing(&theirs, &path, &cover);
            drop(alive);
        });
        shared.queue.lock().failure = thread.err().map(|error| error.to_string());
        Self { shared, writer }
    }

    pub fn record(&self, at_s: f64, entry: Entry) {
        let mut queue = self.shared.queue.lock();
        let is_vital = matches!(entry, Entry::Event(_) | Entry::Fix { boot: Some(_), .. } | Entry::Closed);
        match is_vital || queue.entries.len() + queue.in_hand < MOST_WAITING {
            true if !queue.is_ending => queue.entries.push((at_s, entry)),
            true => {}
            false => queue.dropped += 1,
        }
    }

    /// Waits until everything recorded so far is on the disk. False if it could not be put there.
    pub async fn sync(&self) -> bool {
        let (tell, told) = oneshot::channel();
        match &mut *self.shared.queue.lock() {
            Queue { failure: None, is_ending: false, waiters, .. } => waiters.push(tell),
            _ => return false,
        }
        self.shared.hurry.notify_one();
        matches!(tokio::time::timeout(PATIENCE, told).await, Ok(Ok(())))
    }

    pub fn is_recording(&self) -> bool {
        self.shared.queue.lock().failure.is_none()
    }

    /// What the commander must be told of the record.
    pub fn trouble(&self) -> Option<String> {
        let Queue { failure, dropped, .. } = &*self.shared.queue.lock();
        match (failure, dropped) {
            (Some(cause), _) => {
                Some(format!("NOT RECORDING: {cause}. Guidance goes on, but a restart would lose orders."))
            }
            (None, 1..) => Some(format!("The record lacks {dropped} positions and cues that the disk could not take.")),
            (None, 0) => None,
        }
    }

    /// Writes what is left, and closes the file.
    pub async fn end(&self) {
        self.stop();
        let _ = tokio::time::timeout(5 * PATIENCE, self.writer.clone().changed()).await;
    }

    fn stop(&self) {
        self.shared.queue.lock().is_ending = true;
        self.shared.hurry.notify_one();
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.stop();
    }
}

fn keep_writing(shared: &Shared, path: &Path, cover: &Cover) {
    let (mut db, mut entries, mut pause) = (None, Vec::new(), Duration::ZERO);
    loop {
        let is_calm = |queue: &mut Queue| queue.waiters.is_empty() && !queue.is_ending;
        let mut queue = shared.queue.lock();
        shared.hurry.wait_while_for(&mut queue, is_calm, pause);
        entries.append(&mut queue.entries);
        queue.in_hand = entries.len();
        let (waiters, is_ending) = (std::mem::take(&mut queue.waiters), queue.is_ending);
        drop(queue);

        let failure = write(&mut db, path, cover, &entries).err().map(|error| format!("{error}"));
        pause = if failure.is_some() { RETRY } else { FLUSH };
        if failure.is_none() {
            entries.clear();
            waiters.into_iter().for_each(|waiter| _ = waiter.send(()));
        }
        let mut queue = shared.queue.lock();
        if let (None, Some(cause)) = (&queue.failure, &failure) {
            tracing::error!(file = %path.display(), cause, "the incident is not being recorded");
        }
        (queue.failure, queue.in_hand) = (failure, entries.len());
        drop(queue);
        if is_ending {
            // Without a log beside it, the one file is the whole incident and can be read from a read-only disk.
            return db.into_iter().for_each(|db| _ = db.pragma_update(None, "journal_mode", "DELETE"));
        }
    }
}

fn write(db: &mut Option<Connection>, path: &Path, cover: &Cover, entries: &[(f64, Entry)]) -> Result<()> {
    let db = match db {
        Some(db) => db,
        None => db.insert(open(path, cover)?),
    };
    let change = db.transaction()?;
    tables::insert(&change, entries)?;
    Ok(change.commit()?)
}

fn open(path: &Path, cover: &Cover) -> Result<Connection> {
    path.parent().map(std::fs::create_dir_all).transpose()?;
    crate::store::create_private(path)?;
    let mut db = Connection::open(path)?;
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")?;
    let change = db.transaction()?;
    if change.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0))? == 0 {
        tables::create(&change, cover)?;
    }
    change.commit()?;
    Ok(db)
}
