//! Jupyter's wire format: routing frames, a delimiter, a signature and four JSON objects.

use std::time::SystemTime;

use chrono::{DateTime, SecondsFormat};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;
use uuid::Uuid;

use super::connection;
use crate::kernelspec::PROTOCOL_VERSION;

const DELIMITER: &[u8] = b"<IDS|MSG>";

/// A message from a client. Fields that it leaves out read as `null`, and take their defaults where they are used.
pub struct Request {
    route: Vec<Vec<u8>>,
    pub header: Value,
    pub content: Value,
}

impl Request {
    pub fn kind(&self) -> &str {
        self.header["msg_type"].as_str().unwrap_or_default()
    }

    pub fn flag(&self, name: &str, default: bool) -> bool {
        self.content[name].as_bool().unwrap_or(default)
    }

    pub fn code(&self) -> Option<&str> {
        self.content["code"].as_str()
    }
}

/// Signs what the kernel sends, and checks what it receives.
#[derive(Clone)]
pub struct Session {
    id: String,
    /// An empty key turns signing off.
    key: Option<Hmac<Sha256>>,
}

impl Session {
    pub fn new(key: &str) -> Self {
        let key = Hmac::new_from_slice(key.as_bytes()).ok().filter(|_| !key.is_empty());
        Self { id: Uuid::new_v4().to_string(), key }
    }

    fn digest(&self, parts: [&[u8]; 4]) -> Option<Hmac<Sha256>> {
        Some(parts.into_iter().fold(self.key.clone()?, Mac::chain_update))
    }

    /// The next message on `socket`, or nothing if it is unsigned or has no header to reply to.
    pub fn receive(&self, socket: &zmq::Socket) -> zmq::Result<Option<Request>> {
        let parsed = self.parse(connection::receive(socket)?);
        Ok(parsed.inspect_err(|reason| super::log(&format!("dropped a message {reason}"))).ok())
    }

    fn parse(&self, mut frames: Vec<Vec<u8>>) -> Result<Request, &'static str> {
        let start = frames.iter().position(|frame| frame == DELIMITER).ok_or("with no delimiter")?;
        let [_, signature, header, parent, metadata, content, ..] = &frames.split_off(start)[..] else {
            return Err("with too few parts");
        };
        if let Some(digest) = self.digest([header, parent, metadata, content]) {
            let signature = hex::decode(signature).unwrap_or_default();
            digest.verify_slice(&signature).map_err(|_| "with a wrong signature")?;
        }
        let json = |bytes| serde_json::from_slice(bytes).unwrap_or(Value::Null);
        let request = Request { route: frames, header: json(header), content: json(content) };
        if request.kind().is_empty() { Err("with no type") } else { Ok(request) }
    }

    fn send(&self, socket: &zmq::Socket, route: &[Vec<u8>], kind: &str, parent: &Value, content: &Value) {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let date = DateTime::from_timestamp_nanos(now.as_nanos() as i64).to_rfc3339_opts(SecondsFormat::Micros, true);
        let header = json!({
            "msg_id": Uuid::new_v4().to_string(), "msg_type": kind, "session": self.id,
            "username": "lectern", "date": date, "version": PROTOCOL_VERSION,
        });
        let parts = [&header, parent, &json!({}), content].map(|part| serde_json::to_vec(part).unwrap_or_default());
        let parts = parts.each_ref().map(Vec::as_slice);
        let signature =
            self.digest(parts).map(|digest| hex::encode(digest.finalize().into_bytes())).unwrap_or_default();
        let route = route.iter().map(Vec::as_slice);
        connection::send(socket, &route.chain([DELIMITER, signature.as_bytes()]).chain(parts).collect::<Vec<_>>());
    }

    /// Answers a request. Other messages, such as those of comms, get no answer.
    pub fn reply(&self, socket: &zmq::Socket, request: &Request, content: &Value) {
        if let Some(name) = request.kind().strip_suffix("_request") {
            self.send(socket, &request.route, &format!("{name}_reply"), &request.header, content);
        }
    }

    pub fn publish(&self, socket: &zmq::Socket, kind: &str, parent: &Value, content: &Value) {
        self.send(socket, &[kind.into()], kind, parent, content);
    }
}
