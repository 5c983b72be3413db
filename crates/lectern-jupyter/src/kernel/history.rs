//! The cells run so far, for a console's up arrow.

use std::collections::{HashSet, VecDeque};

use serde_json::{Value, json};
use wildmatch::WildMatch;

use super::message::Request;

/// The oldest cells are forgotten past this much text, so that a kernel does not grow with its age.
const MAX_BYTES: usize = 256 << 10;
const BYTES_AN_ENTRY: usize = 100;
const SESSION: i64 = 1;

struct Entry {
    line: u64,
    code: String,
    result: Option<String>,
}

impl Entry {
    fn bytes(&self) -> usize {
        BYTES_AN_ENTRY + self.code.len() + self.result.as_ref().map_or(0, String::len)
    }
}

#[derive(Default)]
pub struct History {
    entries: VecDeque<Entry>,
    bytes: usize,
}

impl History {
    pub fn record(&mut self, line: u64, code: &str, result: Option<String>) {
        let entry = Entry { line, code: code.into(), result };
        self.bytes += entry.bytes();
        self.entries.push_back(entry);
        while self.bytes > MAX_BYTES && self.entries.len() > 1 {
            self.bytes -= self.entries.pop_front().map_or(0, |oldest| oldest.bytes());
        }
    }

    pub fn answer(&self, request: &Request) -> Value {
        let number = |name: &str| request.content[name].as_u64();
        let mut found: Vec<_> = self.entries.iter().rev().collect();
        match request.content["hist_access_type"].as_str() {
            Some("range") => {
                let is_ours = [0, SESSION].contains(&request.content["session"].as_i64().unwrap_or(0));
                let lines = number("start").unwrap_or(0)..number("stop").filter(|&stop| stop > 0).unwrap_or(u64::MAX);
                found.retain(|entry| is_ours && lines.contains(&entry.line));
            }
            Some("search") => {
                let pattern = WildMatch::new(request.content["pattern"].as_str().unwrap_or("*"));
                let mut seen = HashSet::new();
                found.retain(|entry| {
                    pattern.matches(&entry.code) && (seen.insert(&entry.code) || !request.flag("unique", false))
                });
            }
            _ => {}
        }
        found.truncate(number("n").map_or(usize::MAX, |count| count as usize));
        let row = |entry: &Entry| match request.flag("output", false) {
            true => json!([SESSION, entry.line, [entry.code, entry.result]]),
            false => json!([SESSION, entry.line, entry.code]),
        };
        json!({"status": "ok", "history": found.into_iter().rev().map(row).collect::<Vec<_>>()})
    }
}
