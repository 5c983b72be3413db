//! The shell channel: the requests that need the interpreter, one at a time.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use lectern_engine::{Diagnostic, Interpreter, Output, Settings, Source, value};
use lectern_host::clock::Instant;
use serde_json::{Value, json};

use super::connection::retry;
use super::history::History;
use super::message::Request;
use super::publisher::Publisher;
use super::{Kernel, refusal};
use lectern_notebook::Step;
use lectern_notebook::output::{Allowance, CellOutput, INTERRUPTED, bundle, error_fields};

/// "Run all" sends its cells one by one, and a cell can fail before the next has arrived. So an error is held back
/// until the channel has been quiet for this long, and whatever came meanwhile was queued behind it.
const QUIET_MS: i64 = 50;
const LONGEST_HOLD: Duration = Duration::from_secs(1);

/// The running cell, as its outputs need it.
#[derive(Default)]
struct Running {
    parent: Value,
    count: u64,
    is_heard: bool,
    allowance: Allowance,
    result: Option<String>,
    error: Option<Diagnostic>,
}

impl Running {
    fn show(&mut self, publisher: &Publisher, output: Output) {
        match output {
            Output::Error(error) => self.error = Some(error),
            _ if !self.is_heard => {}
            output => self.allowance.admit(output).into_iter().for_each(|output| self.publish(publisher, output)),
        }
    }

    fn publish(&mut self, publisher: &Publisher, output: CellOutput) {
        match &output {
            CellOutput::Stream(name, text) => return publisher.print(&self.parent, name, text),
            CellOutput::Result(data) => self.result = data["text/plain"].as_str().map(String::from),
            _ => {}
        }
        let (kind, content) = output.into_message(self.count);
        publisher.send(kind, &self.parent, &content);
    }
}

struct Shell<'a> {
    kernel: &'a Kernel,
    socket: &'a zmq::Socket,
    interpreter: Interpreter,
    running: Rc<RefCell<Running>>,
    count: u64,
    history: History,
    /// The requests that were sent before their client could know of the last error.
    behind_error: VecDeque<Request>,
}

pub(super) fn serve(kernel: &Kernel, socket: &zmq::Socket) {
    let running = Rc::new(RefCell::new(Running::default()));
    let (cell, publisher) = (running.clone(), kernel.publisher.clone());
    let settings = Settings { html: true, interrupt: kernel.interrupt.clone(), ..Settings::default() };
    let interpreter = Interpreter::new(settings, move |output| cell.borrow_mut().show(&publisher, output));
    let mut shell = Shell {
        kernel,
        socket,
        interpreter,
        running,
        count: 0,
        history: History::default(),
        behind_error: VecDeque::new(),
    };
    while let Ok(received) = kernel.session.receive(socket) {
        // An interrupt that came while idle was meant for no cell.
        kernel.interrupt.clear();
        received.inspect(|request| kernel.handle(socket, request, || shell.answer(request)));
        while let Some(request) = shell.behind_error.pop_front() {
            kernel.handle(socket, &request, || match request.kind() {
                "execute_request" => json!({"status": "aborted"}),
                _ => shell.answer(&request),
            });
        }
    }
}

/// The byte at which a request's cursor stands. The protocol counts code points.
fn cursor(request: &Request, code: &str) -> usize {
    let position =
        request.content["cursor_pos"].as_u64().and_then(|position| code.char_indices().nth(position as usize));
    position.map_or(code.len(), |found| found.0)
}

fn failure(error: &Diagnostic) -> Value {
    let mut content = error_fields(error);
    content["status"] = "error".into();
    content
}

fn completeness(code: &str) -> Value {
    if lectern_syntax::is_incomplete(code) {
        let line = code.lines().last().unwrap_or_default();
        let deeper = if line.trim_end().ends_with(['{', '[', '(']) { "    " } else { "" };
        return json!({"status": "incomplete", "indent": format!("{}{deeper}", &line[..line.len() - line.trim_start().len()])});
    }
    let is_valid = Step::code(code).all(|step| lectern_syntax::parse(code, step.place.body, &|_| true).is_ok());
    json!({"status": if is_valid { "complete" } else { "invalid" }})
}

impl Shell<'_> {
    fn answer(&mut self, request: &Request) -> Value {
        match (request.kind(), request.code()) {
            ("execute_request", Some(code)) => self.execute(request, code),
            ("complete_request", Some(code)) => {
                let end = cursor(request, code);
                let completion = self.interpreter.complete(code, end);
                let [start, end] = [completion.start, end].map(|byte| code[..byte].chars().count());
                json!({"status": "ok", "matches": completion.candidates, "cursor_start": start, "cursor_end": end, "metadata": {}})
            }
            ("inspect_request", Some(code)) => {
                let data = self.interpreter.inspect(code, cursor(request, code)).map(bundle).unwrap_or_default();
                json!({"status": "ok", "found": !data.is_empty(), "data": data, "metadata": {}})
            }
            ("is_complete_request", Some(code)) => completeness(code),
            ("execute_request" | "complete_request" | "inspect_request" | "is_complete_request", None) => {
                refusal("the request has no \"code\", or it is not valid text")
            }
            ("history_request", _) => self.history.answer(request),
            _ => self.kernel.answer(request),
        }
    }

    fn execute(&mut self, request: &Request, code: &str) -> Value {
        let is_heard = !request.flag("silent", false);
        let is_stored = is_heard && request.flag("store_history", true);
        self.count += u64::from(is_stored);
        let (count, publisher) = (self.count, &self.kernel.publisher);
        if is_heard {
            publisher.send("execute_input", &request.header, &json!({"code": code, "execution_count": count}));
        }
        self.running.replace(Running { parent: request.header.clone(), count, is_heard, ..Running::default() });
        self.run(code);
        let mut ran = self.running.take();
        if is_stored {
            self.history.record(count, code, ran.result.take());
        }
        // An interrupt may land while the cell's last chart is drawn, when the script itself is over.
        let late = || {
            Some(Diagnostic { message: INTERRUPTED.into(), ..Diagnostic::default() })
                .filter(|_| self.kernel.interrupt.is_raised())
        };
        let mut reply = match ran.error.take().or_else(late) {
            None => json!({"status": "ok", "payload": [], "user_expressions": self.expressions(request)}),
            Some(error) => {
                let reply = failure(&error);
                if is_heard {
                    if request.flag("stop_on_error", true) {
                        self.collect_queue();
                    }
                    ran.publish(publisher, CellOutput::Error(error));
                }
                reply
            }
        };
        reply["execution_count"] = count.into();
        reply
    }

    /// Runs a request's code as a script, since an editor may send several `// %%` cells at once.
    fn run(&self, code: &str) {
        let source = Source::new(format!("cell {}", self.count), code);
        for warning in Step::all(code).iter().filter_map(|step| step.stray_code(&source)) {
            self.running.borrow_mut().show(&self.kernel.publisher, Output::Warning(warning));
        }
        for step in Step::code(code) {
            if !step.goes_on(step.run(&self.interpreter, &source)) {
                return;
            }
            let mut running = self.running.borrow_mut();
            if let Some(expected) = running.error.take().filter(|_| running.is_heard) {
                running.publish(&self.kernel.publisher, CellOutput::Error(expected));
            }
        }
    }

    fn expressions(&self, request: &Request) -> Value {
        let evaluate = |code: &Value| match code.as_str().map(|code| self.interpreter.evaluate(code)) {
            Some(Ok(result)) => json!({"status": "ok", "data": bundle(value::show(&result, true)), "metadata": {}}),
            Some(Err(error)) => failure(&error),
            None => refusal("an expression must be text"),
        };
        let expressions = request.content["user_expressions"].as_object().into_iter().flatten();
        expressions.map(|(name, code)| (name, evaluate(code))).collect()
    }

    fn collect_queue(&mut self) {
        let start = Instant::now();
        let patience = || if start.elapsed() < LONGEST_HOLD { QUIET_MS } else { 0 };
        while retry(|| self.socket.poll(zmq::POLLIN, patience())).is_ok_and(|ready| ready > 0) {
            self.behind_error.extend(self.kernel.session.receive(self.socket).ok().flatten());
        }
    }
}
