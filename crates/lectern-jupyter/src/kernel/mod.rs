//! The kernel: a thread for each channel, so that heartbeat and control answer while a cell runs.

mod connection;
mod history;
mod message;
mod publisher;
mod shell;

use std::io::Write;
use std::os::unix::process::parent_id;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use lectern_host::monitor::Interrupt;
use lectern_notebook::identity;
use serde_json::{Value, json};

use crate::kernelspec::PROTOCOL_VERSION;
use crate::{Error, Result};
use connection::Connection;
use message::{Request, Session};
use publisher::Publisher;

const PARENT_CHECK: Duration = Duration::from_secs(1);
/// How long a cell that cannot be interrupted may hold up the exit.
const LAST_WAIT: Duration = Duration::from_secs(1);

/// Writes to the server's log, which may have been closed.
fn log(message: &str) {
    let _ = writeln!(std::io::stderr(), "lectern kernel: {message}");
}

fn refusal(reason: &str) -> Value {
    json!({"status": "error", "ename": "Error", "evalue": reason, "traceback": [reason]})
}

/// What the shell and control channels have in common.
#[derive(Clone)]
struct Kernel {
    session: Session,
    publisher: Publisher,
    interrupt: Interrupt,
    stop: mpsc::Sender<()>,
}

impl Kernel {
    /// Gives `request` its reply between a busy and an idle status, even if `answer` panics.
    fn handle(&self, socket: &zmq::Socket, request: &Request, answer: impl FnOnce() -> Value) {
        self.publisher.busy(&request.header, || {
            let reply = panic::catch_unwind(AssertUnwindSafe(answer)).unwrap_or_else(|_| {
                let reason = "internal error: this is a fault in Lectern, not in the script; the variables are kept";
                self.publisher.send(
                    "error",
                    &request.header,
                    &json!({"ename": "Error", "evalue": reason, "traceback": [reason]}),
                );
                refusal(reason)
            });
            self.session.reply(socket, request, &reply);
        });
        if request.kind() == "shutdown_request" {
            let _ = self.stop.send(());
        }
    }

    /// Answers the requests that need no interpreter.
    fn answer(&self, request: &Request) -> Value {
        let version = env!("CARGO_PKG_VERSION");
        match request.kind() {
            "kernel_info_request" => json!({
                "status": "ok", "protocol_version": PROTOCOL_VERSION,
                "implementation": identity::NAME, "implementation_version": version,
                "language_info": identity::language_info(),
                "banner": format!("Lectern {version}: Rhai with matrices, regression and charts. Try help()."),
                "help_links": [], "debugger": false,
            }),
            "comm_info_request" => json!({"status": "ok", "comms": {}}),
            "interrupt_request" => {
                self.interrupt.raise();
                json!({"status": "ok"})
            }
            "shutdown_request" => json!({"status": "ok", "restart": request.flag("restart", false)}),
            "comm_open" => {
                // The protocol's way of saying that nothing here listens.
                let closing = json!({"comm_id": request.content["comm_id"], "data": {}});
                self.publisher.send("comm_close", &request.header, &closing);
                Value::Null
            }
            other => refusal(&format!("this channel does not answer {other}")),
        }
    }

    fn serve_control(&self, socket: &zmq::Socket) {
        while let Ok(received) = self.session.receive(socket) {
            received.inspect(|request| self.handle(socket, request, || self.answer(request)));
        }
    }
}

/// Sends every message back to where it came from.
fn echo(socket: &zmq::Socket) {
    while let Ok(frames) = connection::receive(socket) {
        connection::send(socket, &frames.iter().map(Vec::as_slice).collect::<Vec<_>>());
    }
}

/// Tells whether the process that started this one, or the Jupyter behind a wrapper script, has gone since now.
#[expect(unsafe_code)]
fn orphan_test() -> impl Fn() -> bool {
    let exists = |process: libc::pid_t| {
        // SAFETY: signal 0 sends nothing; it only asks whether the process exists.
        let answer = unsafe { libc::kill(process, 0) };
        answer == 0 || std::io::Error::last_os_error().raw_os_error() != Some(libc::ESRCH)
    };
    let parent = parent_id();
    let named = std::env::var("JPY_PARENT_PID").ok().and_then(|id| id.parse().ok());
    // In a container, Jupyter's process cannot be seen at all.
    let jupyter = named.filter(|&id| id > 0 && exists(id));
    move || parent_id() != parent || jupyter.is_some_and(|id| !exists(id))
}

/// Serves the connection in `file` until a client shuts the kernel down or its parent is gone.
/// The caller should then exit: a cell that could not be interrupted may still be running.
pub fn serve(file: &Path) -> Result<()> {
    let is_orphan = orphan_test();
    let failed = |error: std::io::Error| Error::new(format!("cannot start the kernel: {error}"));
    let interrupt = Interrupt::default();
    signal_hook::flag::register(signal_hook::consts::SIGINT, interrupt.0.clone()).map_err(failed)?;

    let connection = Connection::read(file)?;
    let session = Session::new(connection.key());
    let publisher = Publisher::new(session.clone(), connection.bind("iopub", zmq::PUB)?);
    let [shell, control, stdin, heartbeat] =
        ["shell", "control", "stdin", "hb"].map(|name| connection.bind(name, zmq::ROUTER));
    let (shell, control, stdin, heartbeat) = (shell?, control?, stdin?, heartbeat?);
    publisher.send("status", &json!({}), &json!({"execution_state": "starting"}));

    let (stop, stopped) = mpsc::channel();
    let kernel = Kernel { session, publisher: publisher.clone(), interrupt: interrupt.clone(), stop };
    let named = |name: &str| thread::Builder::new().name(name.into());
    let (controller, flusher) = (kernel.clone(), publisher.clone());
    named("heartbeat").spawn(move || echo(&heartbeat)).map_err(failed)?;
    named("control").spawn(move || controller.serve_control(&control)).map_err(failed)?;
    named("output").spawn(move || flusher.flush_forever()).map_err(failed)?;
    let cells = named("shell")
        .stack_size(lectern_engine::STACK_SIZE)
        .spawn(move || {
            // faer keeps one for each thread. Only an interrupt makes this fail.
            drop(lectern_host::ulimit::address_space().map(|_| lectern_math::map_blas_buffer()));
            shell::serve(&kernel, &shell)
        })
        .map_err(failed)?;

    while stopped.recv_timeout(PARENT_CHECK) == Err(RecvTimeoutError::Timeout) && !is_orphan() {
        if cells.is_finished() {
            return Err(Error::new("the kernel's interpreter has stopped"));
        }
    }
    interrupt.raise();
    publisher.close();
    drop(stdin);
    connection.close(LAST_WAIT);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_still_gives_an_error_a_reply_and_idle() {
        let context = zmq::Context::new();
        let [(shell, client), (iopub, listener)] = ["inproc://shell", "inproc://iopub"].map(|address| {
            let ends = (context.socket(zmq::PAIR).unwrap(), context.socket(zmq::PAIR).unwrap());
            ends.0.bind(address).and(ends.1.connect(address)).and(ends.1.set_rcvtimeo(10_000)).unwrap();
            ends
        });
        let session = Session::new("key");
        session.publish(&client, "execute_request", &json!({}), &json!({}));
        let request = session.receive(&shell).unwrap().unwrap();
        let publisher = Publisher::new(session.clone(), iopub);
        let kernel = Kernel { session, publisher, interrupt: Interrupt::default(), stop: mpsc::channel().0 };

        kernel.handle(&shell, &request, || panic!("a fault"));
        let next = |socket| kernel.session.receive(socket).unwrap().unwrap();
        assert_eq!(next(&client).content["status"], "error");
        let [busy, error, idle] = [(); 3].map(|()| next(&listener));
        assert_eq!((busy.kind(), error.kind()), ("status", "error"));
        assert_eq!(idle.content["execution_state"], "idle");
    }
}
