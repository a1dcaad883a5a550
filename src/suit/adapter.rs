//! Hands frames to another program, as `proto/araig/README.md` specifies. Each waits for the answer to the last, so
//! none can pile up in the pipe and play late.

use std::ffi::{OsStr, OsString};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use super::{Frame, Vest};

/// How long the adapter has to answer its first frame, which includes starting up.
const STARTUP_TIMEOUT: Duration = Duration::from_secs(5);
/// How long it has to answer each later frame.
const ANSWER_TIMEOUT: Duration = Duration::from_millis(500);
const MOST_ANSWER_BYTES: u64 = 1_000;

pub struct Adapter {
    frames: ChildStdin,
    answers: BufReader<ChildStdout>,
    patience: Duration,
    _process: Child,
}

impl Adapter {
    pub fn start(program: &OsStr, arguments: &[OsString]) -> Result<Self> {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .env_remove("HOSELINE_JOIN")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .kill_on_drop(true);
        let mut process = command.spawn().with_context(|| format!("cannot start the adapter {}", program.display()))?;
        let (frames, answers) = process.stdin.take().zip(process.stdout.take()).context("the adapter has no pipes")?;
        Ok(Self { frames, answers: BufReader::new(answers), patience: STARTUP_TIMEOUT, _process: process })
    }
}

impl Vest for Adapter {
    async fn play(&mut self, frame: &Frame) -> Result<Option<String>> {
        let (mut answer, patience) = (String::new(), std::mem::replace(&mut self.patience, ANSWER_TIMEOUT));
        let exchange = async {
            self.frames.write_all(format!("{}\n", serde_json::to_string(frame)?).as_bytes()).await?;
            (&mut self.answers).take(MOST_ANSWER_BYTES).read_line(&mut answer).await
        };
        let read = tokio::time::timeout(patience, exchange).await.ok().context("the adapter does not answer")?;
        ensure!(read.is_ok_and(|bytes| bytes > 0), "the adapter has stopped");
        let answer = answer.trim();
        ensure!(answer == "ok" || answer.starts_with("error"), "the adapter answered {answer:?}, and not ok or error");
        Ok((answer != "ok").then(|| format!("the adapter says {answer:?}")))
    }
}
