//! Keeps a submission's process within its time, and starts another when one has had to be killed.

use std::collections::HashMap;
use std::env;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use lectern_notebook::exercise::{self, Ending, Key, Mark, Stop, Stopped, Submission, Trial};

use super::worker::{Reply, Request, line};
use crate::failure::{Failure, Result};

/// For starting and for reading a file, neither of which runs a student's code.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Supervisor<'a> {
    key: &'a Key,
    key_line: String,
    program: PathBuf,
    timeout: Duration,
    memory: usize,
}

struct Worker {
    child: Child,
    socket: BufReader<UnixStream>,
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Worker {
    fn send(&mut self, line: &str) -> io::Result<()> {
        self.socket.get_mut().write_all(line.as_bytes())
    }

    fn receive(&mut self, within: Duration) -> io::Result<Reply> {
        let mut line = String::new();
        self.socket.get_ref().set_read_timeout(Some(within.max(Duration::from_millis(1))))?;
        self.socket.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }
}

fn cannot_start(cause: io::Error) -> Failure {
    Failure::new(format!("cannot start a process to mark in: {cause}"))
}

impl<'a> Supervisor<'a> {
    pub fn new(key: &'a Key, timeout: Duration, memory: usize) -> Result<Self> {
        Ok(Self { key, key_line: line(key)?, program: env::current_exe()?, timeout, memory })
    }

    fn start(&self, path: &Path) -> io::Result<Worker> {
        let (ours, theirs) = UnixStream::pair()?;
        let child = Command::new(&self.program)
            .args(["mark-one", "--"])
            .arg(path)
            .envs([("LECTERN_MEMORY", &*self.memory.to_string()), ("LECTERN_THREADS", "1")])
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let mut worker = Worker { child, socket: BufReader::new(ours) };
        worker.send(&self.key_line)?;
        Ok(worker)
    }

    /// The inner error says what is wrong with the file.
    pub fn mark(&self, path: &Path, explains: bool) -> Result<std::result::Result<(Submission, Vec<Mark>), String>> {
        let mut worker = self.start(path).map_err(cannot_start)?;
        let submission = match worker.send(&line(&Request::Read)?).and_then(|()| worker.receive(PATIENCE)) {
            Ok(Reply::Read(Ok(submission))) => submission,
            Ok(Reply::Read(Err(why))) => return Ok(Err(why)),
            _ => return Ok(Err("it cannot be read: that takes too much time or memory".to_owned())),
        };
        let marks = self.marks(Some(worker), path, &submission, explains);
        Ok(marks.map(|marks| (submission, marks)).map_err(|cause| format!("its process failed: {cause}")))
    }

    pub fn mark_solutions(&self, path: &Path) -> Result<Vec<Mark>> {
        self.marks(None, path, &self.key.solutions(), true).map_err(cannot_start)
    }

    fn marks(
        &self,
        mut idle: Option<Worker>,
        path: &Path,
        submission: &Submission,
        explains: bool,
    ) -> io::Result<Vec<Mark>> {
        exercise::mark(self.key, submission, explains, |trial| {
            let mut worker = idle.take().map_or_else(|| self.start(path), Ok)?;
            let ending = self.run(&mut worker, submission, trial)?;
            idle = ending.is_ok().then_some(worker);
            Ok(ending)
        })
    }

    fn run(
        &self,
        worker: &mut Worker,
        submission: &Submission,
        trial: &Trial,
    ) -> io::Result<std::result::Result<Ending, Stopped>> {
        worker.send(&line(&Request::Run(submission.clone(), trial.clone()))?)?;
        let (mut spent, mut reply) = (HashMap::<_, Duration>::new(), worker.receive(PATIENCE)?);
        loop {
            let at = match reply {
                Reply::Entering(at) => at,
                Reply::Ended(ending) => return Ok(Ok(ending)),
                Reply::Read(_) => return Err(ErrorKind::InvalidData.into()),
            };
            let (allowance, start) = (trial.allowance(self.key, submission, at), Instant::now());
            let spent = spent.entry(allowance).or_default();
            let seconds = trial.seconds(self.key, allowance, self.timeout.as_secs_f64());
            let allowed = Duration::from_secs_f64(seconds).saturating_sub(*spent);
            reply = match worker.receive(allowed) {
                Ok(reply) => reply,
                Err(cause) if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                    return Ok(Err(Stopped { at, why: Stop::Timeout(self.timeout.as_secs_f64()) }));
                }
                Err(_) => return Ok(Err(Stopped { at, why: Stop::Crash })),
            };
            *spent += start.elapsed();
        }
    }
}
