//! Runs a sweep's scripts, one thread to a core and one fresh interpreter to a run.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use lectern_engine::value::{self, FromValue};
use lectern_engine::{Diagnostic, Interpreter, Interrupt, Outcome, Output, STACK_SIZE, Settings, Value};
use lectern_host::parallel;
use lectern_math::Operand;
use lectern_math::linalg::OneThread;
use lectern_notebook::Step;

use super::Options;
use super::plan::Plan;
use crate::failure::Result;
use crate::terminal;
use crate::what_if::setting::Setting;

#[derive(Clone)]
pub(super) struct Run {
    /// The reported variables, or why there are none.
    pub values: std::result::Result<Vec<Setting>, Box<Diagnostic>>,
    pub warnings: Vec<Diagnostic>,
    pub files_read: Vec<PathBuf>,
}

/// The repeats of each combination in turn. A run that Ctrl-C stopped or forestalled is `None`.
pub(super) fn run_all(plan: &Plan, options: &Options, interrupt: &Interrupt) -> Result<Vec<Option<Run>>> {
    let mut runs = vec![None; plan.share.len() * options.repeat as usize];
    let (count, next) = (runs.len(), &AtomicUsize::new(0));
    // A fixed BLAS thread count also keeps a row's digits the same in a shard and in the whole.
    let _one_thread = OneThread::hold();
    let bar = terminal::progress_bar("runs", count);
    thread::scope(|scope| {
        let (sender, finished) = mpsc::channel();
        for _ in 0..parallel::threads().min(count) {
            let sender = sender.clone();
            thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, move || {
                let claim =
                    || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&at| at < count && !interrupt.is_raised());
                std::iter::from_fn(claim).try_for_each(|at| sender.send((at, run(plan, options, at, interrupt)))).ok();
            })?;
        }
        drop(sender);
        for (at, run) in finished {
            runs[at] = run;
            bar.inc(1);
        }
        bar.finish_and_clear();
        Ok(runs)
    })
}

fn run(plan: &Plan, options: &Options, at: usize, interrupt: &Interrupt) -> Option<Run> {
    let repeats = options.repeat as usize;
    let (combination, repeat) = (plan.share.start + at / repeats, at % repeats);
    let digits = plan.total.to_string().len();
    let file_suffix = format!(
        "-run{:0digits$}{}",
        combination + 1,
        if repeats > 1 { format!("-{}", repeat + 1) } else { String::new() }
    );
    let seed = Some(options.seed_of(repeat as u32));
    let (sender, diagnostics) = mpsc::channel();
    let interpreter =
        Interpreter::new(Settings { seed, file_suffix, interrupt: interrupt.clone(), html: false }, move |output| {
            if let Output::Warning(diagnostic) | Output::Error(diagnostic) = output {
                sender.send(diagnostic).ok();
            }
        });
    let source = plan.script(combination);
    let stop = Step::code(&source.text)
        .find_map(|step| Some(step.run(&interpreter, &source)).filter(|&outcome| !step.goes_on(outcome)));
    let files_read = interpreter.files_read();
    // The results could not be saved, so there is no use in waiting for more.
    let is_refused = options.check_inputs(&files_read).inspect_err(|_| interrupt.raise()).is_err();
    if stop == Some(Outcome::Interrupted) && !is_refused {
        return None;
    }
    let (warnings, mut errors): (Vec<_>, Vec<_>) = diagnostics.try_iter().partition(|diagnostic| diagnostic.is_warning);
    let read = |name: &String| {
        let missing = || {
            Box::new(Diagnostic {
                message: format!("the script ended before it declared `{name}`"),
                ..Diagnostic::default()
            })
        };
        interpreter.variable(name).map(reported).ok_or_else(missing)
    };
    let error = errors.pop().filter(|_| matches!(stop, Some(Outcome::Failed | Outcome::Interrupted)));
    Some(Run {
        values: error.map_or_else(|| options.report.iter().map(read).collect(), |error| Err(error.into())),
        warnings,
        files_read,
    })
}

/// One cell of the table. What is neither a number, a boolean nor text becomes its JSON.
fn reported(value: Value) -> Setting {
    let only_number = || {
        Operand::from_value(value.clone())
            .ok()
            .map(Operand::into_array)
            .filter(|array| array.size() == 1)?
            .to_vec()
            .ok()
    };
    let json = || value::to_json(&value).ok().filter(|json| !json.is_string()).map(|json| json.to_string());
    (value.as_bool().ok().map(Setting::Bool))
        .or_else(|| only_number().map(|only| Setting::Float(only[0])))
        .unwrap_or_else(|| Setting::Text(json().unwrap_or_else(|| value::text(&value))))
}
