//! What the server is compared with: programs that only send each fix back.

use std::cell::RefCell;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use futures_util::future::try_join_all;
use hoseline::internals::{Identity, Pin, dial, listen, provider};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_rustls::{TlsConnector, rustls};

use crate::Load;
use crate::latency::{Ledger, first_due};
use crate::machine::{Process, sockets};
use crate::measured::Measured;

/// As long as a fix with a heading and an accuracy. Its first eight bytes are its number.
const FIX_BYTES: usize = 96;
const WARM_UP: Duration = Duration::from_secs(2);
const GRACE: Duration = Duration::from_secs(1);

type Fix = [u8; FIX_BYTES];

/// With the server's own QUIC settings. Prints its address and its certificate.
pub async fn serve_echo() -> Result<()> {
    let identity = Identity::generate()?;
    let certificate = identity.certificate.clone();
    let (endpoint, _) = listen("127.0.0.1:0".parse()?, identity)?;
    println!("{}", serde_json::json!([endpoint.local_addr()?, certificate]));
    while let Some(incoming) = endpoint.accept().await {
        actix::spawn(async move {
            let connection = incoming.await.ok()?;
            while connection.send_datagram(connection.read_datagram().await.ok()?).is_ok() {}
            Some(())
        });
    }
    Ok(())
}

/// Sends one responder's fixes on time, and notes what comes back.
async fn exchange(
    (start, index, load): (Instant, usize, Load),
    mut send: impl AsyncFnMut(Fix) -> Result<()>,
    mut receive: impl AsyncFnMut() -> Result<u64>,
) -> Result<Ledger> {
    let (ledger, end) = (RefCell::new(Ledger::default()), start + WARM_UP + Duration::from_secs_f64(load.seconds));
    let sending = async {
        let times = (0_u64..).map(|number| {
            (number, first_due(start, index, load) + Duration::from_secs_f64(number as f64 / load.rate_hz))
        });
        for (number, due) in times.take_while(|&(_, due)| due < end + GRACE) {
            sleep_until(due).await;
            if (start + WARM_UP..end).contains(&due) {
                ledger.borrow_mut().expect(number, due);
            }
            send(std::array::from_fn(|byte| number.to_le_bytes()[byte % 8])).await?;
        }
        Ok(())
    };
    let receiving = async {
        loop {
            let number = receive().await?;
            ledger.borrow_mut().hear(number, Instant::now());
        }
    };
    let ended: Result<()> = tokio::select! { ended = sending => ended, ended = receiving => ended };
    ledger.borrow_mut().close(Instant::now());
    ended.map(|()| ledger.take())
}

async fn measure<C: 'static, F: Future<Output = Result<Ledger>> + 'static>(
    relay: &Process,
    load: Load,
    connect: impl AsyncFn(usize) -> Result<C>,
    run: impl Fn(C, (Instant, usize, Load)) -> F,
) -> Result<Measured> {
    let (idle, mut connections) = (relay.usage(), Vec::new());
    for first in (0..load.responders).step_by(100) {
        connections.extend(
            try_join_all((first..load.responders.min(first + 100)).map(async |index| connect(index).await)).await?,
        );
    }
    let start = Instant::now();
    let tasks: Vec<_> = connections
        .into_iter()
        .enumerate()
        .map(|(index, connection)| actix::spawn(run(connection, (start, index, load))))
        .collect();
    sleep_until(start + WARM_UP).await;
    let before = relay.usage();
    sleep(Duration::from_secs_f64(load.seconds)).await;
    let after = relay.usage();
    let ledgers = try_join_all(tasks).await?.into_iter().collect::<Result<_>>()?;
    let grown_bytes = idle.zip(after).map(|(idle, after)| after.1.saturating_sub(idle.1));
    Ok(Measured::of(ledgers, before.zip(after).map(|(before, after)| after.0 - before.0), grown_bytes))
}

fn number_in(fix: &[u8]) -> Result<u64> {
    Ok(u64::from_le_bytes(*fix.first_chunk().context("an echo was cut short")?))
}

pub async fn measure_echo(load: Load) -> Result<Measured> {
    eprintln!("Measuring a bare QUIC echo");
    let mut echo = Process::start(Command::new(std::env::current_exe()?).arg("echo").stdout(Stdio::piped()))?;
    let (address, certificate): (String, Vec<u8>) = serde_json::from_str(&echo.first_line()?)?;
    let sockets: Vec<_> = sockets().take(load.responders).collect();
    let connect = async |index: usize| {
        dial(&address, Pin::of(&certificate), sockets[index].clone()).await.map_err(|error| anyhow!(error.reason))
    };
    measure(&echo, load, connect, async |(_endpoint, connection), schedule| {
        let send = async |fix: Fix| Ok(connection.send_datagram(fix.to_vec().into())?);
        exchange(schedule, send, async || number_in(&connection.read_datagram().await?)).await
    })
    .await
}

/// An MQTT packet of under 128 bytes.
fn packet(kind: u8, parts: &[&[u8]]) -> Vec<u8> {
    [&[kind, parts.concat().len() as u8][..], &parts.concat()].concat()
}

/// Each responder publishes at QoS 0 to a topic that only they subscribe to.
pub async fn measure_mosquitto(load: Load) -> Result<Measured> {
    eprintln!("Measuring mosquitto over TLS");
    let (dir, made) = (tempfile::tempdir()?, rcgen::generate_simple_self_signed(["localhost".to_owned()])?);
    let port = std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
    // `user root` keeps it from giving up the right to read these files if it is root, and otherwise does nothing.
    let settings = format!(
        "user root\nlog_dest none\nset_tcp_nodelay true\nlistener {port} 127.0.0.1\nallow_anonymous true\ncertfile cert\nkeyfile key\n"
    );
    for (name, text) in [("cert", made.cert.pem()), ("key", made.signing_key.serialize_pem()), ("conf", settings)] {
        std::fs::write(dir.path().join(name), text)?;
    }
    let broker = Process::start(Command::new("mosquitto").args(["-c", "conf"]).current_dir(dir.path()))?;
    sleep(Duration::from_secs(1)).await;
    let mut roots = rustls::RootCertStore::empty();
    roots.add(made.cert.der().clone())?;
    let tls = rustls::ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
    let tls = TlsConnector::from(Arc::new(tls.with_root_certificates(roots).with_no_client_auth()));
    let connect = async |index: usize| {
        let (socket, name) =
            (TcpStream::connect(("127.0.0.1", port)).await?, [b"\0\x06", format!("{index:06}").as_bytes()].concat());
        socket.set_nodelay(true)?;
        let (mut stream, mut answers) = (tls.connect("localhost".try_into()?, socket).await?, [0; 9]);
        stream
            .write_all(
                &[packet(0x10, &[b"\0\x04MQTT\x04\x02\0\0", &name]), packet(0x82, &[b"\0\x01", &name, b"\0"])].concat(),
            )
            .await?;
        stream.read_exact(&mut answers).await?;
        ensure!(answers == *b"\x20\x02\0\0\x90\x03\0\x01\0", "mosquitto refused a client: {answers:?}");
        anyhow::Ok((stream, name))
    };
    // Version 2.0.11 now and then times out a client that has only just arrived.
    let connect = async |index| match connect(index).await {
        Err(_) => connect(index).await,
        connected => connected,
    };
    measure(&broker, load, connect, async |(stream, topic), schedule| {
        let ((mut reader, mut writer), mut message) = (tokio::io::split(stream), [0; 10 + FIX_BYTES]);
        let send = async |fix: Fix| Ok(writer.write_all(&packet(0x30, &[&topic, &fix])).await?);
        let receive = async || {
            reader.read_exact(&mut message).await?;
            number_in(&message[10..])
        };
        exchange(schedule, send, receive).await
    })
    .await
}
