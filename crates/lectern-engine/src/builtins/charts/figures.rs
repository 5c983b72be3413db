//! The functions that start, divide, show and save a figure, and the one that gives it a slider.

use std::cell::RefCell;
use std::rc::Rc;

use lectern_host::monitor;
use lectern_plot::{Figure, MAX_STEPS, Share};

use super::arguments::{Exactly, Label, Named};
use super::on_axes;
use super::state::{self, Panel, select, target};
use crate::builtins::{Builtin, Call, Group};
use crate::value::{self, FromValue, Function, IntoValue, Number, Value, object};
use crate::{Error, Result, bail};

pub(in crate::builtins) const FIGURES: Group = Group {
    title: "Figures",
    builtins: &[
        Builtin::new(
            "figure(*, figsize = ())",
            "Starts a new figure. `figsize` is its width and height in inches.",
            "figure(figsize = [8, 3]);\nplot([1, 3, 2]);",
            |call| {
                select(call.session, Panel { figure: sized(call, Figure::default())?, index: 0 });
                Ok(Value::UNIT)
            },
        ),
        Builtin::new(
            "subplots(nrows = 1, ncols = 1, *, sharex = false, sharey = false, figsize = ())",
            "Starts a figure with a grid of panels, and returns their axes as a flat list, row after row. `sharex` and \
             `sharey` take true, \"row\" or \"col\".",
            "let axes = subplots(1, 2, sharey = true);\naxes[0].plot([1, 3, 2]);\naxes[1].bar([0, 1], [2, 1]);",
            subplots,
        ),
        Builtin::new(
            "subplot(nrows, ncols, index)",
            "Makes one panel of a grid the current one, counting from 1, and returns its axes.",
            "subplot(1, 2, 1);\nplot([1, 3, 2]);\nsubplot(1, 2, 2);\nplot([2, 1]);",
            subplot,
        ),
        Builtin::new("gca()", "The current axes.", "let axes = gca();\naxes.plot([1, 3, 2]);", |call| {
            Ok(object(target(call)))
        }),
        on_axes(
            "suptitle(label)",
            "Sets a title above all the panels.",
            "plot([1, 3, 2]);\nsuptitle(\"Results\");",
            |call| {
                let (Label(title), panel) = (call.get("label")?, target(call));
                call.session.charts.borrow_mut().touch(&panel);
                panel.figure.borrow_mut().suptitle(&title);
                Ok(Value::UNIT)
            },
        ),
        Builtin::new(
            "tight_layout()",
            "Changes nothing: panels always make room for their labels.",
            "plot([1, 3, 2]);\ntight_layout();",
            |_| Ok(Value::UNIT),
        ),
        Builtin::new("show()", "Shows the figure now, and ends it.", "plot([1, 3, 2]);\nshow();", |call| {
            Ok(state::show(call.session)?.into_value())
        }),
        on_axes(
            "savefig(path, *, dpi = 150, bbox_inches = \"tight\")",
            "Writes the figure as `.png`, `.svg`, an interactive `.html` page that works offline, or plotly `.json`.",
            "plot([1, 3, 2]);\nsavefig(\"loss.png\");",
            |call| {
                let path = call.session.output_path(&call.get::<String>("path")?);
                let (figure, dpi) = (target(call).figure, call.get("dpi")?);
                figure.borrow().save_at(&path, dpi)?;
                Ok(Value::UNIT)
            },
        ),
        Builtin::new(
            "explore(draw, *, start = (), **values)",
            "Calls `draw` with each value of one named parameter, and makes the figure one chart with a slider and steady \
             axes. It opens on the value `start`, or else the first. Pictures and the terminal show three of the values.",
            "let x = linspace(0, 1);\nexplore(|power| plot(x, x ** power), power = [1, 2, 4, 8], start = 2);",
            explore,
        ),
    ],
};

fn sized(call: &Call, mut figure: Figure) -> Result<Rc<RefCell<Figure>>> {
    if let Some(Exactly([width, height])) = call.get("figsize")? {
        figure.set_size(width, height).map_err(|error| call.blame("figsize", error))?;
    }
    Ok(Rc::new(RefCell::new(figure)))
}

fn subplots(call: &mut Call) -> Result<Value> {
    let (rows, columns) = (call.get("nrows")?, call.get("ncols")?);
    let mut figure = Figure::subplots(rows, columns)?;
    for (share, name) in figure.share.iter_mut().zip(["sharex", "sharey"]) {
        *share = match call.get::<Value>(name)?.as_bool() {
            Ok(all) => [Share::None, Share::All][usize::from(all)],
            Err(_) => call.get::<Named<_>>(name)?.0,
        };
    }
    let figure = sized(call, figure)?;
    let panel = |index| Panel { figure: figure.clone(), index };
    select(call.session, panel(rows * columns - 1));
    let is_single = call.given("nrows").is_none() && call.given("ncols").is_none();
    Ok(if is_single {
        object(panel(0))
    } else {
        Value::from_array((0..rows * columns).map(panel).map(object).collect())
    })
}

fn subplot(call: &mut Call) -> Result<Value> {
    let (shape, number): ([usize; 2], usize) = ([call.get("nrows")?, call.get("ncols")?], call.get("index")?);
    let (mut grid, mut figure) = (Figure::subplots(shape[0], shape[1])?, target(call).figure);
    if !(1..=shape[0] * shape[1]).contains(&number) {
        return Err(
            call.blame("index", Error::new(format!("the panels are numbered from 1 to {}", shape[0] * shape[1])))
        );
    }
    if figure.borrow().shape() != shape {
        // `figure(figsize = …)` often comes first.
        let size = figure.borrow().size().filter(|_| figure.borrow().is_empty());
        size.map_or(Ok(()), |[width, height]| grid.set_size(width, height))?;
        figure = Rc::new(RefCell::new(grid));
    }
    let panel = Panel { figure, index: number - 1 };
    select(call.session, panel.clone());
    Ok(object(panel))
}

/// The values' labels, with as few digits as tell them apart.
fn step_labels(values: &[Value]) -> Vec<String> {
    let label = |value: &Value, digits: usize| match value.as_float() {
        Ok(float) if float.fract() != 0.0 => {
            value::format(value, &format!(".{digits}g")).unwrap_or_else(|_| value::text(value))
        }
        Ok(whole) if whole.abs() < 1e15 => whole.to_string(),
        _ => value::text(value),
    };
    let with = |digits| values.iter().map(|value| label(value, digits)).collect::<Vec<_>>();
    let is_clear = |labels: &Vec<String>| labels.windows(2).all(|pair| pair[0] != pair[1]);
    (3..12).map(with).find(is_clear).unwrap_or_else(|| with(12))
}

/// The step that has the value `start`, exactly or as its label rounds it.
fn starting_step(start: &Value, values: &[Value], labels: &[String]) -> Option<usize> {
    let Some(number) = Number::of(start).map(Number::float) else {
        return labels.iter().position(|label| *label == value::text(start));
    };
    let is_near =
        |value: &Value| Number::of(value).is_some_and(|own| (own.float() - number).abs() <= 1e-9 * number.abs());
    values.iter().position(is_near).or_else(|| labels.iter().position(|label| label.parse() == Ok(number)))
}

fn explore(call: &mut Call) -> Result<Value> {
    let draw: Function = call.get("draw")?;
    let (mut options, mut start) = (call.options(), call.given("start").filter(|start| !start.is_unit()).cloned());
    if options.is_empty() {
        // On its own, `start` is the parameter.
        options.extend(start.take().map(|values| ("start", values)));
    }
    let [(name, values)] = &options[..] else {
        bail!("`explore` takes one parameter with its values"; "write explore(|gamma| {{ … }}, gamma = [0.1, 1, 10])");
    };
    if let Some(count) = value::length(values).filter(|count| !(1..=MAX_STEPS).contains(count)) {
        return Err(call.blame(name, Error::new(format!("a slider takes from 1 to {MAX_STEPS} values, not {count}"))));
    }
    let values = Vec::<Value>::from_value(values.clone()).map_err(|error| call.blame(name, error))?;
    let labels = step_labels(&values);
    let Some(first) = start.map_or(Some(0), |start| starting_step(&start, &values, &labels)) else {
        let error = Error::new(format!("`start` is none of the values of {name}"));
        return Err(call.blame("start", error.hint(format!("use one of {}", labels.join(", ")))));
    };
    let mut whole: Option<(Panel, Figure)> = None;
    for (done, (value, label)) in values.iter().zip(labels).enumerate() {
        let drawn = state::try_out(call.session, || draw.call([value.clone()]))?;
        let Some((panel, figure)) = drawn.filter(|drawn| !drawn.1.is_empty()) else {
            bail!("the function drew nothing for {name} = {label}"; "call plot, scatter or another chart function in it");
        };
        match &mut whole {
            Some((_, whole)) => whole.add_step(&label, figure)?,
            None => whole = Some((panel, figure.into_slider(name, &label)?)),
        }
        monitor::progress("explore", done + 1, values.len())?;
    }
    if let Some((panel, mut figure)) = whole {
        figure.start_at(first)?;
        call.session.charts.borrow_mut().touch(&panel);
        panel.figure.replace(figure);
        select(call.session, panel);
    }
    Ok(Value::UNIT)
}
