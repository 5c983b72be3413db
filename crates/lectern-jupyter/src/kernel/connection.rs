//! The connection file that Jupyter hands to a kernel, and the sockets it names.

use std::path::Path;
use std::time::Duration;

use lectern_host::files;
use serde_json::Value;

use crate::{Error, Result};

/// A peer that sends a larger frame is disconnected before any of it is stored.
const MAX_FRAME_BYTES: i64 = 64 << 20;
/// Messages kept for a client that has stopped reading. Later ones are dropped for that client alone.
const MAX_QUEUED: i32 = 10_000;
/// How long the last replies may take to leave when the kernel stops.
const LINGER_MS: i32 = 1000;

pub struct Connection {
    file: Value,
    context: zmq::Context,
}

impl Connection {
    pub fn read(path: &Path) -> Result<Self> {
        let file: Value = files::read(path)
            .and_then(|bytes| Ok(serde_json::from_slice(&bytes)?))
            .map_err(|error| Error::new(format!("cannot read the connection file {}: {error}", path.display())))?;
        match file["signature_scheme"].as_str().unwrap_or("hmac-sha256") {
            "hmac-sha256" => {}
            scheme => {
                return Err(Error::new(format!("the signature scheme {scheme:?} is not supported"))
                    .hint("use Jupyter's default, hmac-sha256"));
            }
        }
        if !file["key"].is_string() {
            return Err(Error::new(format!("the connection file {} has no \"key\"", path.display())));
        }
        if !file["curve_secretkey"].is_null() {
            return Err(Error::new("encrypted connections are not supported").hint("use the ipc transport instead"));
        }
        Ok(Self { file, context: zmq::Context::new() })
    }

    pub fn key(&self) -> &str {
        self.file["key"].as_str().unwrap_or_default()
    }

    /// Makes every thread let go of its socket, and waits at most `patience` for the queued messages to leave.
    pub fn close(self, patience: Duration) {
        let (done, closed) = std::sync::mpsc::channel();
        // Dropping a destroyed context would destroy it again.
        let mut context = std::mem::ManuallyDrop::new(self.context);
        std::thread::spawn(move || done.send(retry(|| context.destroy())));
        let _ = closed.recv_timeout(patience);
    }

    /// Listens on the port of `channel`, which is `shell`, `control`, `iopub`, `stdin` or `hb`.
    pub fn bind(&self, channel: &str, kind: zmq::SocketType) -> Result<zmq::Socket> {
        let port = self.file[format!("{channel}_port")].as_u64();
        let port = port.ok_or_else(|| Error::new(format!("the connection file has no \"{channel}_port\"")))?;
        let ip = self.file["ip"].as_str().unwrap_or("127.0.0.1");
        let (address, is_ipv6) = match self.file["transport"].as_str().unwrap_or("tcp") {
            "tcp" if ip == "localhost" => (format!("tcp://127.0.0.1:{port}"), false),
            "tcp" => (format!("tcp://{ip}:{port}"), ip.contains(':')),
            "ipc" => (format!("ipc://{ip}-{port}"), false),
            other => return Err(Error::new(format!("the transport {other:?} is not supported")).hint("use tcp or ipc")),
        };
        let open = || {
            let socket = self.context.socket(kind)?;
            socket.set_maxmsgsize(MAX_FRAME_BYTES)?;
            socket.set_sndhwm(MAX_QUEUED)?;
            socket.set_linger(LINGER_MS)?;
            socket.set_ipv6(is_ipv6)?;
            if kind == zmq::ROUTER {
                // A browser tab that reconnects keeps its identity.
                socket.set_router_handover(true)?;
            }
            socket.bind(if address.contains('\0') { "" } else { &address })?;
            zmq::Result::Ok(socket)
        };
        open().map_err(|error| Error::new(format!("cannot listen on {address}: {error}")))
    }
}

/// Repeats a socket call that a signal cut short.
pub fn retry<T>(mut call: impl FnMut() -> zmq::Result<T>) -> zmq::Result<T> {
    loop {
        match call() {
            Err(zmq::Error::EINTR) => {}
            outcome => return outcome,
        }
    }
}

pub fn receive(socket: &zmq::Socket) -> zmq::Result<Vec<Vec<u8>>> {
    let mut frames = vec![retry(|| socket.recv_bytes(0))?];
    while retry(|| socket.get_rcvmore())? {
        frames.push(retry(|| socket.recv_bytes(0))?);
    }
    Ok(frames)
}

/// Queues a message. Our sockets never block: they drop what has nobody to go to.
pub fn send(socket: &zmq::Socket, frames: &[&[u8]]) {
    for (index, &frame) in frames.iter().enumerate() {
        let more = if index + 1 < frames.len() { zmq::SNDMORE } else { 0 };
        if retry(|| socket.send(frame, more)).is_err() {
            return;
        }
    }
}
