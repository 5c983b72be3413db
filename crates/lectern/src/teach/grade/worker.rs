//! The process that reads and runs one submission.
//!
//! Its standard input is a socket, with a line of JSON for each message either way. No script can write to it.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::mpsc;
use std::thread;

use lectern_engine::{STACK_SIZE, Settings};
use lectern_host::{files, memory};
use lectern_notebook::Notebook;
use lectern_notebook::exercise::{Ending, Key, Place, Submission, Trial};
use serde::{Deserialize, Serialize};

use crate::failure::Result;

/// Several times a live page with its data.
const LARGEST_FILE: u64 = 256 << 20;

/// The key comes first, and then any number of these.
#[derive(Serialize, Deserialize)]
pub enum Request {
    Read,
    Run(Submission, Trial),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Read(std::result::Result<Submission, String>),
    Entering(Place),
    Ended(Ending),
}

pub fn line(message: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string(message)? + "\n")
}

/// Ends when the socket closes, even in the middle of a trial.
pub fn serve(path: &Path) -> Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut lines = BufReader::new(socket.try_clone()?).lines();
    let key: Key = serde_json::from_str(&lines.next().transpose()?.unwrap_or_default()).map_err(io::Error::from)?;
    let (path, (sender, requests)) = (path.to_owned(), mpsc::channel());
    thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
        let send = |reply| drop(line(&reply).and_then(|line| (&socket).write_all(line.as_bytes())));
        for request in requests {
            send(match request {
                Request::Read => Reply::Read(read(&path, &key)),
                Request::Run(submission, trial) => {
                    Reply::Ended(
                        trial.run(&key, &submission, &Settings::default(), |place| send(Reply::Entering(place))),
                    )
                }
            });
        }
    })?;
    for line in lines {
        _ = sender.send(serde_json::from_str(&line?).map_err(io::Error::from)?);
    }
    Ok(())
}

fn read(path: &Path, key: &Key) -> std::result::Result<Submission, String> {
    let unreadable = |cause: io::Error| match cause.kind() {
        ErrorKind::InvalidData if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) => {
            "it is an archive: unpack it first".to_owned()
        }
        ErrorKind::InvalidData => "it is not recognised: it is not text that was saved as UTF-8".to_owned(),
        _ => format!("it cannot be read: {cause}"),
    };
    match path.metadata().map_err(unreadable)? {
        about if !about.is_file() => return Err("it is not a plain file".to_owned()),
        about if about.len() > LARGEST_FILE => {
            return Err(format!("it is too large: {}", memory::size_text(about.len() as f64)));
        }
        _ => {}
    }
    let text = files::read_text(path).map_err(unreadable)?;
    if text.trim_start_matches('\u{feff}').trim().is_empty() {
        return Err("it is empty".to_owned());
    }
    let notebook =
        Notebook::from_work(path, &text).map_err(|error| format!("it cannot be read: {}", error.message()))?;
    Submission::of(&notebook, key).map_err(|error| error.message().to_owned())
}
