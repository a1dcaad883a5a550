//! RCON as Minecraft speaks it: one connection, one write for each request, and never two requests at once.

use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::bridge::{connect, in_time};

const RUN: i32 = 2;
const LOG_IN: i32 = 3;
const MOST_REQUEST_BYTES: usize = 1_446;
/// A reply is split after this many characters, of up to four bytes each.
const PIECE: usize = 4_096;
/// Nothing marks a reply's end, so after a full piece another is awaited this long.
const NEXT_PIECE: Duration = Duration::from_millis(150);
/// Thousands of players' positions.
const MOST_REPLY_BYTES: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
#[error("the Minecraft server refused the RCON password; it is rcon.password in server.properties")]
pub struct WrongPassword;

pub struct Rcon {
    stream: BufReader<TcpStream>,
    id: i32,
}

impl Rcon {
    pub async fn log_in(address: &str, password: &str) -> Result<Self> {
        let mut rcon = Self { stream: BufReader::new(connect(address).await?), id: 0 };
        rcon.exchange(LOG_IN, password).await?;
        Ok(rcon)
    }

    pub async fn run(&mut self, command: &str) -> Result<String> {
        self.exchange(RUN, command).await
    }

    async fn exchange(&mut self, kind: i32, text: &str) -> Result<String> {
        ensure!(text.len() <= MOST_REQUEST_BYTES, "a request is over RCON's limit of {MOST_REQUEST_BYTES} bytes");
        self.id = self.id % 1_000_000_000 + 1;
        let head = [text.len() as i32 + 10, self.id, kind].map(i32::to_le_bytes).concat();
        in_time(async {
            self.stream.write_all(&[&head, text.as_bytes(), &[0, 0]].concat()).await?;
            let mut reply = Vec::new();
            loop {
                let (id, piece) = self.packet().await?;
                ensure!(id != -1, WrongPassword);
                // The late end of an earlier reply.
                if id != self.id {
                    continue;
                }
                reply.extend(&piece);
                ensure!(reply.len() <= MOST_REPLY_BYTES, "a reply is over {MOST_REPLY_BYTES} bytes");
                if piece.len() < PIECE || tokio::time::timeout(NEXT_PIECE, self.stream.fill_buf()).await.is_err() {
                    return Ok(String::from_utf8_lossy(&reply).into_owned());
                }
            }
        })
        .await
    }

    async fn packet(&mut self) -> Result<(i32, Vec<u8>)> {
        let length = self.stream.read_i32_le().await? as usize;
        ensure!((10..=10 + 4 * PIECE).contains(&length), "it does not speak RCON; check the port");
        let (id, _kind) = (self.stream.read_i32_le().await?, self.stream.read_i32_le().await?);
        let mut payload = vec![0; length - 8];
        self.stream.read_exact(&mut payload).await?;
        payload.truncate(length - 10);
        Ok((id, payload))
    }
}
