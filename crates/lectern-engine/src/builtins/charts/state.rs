//! Which figure is being drawn, and which wait to be shown.

use std::cell::RefCell;
use std::rc::Rc;

use lectern_plot::{Axes, Figure};

use crate::builtins::Call;
use crate::session::Session;
use crate::value::{Object, downcast};
use crate::{Output, Result, Value, bail};

/// Past this many figures in one cell, the oldest is shown even if the script could still draw on it.
const MAX_WAITING: usize = 20;

type Shared = Rc<RefCell<Figure>>;

/// A panel of a figure: what a script calls axes.
#[derive(Clone, Default)]
pub(super) struct Panel {
    pub figure: Shared,
    pub index: usize,
}

impl Object for Panel {
    fn kind(&self) -> &'static str {
        "axes"
    }

    fn text(&self) -> String {
        format!("axes {}", self.index)
    }
}

pub(super) fn is_axes(value: &Value) -> bool {
    downcast::<Panel>(value).is_some()
}

#[derive(Default)]
pub(crate) struct Charts {
    current: Option<Panel>,
    /// The figures that changed since they were last shown, oldest first.
    changed: Vec<Shared>,
    /// While `explore` runs: what each of `changed` was before, to be put back.
    originals: Option<Vec<Figure>>,
}

impl Charts {
    /// The figures that the cell drew. With `keep`, later cells draw on the current one too.
    pub fn finish_cell(&mut self, keep: bool) -> Vec<Figure> {
        self.originals = None;
        self.current.take_if(|_| !keep);
        self.changed.drain(..).map(|figure| figure.borrow().clone()).filter(|figure| !figure.is_empty()).collect()
    }

    /// Whether the current figure holds anything.
    pub fn is_drawing(&self) -> bool {
        self.current.as_ref().is_some_and(|panel| !panel.figure.borrow().is_empty())
    }

    pub(super) fn current(&mut self) -> Panel {
        self.current.get_or_insert_default().clone()
    }

    /// Notes that the figure of `panel` is about to change, and makes it the current one.
    pub(super) fn touch(&mut self, panel: &Panel) {
        if !self.changed.iter().any(|figure| Rc::ptr_eq(figure, &panel.figure)) {
            self.originals.iter_mut().for_each(|originals| originals.push(panel.figure.borrow().clone()));
            self.changed.push(panel.figure.clone());
        }
        if !self.current.as_ref().is_some_and(|current| Rc::ptr_eq(&current.figure, &panel.figure)) {
            self.current = Some(panel.clone());
        }
    }

    fn is_exploring(&self) -> bool {
        self.originals.is_some()
    }
}

/// Makes `panel` the current one, and shows the figures that nothing can draw on any more.
pub(super) fn select(session: &Session, panel: Panel) {
    let mut charts = session.charts.borrow_mut();
    charts.current = Some(panel);
    while let [oldest, ..] = &charts.changed[..]
        && !charts.is_exploring()
        && (Rc::strong_count(oldest) == 1 || charts.changed.len() > MAX_WAITING)
    {
        let figure = charts.changed.remove(0).borrow().clone();
        if !figure.is_empty() {
            session.emit(Output::Figure(figure));
        }
    }
}

/// Makes a figure that a built-in has drawn the current one.
pub(crate) fn start_figure(session: &Session, figure: Figure) {
    let panel = Panel { figure: Rc::new(RefCell::new(figure)), index: 0 };
    session.charts.borrow_mut().touch(&panel);
    select(session, panel);
}

pub(super) fn show(session: &Session) -> Result<()> {
    let mut charts = session.charts.borrow_mut();
    if charts.is_exploring() {
        bail!("`show` cannot be used inside explore"; "call it after explore, which makes one chart of all the values");
    }
    let current = charts.current();
    charts.touch(&current);
    charts.finish_cell(false).into_iter().for_each(|figure| session.emit(Output::Figure(figure)));
    Ok(())
}

/// Runs `work` and undoes what it drew. Gives the panel it left current, and that figure as it was drawn.
pub(super) fn try_out(session: &Session, work: impl FnOnce() -> Result<Value>) -> Result<Option<(Panel, Figure)>> {
    if session.charts.borrow().is_exploring() {
        bail!("`explore` cannot be used inside explore"; "a figure has one slider: give the other parameter a fixed value");
    }
    let current = session.charts.borrow().current.clone();
    let outer = session.charts.replace(Charts { current, changed: Vec::new(), originals: Some(Vec::new()) });
    let outcome = work();
    let Charts { current, changed, originals } = session.charts.replace(outer);
    let drawn = current.filter(|_| !changed.is_empty()).map(|panel| (panel.clone(), panel.figure.borrow().clone()));
    for (figure, original) in changed.iter().zip(originals.unwrap_or_default()) {
        figure.replace(original);
    }
    outcome.map(|_| drawn)
}

/// The axes that a function was called on, or else the current ones.
pub(super) fn target(call: &Call) -> Panel {
    let receiver = call.receiver.as_ref().and_then(downcast::<Panel>);
    receiver.map_or_else(|| call.session.charts.borrow_mut().current(), |panel| Panel::clone(&panel))
}

pub(super) fn draw_on(
    call: &Call,
    panel: &Panel,
    change: &mut dyn FnMut(&mut Axes) -> lectern_host::Result<()>,
) -> Result<Value> {
    call.session.charts.borrow_mut().touch(panel);
    panel.figure.borrow_mut().draw(panel.index, change)?;
    Ok(Value::UNIT)
}

/// Changes the call's axes, on every step if the figure has a slider.
pub(super) fn draw(call: &Call, mut change: impl FnMut(&mut Axes) -> lectern_host::Result<()>) -> Result<Value> {
    draw_on(call, &target(call), &mut change)
}
