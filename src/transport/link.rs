//! Sending without ever waiting, and reading one message at a time.

use quinn::{Connection, ConnectionError, ReadError, ReadExactError, RecvStream, SendStream};
use serde::Serialize;
use tokio::sync::mpsc;

use crate::wire::{Closing, WireError, encode, frame};

/// Reliable messages waiting for the stream. A device's whole backlog fits; a peer that lets it fill is not
/// reading, and is better off reconnecting.
const MOST_QUEUED: usize = 1_024;

/// The sending side of a connection.
#[derive(Clone, Debug)]
pub struct Link {
    connection: Connection,
    queue: mpsc::Sender<Vec<u8>>,
}

impl Link {
    pub fn new(connection: Connection, mut stream: SendStream) -> Self {
        let (queue, mut queued) = mpsc::channel::<Vec<u8>>(MOST_QUEUED);
        tokio::spawn(async move {
            while let Some(bytes) = queued.recv().await
                && stream.write_all(&bytes).await.is_ok()
            {}
        });
        Self { connection, queue }
    }

    /// Sends something perishable. If it is lost, the next one replaces it.
    pub fn send_datagram(&self, message: &impl Serialize) {
        let _ = self.connection.send_datagram(encode(message).into());
    }

    pub fn send_reliably(&self, message: &impl Serialize) {
        if let Err(mpsc::error::TrySendError::Full(_)) = self.queue.try_send(frame(message)) {
            self.close(&WireError::new(Closing::Unavailable, "the stream is not being read"));
        }
    }

    pub fn close(&self, error: &WireError) {
        error.close(&self.connection);
    }
}

impl WireError {
    pub fn close(&self, connection: &Connection) {
        connection.close((self.closing as u32).into(), self.reason.as_bytes());
    }
}

impl From<ConnectionError> for WireError {
    fn from(error: ConnectionError) -> Self {
        use Closing::*;
        let ConnectionError::ApplicationClosed(close) = &error else {
            return Self::new(Unavailable, error.to_string());
        };
        let known = [Done, Unauthorized, Version, Malformed, TooLarge, Replaced];
        let closing = known.into_iter().find(|&closing| closing as u64 == close.error_code.into_inner());
        Self::new(closing.unwrap_or(Unavailable), String::from_utf8_lossy(&close.reason))
    }
}

/// The next message's bytes. One that claims more than `most_bytes` is refused before any of it is read.
pub async fn read_frame(stream: &mut RecvStream, most_bytes: usize) -> Result<Vec<u8>, WireError> {
    let explain = |error| match error {
        ReadExactError::ReadError(ReadError::ConnectionLost(lost)) => WireError::from(lost),
        ended => WireError::new(Closing::Unavailable, ended.to_string()),
    };
    let mut length = [0; 4];
    stream.read_exact(&mut length).await.map_err(explain)?;
    let length = u32::from_be_bytes(length) as usize;
    if length > most_bytes {
        return Err(WireError::new(
            Closing::TooLarge,
            format!("a message of {length} bytes is over the limit of {most_bytes}"),
        ));
    }
    let mut bytes = vec![0; length];
    stream.read_exact(&mut bytes).await.map_err(explain)?;
    Ok(bytes)
}
