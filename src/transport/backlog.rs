//! Notices when packets come faster than they are read. They then wait in the kernel, and no timer runs late.

use std::io::{IoSliceMut, Result};
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use quinn::udp::{RecvMeta, Transmit};
use quinn::{AsyncUdpSocket, UdpPoller};

/// A socket, and since when it has never been found empty.
#[derive(Debug)]
pub struct Backlog {
    socket: Arc<dyn AsyncUdpSocket>,
    since: Mutex<Option<Instant>>,
}

impl Backlog {
    pub fn of(socket: Arc<dyn AsyncUdpSocket>) -> Arc<Self> {
        Arc::new(Self { socket, since: Mutex::default() })
    }

    pub fn age(&self) -> Duration {
        self.since.lock().map_or(Duration::ZERO, |since| since.elapsed())
    }
}

impl AsyncUdpSocket for Backlog {
    fn poll_recv(
        &self,
        context: &mut Context,
        buffers: &mut [IoSliceMut],
        meta: &mut [RecvMeta],
    ) -> Poll<Result<usize>> {
        let read = self.socket.poll_recv(context, buffers, meta);
        let mut since = self.since.lock();
        *since = matches!(read, Poll::Ready(Ok(count)) if count == buffers.len())
            .then(|| since.unwrap_or_else(Instant::now));
        read
    }

    fn create_io_poller(self: Arc<Self>) -> Pin<Box<dyn UdpPoller>> {
        self.socket.clone().create_io_poller()
    }

    fn try_send(&self, transmit: &Transmit) -> Result<()> {
        self.socket.try_send(transmit)
    }

    fn local_addr(&self) -> Result<SocketAddr> {
        self.socket.local_addr()
    }

    fn max_transmit_segments(&self) -> usize {
        self.socket.max_transmit_segments()
    }

    fn max_receive_segments(&self) -> usize {
        self.socket.max_receive_segments()
    }

    fn may_fragment(&self) -> bool {
        self.socket.may_fragment()
    }
}

#[cfg(test)]
mod tests {
    use quinn::Runtime;

    use super::*;

    #[tokio::test]
    async fn it_has_an_age_only_until_the_socket_is_found_empty() {
        let [ours, theirs] = [(); 2].map(|()| std::net::UdpSocket::bind("127.0.0.1:0").unwrap());
        theirs.send_to(b"one", ours.local_addr().unwrap()).unwrap();
        let (backlog, mut bytes) = (Backlog::of(quinn::TokioRuntime.wrap_udp_socket(ours).unwrap()), [0; 64]);
        let mut read = |context: &mut Context| {
            backlog.poll_recv(context, &mut [IoSliceMut::new(&mut bytes)], &mut [RecvMeta::default()])
        };
        std::future::poll_fn(&mut read).await.unwrap();
        tokio::time::sleep(Duration::from_millis(5)).await;
        assert!(backlog.age() >= Duration::from_millis(5));
        assert!(read(&mut Context::from_waker(std::task::Waker::noop())).is_pending());
        assert_eq!(backlog.age(), Duration::ZERO);
    }
}
