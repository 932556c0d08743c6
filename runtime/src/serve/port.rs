//! Closes a port without losing a request.
//!
//! Closing resets every connection that the kernel has accepted and the server has not. Its client
//! may have sent a POST by then, which a proxy will not repeat on another replica.

use std::io;

use tokio::net::{TcpListener, TcpStream};

/// No kernel queues more connections by default.
const MAX_QUEUED_CONNECTIONS: usize = 4096;

/// Returns the connections that the kernel had already accepted.
pub(super) async fn close(listener: TcpListener) -> io::Result<Vec<TcpStream>> {
    #[cfg(target_os = "linux")]
    end_handshakes(&listener).await;
    let listener = listener.into_std()?;
    let mut queued = Vec::new();
    for stream in listener.incoming().take(MAX_QUEUED_CONNECTIONS) {
        let Ok(stream) = stream else { break };
        stream.set_nonblocking(true)?;
        queued.push(TcpStream::from_std(stream)?);
    }
    Ok(queued)
}

/// Keeps a connection from arriving between the last `accept` and the close: the kernel ignores
/// new handshakes, and those under way get time to finish. An ignored client tries again a second
/// later and is refused, having sent nothing.
#[cfg(target_os = "linux")]
async fn end_handshakes(listener: &TcpListener) {
    use libc::{BPF_ABS, BPF_B, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET};
    use socket2::{SockFilter, SockRef};

    const HANDSHAKE_TIME: std::time::Duration = std::time::Duration::from_millis(20);
    const TCP_FLAGS_OFFSET: u32 = 13;
    const SYN: u32 = 2;

    let load_flags = SockFilter::new((BPF_LD | BPF_B | BPF_ABS) as u16, 0, 0, TCP_FLAGS_OFFSET);
    let skip_one_unless_syn = SockFilter::new((BPF_JMP | BPF_JSET) as u16, 0, 1, SYN);
    let ignore = SockFilter::new(BPF_RET as u16, 0, 0, 0);
    let keep = SockFilter::new(BPF_RET as u16, 0, 0, u32::MAX);
    let filter = [load_flags, skip_one_unless_syn, ignore, keep];
    // A sandbox may forbid filters. The port is then closed all the same.
    if SockRef::from(listener).attach_filter(&filter).is_ok() {
        tokio::time::sleep(HANDSHAKE_TIME).await;
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_client_is_either_served_or_refused_before_it_sends() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let early = TcpStream::connect(address).await.unwrap();
        let closing = close(listener);
        let (queued, late) = tokio::join!(closing, TcpStream::connect(address));

        let queued = queued.unwrap();
        let peers: Vec<_> = queued.iter().flat_map(TcpStream::peer_addr).collect();
        assert_eq!(peers, [early.local_addr().unwrap()]);
        assert_eq!(late.unwrap_err().kind(), io::ErrorKind::ConnectionRefused);
    }
}
