//! The bytes of a file as UTF-8, less the lines that the options leave out.

use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use encoding_rs::Encoding;
use lectern_host::files::{open, read_all, read_more, unreadable};
use lectern_host::{Error, Result, bail, memory, monitor};

use super::records::{Records, Separator, count_lines, whole_lines};
use super::sample::{SAMPLE_ROWS, WIDE_SAMPLE_ROWS};
use super::{Options, Skip};

trait Rewindable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Rewindable for T {}

/// A file that can be read more than once. A plain one is streamed, so it is never all in memory.
pub(super) struct Input(Box<dyn Rewindable>);

impl Input {
    pub fn open(path: &Path, options: &Options) -> Result<Self> {
        let mut file = open(path)?;
        if file.can_rewind() && options.encoding.is_none() && !blanks_lines(options) {
            return Ok(Self(Box::new(file)));
        }
        Self::from_bytes(read_all(&mut file)?, options)
    }

    pub fn from_bytes(mut bytes: Vec<u8>, options: &Options) -> Result<Self> {
        if let Some(label) = &options.encoding {
            bytes = decode(&bytes, label)?.into_bytes();
        }
        if blanks_lines(options) {
            blank_lines(&mut bytes, options)?;
        }
        Ok(Self(Box::new(Cursor::new(bytes))))
    }

    pub fn len(&mut self) -> Result<usize> {
        Ok(self.0.seek(SeekFrom::End(0)).map_err(unreadable)? as usize)
    }

    pub fn from(&mut self, offset: usize) -> Result<&mut (dyn Read + Send)> {
        self.0.seek(SeekFrom::Start(offset as u64)).map_err(unreadable)?;
        Ok(&mut self.0)
    }

    /// Whole lines from the start: the first `skipped`, and enough after them to find the layout.
    pub fn head(&mut self, skipped: usize) -> Result<String> {
        let (mut bytes, file) = (Vec::new(), self.from(0)?);
        loop {
            let more = bytes.len().max(1 << 15);
            if read_more(file, &mut bytes, more)? {
                break;
            }
            let (wanted, notes) =
                if bytes.len() < 1 << 20 { (SAMPLE_ROWS, opening_notes(&bytes)) } else { (WIDE_SAMPLE_ROWS, 0) };
            if count_lines(&bytes).saturating_sub(skipped.max(notes)) > wanted {
                bytes.truncate(whole_lines(&bytes));
                break;
            }
        }
        if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") || bytes.starts_with(b"\x1f\x8b")
        {
            bail!("this is a workbook or a compressed file, not text"; "save the sheet as CSV, or unpack the file first");
        }
        memory::check_bytes(bytes.len().saturating_mul(64), "finding the columns of lines this long")?;
        Ok(as_text(&bytes, 0)?.to_owned())
    }
}

/// How many lines at the start are blank, or may be comments.
fn opening_notes(bytes: &[u8]) -> usize {
    let is_note = |line: &&[u8]| matches!(line.trim_ascii_start(), [] | [b'#' | b'%', ..]);
    bytes.split(|&byte| byte == b'\n').take_while(is_note).count()
}

/// `bytes` follow `lines_before` lines.
pub(super) fn as_text(bytes: &[u8], lines_before: usize) -> Result<&str> {
    str::from_utf8(bytes).map_err(|error| not_utf8(lines_before + count_lines(&bytes[..error.valid_up_to()]) + 1))
}

pub(super) fn not_utf8(line: usize) -> Error {
    Error::new(format!("line {line} is not UTF-8 text")).hint(
        "name the file's encoding: encoding = \"windows-1252\" for Excel's CSV in Western languages, \"utf-16\" for its \
         Unicode text, or another such as \"gbk\" or \"shift_jis\"",
    )
}

fn decode(bytes: &[u8], label: &str) -> Result<String> {
    // Python spells some labels with a hyphen that the standard lacks, as in `latin-1`.
    let spellings = [label, &label.replace(['-', '_'], ""), label.trim_end_matches("-sig")];
    let Some(encoding) = spellings.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes())) else {
        bail!("{label:?} is not an encoding"; "try \"utf-8\", \"windows-1252\", \"utf-16\", \"gbk\" or \"shift_jis\"");
    };
    memory::check_bytes(bytes.len().saturating_mul(3), "decoding the file")?;
    let (text, _, malformed) = encoding.decode(bytes);
    if malformed {
        let before = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        bail!("line {} is not {label} text", count_lines(text[..before].as_bytes()) + 1; "try another encoding");
    }
    Ok(text.into_owned())
}

fn blanks_lines(options: &Options) -> bool {
    matches!(options.skip, Skip::Lines(_))
        || options.comment.as_ref().is_some_and(|mark| !mark.is_empty())
        || options.skip_footer.is_some_and(|count| count > 0)
}

/// Overwrites the lines and comments to leave out with spaces, so that the others keep their numbers.
fn blank_lines(bytes: &mut [u8], options: &Options) -> Result<()> {
    let mut listed = if let Skip::Lines(lines) = &options.skip { lines.clone() } else { Vec::new() };
    listed.sort_unstable();
    let (mut blanked, mut footer) = (Vec::new(), std::collections::VecDeque::new());
    let mut records = Records::new(as_text(bytes, 0)?, Separator::None);
    let (mut in_quotes, interrupt) = (false, monitor::interrupt());
    while records.at < bytes.len() {
        interrupt.check()?;
        let (start, is_listed) = (records.at, listed.binary_search(&records.lines).is_ok());
        let is_skipped = is_listed || matches!(options.skip, Skip::First(count) if records.lines < count);
        let mut line = records.skip_line();
        let comment = options.comment.as_deref().filter(|mark| !mark.is_empty() && !is_skipped);
        if let Some(at) = comment.and_then(|mark| comment_start(line, mark, &mut in_quotes)) {
            blanked.push(start + at..start + line.len());
            line = &line[..at];
        }
        if is_listed {
            blanked.push(start..start + line.len());
        } else if line.contains(|c: char| !c.is_whitespace() && !",;|\"".contains(c)) {
            footer.push_back(start..start + line.len());
            if footer.len() > options.skip_footer.unwrap_or(0) {
                footer.pop_front();
            }
        }
    }
    blanked.into_iter().chain(footer).for_each(|line| bytes[line].fill(b' '));
    Ok(())
}

/// Where `mark` first stands outside quotes. `in_quotes` goes on from line to line.
fn comment_start(line: &str, mark: &str, in_quotes: &mut bool) -> Option<usize> {
    let mut may_open = true;
    for (at, letter) in line.char_indices() {
        if !*in_quotes && line[at..].starts_with(mark) {
            return Some(at);
        }
        // A quote within a field, as in `5" nail`, opens nothing.
        let toggles = letter == '"' && (*in_quotes || may_open);
        *in_quotes ^= toggles;
        may_open = toggles || " \t,;|:\u{feff}".contains(letter);
    }
    None
}
