//! The channel that every client listens to. Printed text is gathered, so that a loop does not send a message a line.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};

use super::message::Session;

const GATHER: Duration = Duration::from_millis(50);

struct Held {
    parent: Value,
    stream: &'static str,
    text: String,
}

struct Channel {
    session: Session,
    socket: Option<zmq::Socket>,
    held: Option<Held>,
}

impl Channel {
    fn send(&self, kind: &str, parent: &Value, content: &Value) {
        self.socket.iter().for_each(|socket| self.session.publish(socket, kind, parent, content));
    }

    fn flush(&mut self) {
        if let Some(Held { parent, stream, text }) = self.held.take() {
            self.send("stream", &parent, &json!({"name": stream, "text": text}));
        }
    }
}

#[derive(Clone)]
pub struct Publisher(Arc<(Mutex<Channel>, Condvar)>);

impl Publisher {
    pub fn new(session: Session, socket: zmq::Socket) -> Self {
        Self(Arc::new((Mutex::new(Channel { session, socket: Some(socket), held: None }), Condvar::new())))
    }

    fn lock(&self) -> MutexGuard<'_, Channel> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sends held text a moment after it was printed. Sleeps while there is none, and never returns.
    pub fn flush_forever(&self) {
        loop {
            drop(self.0.1.wait_while(self.lock(), |channel| channel.held.is_none()));
            std::thread::sleep(GATHER);
            self.lock().flush();
        }
    }

    pub fn print(&self, parent: &Value, stream: &'static str, text: &str) {
        let mut channel = self.lock();
        match &mut channel.held {
            Some(held) if held.stream == stream => held.text += text,
            _ => {
                channel.flush();
                channel.held = Some(Held { parent: parent.clone(), stream, text: text.into() });
                self.0.1.notify_one();
            }
        }
    }

    /// Sends a message, after any text printed before it.
    pub fn send(&self, kind: &str, parent: &Value, content: &Value) {
        let mut channel = self.lock();
        channel.flush();
        channel.send(kind, parent, content);
    }

    /// Tells clients that the kernel is busy with a request for as long as `work` takes.
    pub fn busy<T>(&self, parent: &Value, work: impl FnOnce() -> T) -> T {
        self.send("status", parent, &json!({"execution_state": "busy"}));
        let outcome = work();
        self.send("status", parent, &json!({"execution_state": "idle"}));
        outcome
    }

    pub fn close(&self) {
        let mut channel = self.lock();
        channel.flush();
        channel.socket = None;
    }
}
