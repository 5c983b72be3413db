//! The functions that put data on a panel.

use lectern_math::Array;
use lectern_math::array::{Bins, histogram};
use lectern_plot::{Bars, Errors, Note, Scale, Style};

use super::arguments::{Exactly, Label, Named, Numbers, Position, Positions, style, styled, texts};
use super::on_axes;
use super::state::draw;
use super::surfaces::{clabel, contour, imshow, plot_surface};
use crate::builtins::{Call, Group};
use crate::error::Blame;
use crate::value::{FromValue, IntoValue, Number, Value, expected};
use crate::{Error, Result, bail};

pub(in crate::builtins) const DRAWING: Group = Group {
    title: "Charts",
    builtins: &[
        on_axes(
            "plot(*data, color = (), label = (), alpha = (), linestyle = (), linewidth = (), marker = (), markersize = (), **style)",
            "Draws a line: `plot(y)`, `plot(x, y)` or `plot(x, y, \"r--\")`, and more of the same after it. A matrix gives a \
             line for each column.",
            "let x = linspace(0, 6);\nplot(x, sin(x), \"r--\", label = \"sine\");",
            |call| plot(call, &[]),
        ),
        on_axes(
            "semilogx(*data, **style)",
            "As `plot`, with a log x axis.",
            "semilogx([1, 10, 100], [3, 1, 2]);",
            |call| plot(call, &[0]),
        ),
        on_axes("semilogy(*data, **style)", "As `plot`, with a log y axis.", "semilogy([100, 3, 0.1]);", |call| {
            plot(call, &[1])
        }),
        on_axes("loglog(*data, **style)", "As `plot`, with two log axes.", "loglog([1, 10], [1, 1000]);", |call| {
            plot(call, &[0, 1])
        }),
        on_axes(
            "scatter(x, y, s = (), c = (), *, color = (), label = (), alpha = (), marker = (), cmap = (), vmin = (), vmax = (), **style)",
            "Draws a marker at each point. `s` is its area in square points. `c` is a colour, or a number or a group's \
             name for each point; groups get a legend.",
            "let x = rand(30);\nscatter(x, x ** 2, c = x);",
            |call| {
                let (x, y, style): (Positions, Positions, _) = (call.get("x")?, call.get("y")?, style(call)?);
                draw(call, |axes| {
                    let (x, y) = (x.on(&mut axes.x)?, y.on(&mut axes.y)?);
                    axes.scatter(&x, &y, &style)
                })
            },
        ),
        on_axes(
            "errorbar(x, y, yerr = (), xerr = (), fmt = \"\", *, capsize = 0, color = (), label = (), **style)",
            "Draws a line with error bars. An error is one number, one for each point, or two rows: below and above.",
            "errorbar([1, 2, 3], [2, 4, 5], yerr = [0.5, 0.2, 0.8], fmt = \"o-\", capsize = 3);",
            |call| {
                let (x, y, errors): (Positions, Positions, _) = (call.get("x")?, call.get("y")?, errors(call)?);
                let format = match call.get::<String>("fmt")?.as_str() {
                    "none" => Style { linestyle: Some(lectern_plot::Dash::None), ..Style::default() },
                    format => Style::parse(format).map_err(|error| call.blame("fmt", error))?,
                };
                let style = styled(call, format)?;
                draw(call, |axes| {
                    let (x, y) = (x.on(&mut axes.x)?, y.on(&mut axes.y)?);
                    axes.errorbar(&x, &y, errors.clone(), &style)
                })
            },
        ),
        on_axes(
            "bar(x, height, width = 0.8, bottom = 0, *, align = \"center\", tick_label = (), yerr = (), xerr = (), capsize = 0, color = (), label = (), **style)",
            "Draws upright bars at numbers or names.",
            "bar([\"train\", \"test\"], [0.93, 0.81]);",
            |call| bars(call, 0, ["x", "height", "width", "bottom"]),
        ),
        on_axes(
            "barh(y, width, height = 0.8, left = 0, *, align = \"center\", tick_label = (), yerr = (), xerr = (), capsize = 0, color = (), label = (), **style)",
            "Draws level bars at numbers or names.",
            "barh([\"age\", \"weight\"], [-0.2, 1.4]);",
            |call| bars(call, 1, ["y", "width", "height", "left"]),
        ),
        on_axes(
            "hist(x, bins = 10, range = (), density = false, *, cumulative = false, color = (), label = (), alpha = (), **style)",
            "Draws a histogram, leaving out NaN, and returns `[heights, edges]`. `bins` is a count or the edges.",
            "hist(randn(500), bins = 20);",
            hist,
        ),
        on_axes(
            "fill_between(x, y1, y2 = 0, where = (), *, color = (), label = (), alpha = (), **style)",
            "Shades between two curves, or only where the mask `where` holds.",
            "let x = linspace(0, 3);\nfill_between(x, x - 1, x + 1, alpha = 0.3);",
            fill_between,
        ),
        on_axes(
            "imshow(X, cmap = (), *, vmin = (), vmax = (), origin = \"upper\", extent = (), aspect = \"equal\", interpolation = \"nearest\", **style)",
            "Shows a matrix as coloured cells. `extent` is `[left, right, bottom, top]`; `aspect = \"auto\"` fills the panel.",
            "imshow(eye(4), cmap = \"Blues\");\ncolorbar();",
            imshow,
        ),
        on_axes(
            "contour(*data, levels = 7, colors = (), cmap = (), **style)",
            "Draws level curves: `contour(Z)` or `contour(X, Y, Z)`. `levels` is about how many, or their values.",
            "let [X, Y] = meshgrid(linspace(-1, 1), linspace(-1, 1));\ncontour(X, Y, X ** 2 + 3 * Y ** 2);",
            |call| contour(call, false),
        ),
        on_axes(
            "contourf(*data, levels = 7, colors = (), cmap = (), **style)",
            "As `contour`, but colours the bands between the levels.",
            "contourf(outer(arange(5), arange(5)));\ncolorbar();",
            |call| contour(call, true),
        ),
        on_axes(
            "clabel(contours = (), levels = (), *, fmt = (), fontsize = 9, inline = true, colors = (), **style)",
            "Writes their values on the level curves that `contour` gave, or else on the last ones. `fmt` is as in \".2f\" or \"%.2f\".",
            "let [X, Y] = meshgrid(linspace(-1, 1), linspace(-1, 1));\nclabel(contour(X, Y, X ** 2 + 3 * Y ** 2));",
            clabel,
        ),
        on_axes(
            "plot_surface(X, Y, Z, *, path = (), label = (), path_color = (), elev = 30, azim = -60, cmap = (), color = (), alpha = (), **style)",
            "Draws heights over a grid, in a panel that turns in a browser. `path` is a matrix with a row of x and y for each \
             point, which is laid on the surface, or of x, y and z; or a list of such paths, each with its `label`.",
            "let [X, Y] = meshgrid(linspace(-1, 1, 20), linspace(-1, 1, 20));\nplot_surface(X, Y, X ** 2 + 3 * Y ** 2, path = [[-0.9, 0.9], [-0.5, -0.3], [0, 0]]);",
            plot_surface,
        ),
        on_axes(
            "axhline(y = 0, *, color = (), label = (), linestyle = (), linewidth = (), **style)",
            "Draws a level line across the panel.",
            "scatter([1, 2], [-1, 1]);\naxhline(c = \"k\");",
            |call| {
                let (y, style): (Position, _) = (call.get("y")?, style(call)?);
                draw(call, |axes| y.on(&mut axes.y).and_then(|y| axes.axhline(y, &style)))
            },
        ),
        on_axes(
            "axvline(x = 0, *, color = (), label = (), linestyle = (), linewidth = (), **style)",
            "Draws an upright line across the panel.",
            "plot([3, 1, 2]);\naxvline(1, linestyle = \":\");",
            |call| {
                let (x, style): (Position, _) = (call.get("x")?, style(call)?);
                draw(call, |axes| x.on(&mut axes.x).and_then(|x| axes.axvline(x, &style)))
            },
        ),
        on_axes(
            "text(x, y, text, *, ha = \"left\", va = \"bottom\", fontsize = 10, color = (), **style)",
            "Writes at a point of the data. `ha` and `va` say which side of the text lies there.",
            "plot([3, 1, 2]);\ntext(1, 1.5, \"least\", ha = \"center\");",
            |call| note(call, [call.get("x")?, call.get("y")?], None),
        ),
        on_axes(
            "annotate(text, xy, xytext = (), *, arrowprops = (), ha = \"left\", va = \"bottom\", fontsize = 10, color = (), **style)",
            "Labels the point `xy`, with the text at `xytext` if given. Any `arrowprops` draws an arrow between them.",
            "plot([3, 1, 2]);\nannotate(\"least\", [1, 1], xytext = [1.2, 2], arrowprops = #{});",
            |call| {
                let point = |name| {
                    let parts: Vec<Position> = call.get(name)?;
                    parts.try_into().map_err(|_| call.blame(name, Error::new(format!("`{name}` must be [x, y]"))))
                };
                let is_moved = call.get::<Option<Value>>("xytext")?.is_some();
                let arrow = call.get::<Option<Value>>("arrowprops")?.filter(|_| is_moved).map(|_| point("xy"));
                note(call, point(if is_moved { "xytext" } else { "xy" })?, arrow.transpose()?)
            },
        ),
    ],
};

/// The lines in an argument of `plot`: one for each column of a matrix.
fn columns(value: Value) -> Result<Vec<Positions>> {
    let array = Array::from_value(value.clone()).ok().filter(|array| matches!(array.shape(), [(2..), (2..)]));
    let Some(array) = array else { return Ok(vec![Positions::from_value(value)?]) };
    let matrix = array.into_numbers()?.into_matrix()?;
    lectern_plot::Axes::default().check_room(matrix.len())?;
    Ok(matrix.columns().into_iter().map(|column| Positions::Numbers(column.to_vec())).collect())
}

fn plot(call: &mut Call, logarithmic: &[usize]) -> Result<Value> {
    let first = usize::from(call.receiver.is_some());
    let mut data = call.rest::<Value>()?.into_iter().zip(first..).peekable();
    let is_format = |entry: &(Value, usize)| entry.0.is_string() || entry.0.is_char();
    let read = |(value, at): (Value, usize)| columns(value).map_err(|error| error.blame(Blame::Position(at)));
    let mut groups = Vec::new();
    while let Some(one) = data.next() {
        let (one, other) = (read(one)?, data.next_if(|entry| !is_format(entry)).map(read).transpose()?);
        let format = data.next_if(is_format).map_or(Ok(Style::default()), |(format, at)| {
            Style::parse(&format.to_string()).map_err(|error| Error::from(error).blame(Blame::Position(at)))
        })?;
        let (xs, ys) = match other {
            Some(ys) => (one, ys),
            None => (vec![Positions::counting(one[0].len())], one),
        };
        if xs.len() > 1 && ys.len() > 1 && xs.len() != ys.len() {
            bail!("x has {} columns but y has {}", xs.len(), ys.len(); "give one x for all the lines, or one for each");
        }
        groups.push((xs, ys, styled(call, format)?));
    }
    if groups.is_empty() {
        bail!("`{}` has nothing to draw", call.name(); "give it y, or x and y");
    }
    let lines = groups.iter().map(|(xs, ys, _)| xs.len().max(ys.len())).sum::<usize>();
    let label = if call.name() == "plot" { call.get::<Value>("label")? } else { Value::UNIT };
    let labels = Vec::from_value(label).map(texts).ok().filter(|labels| labels.len() == lines).unwrap_or_default();
    draw(call, |axes| {
        let mut labels = labels.iter();
        for (xs, ys, style) in &groups {
            for line in 0..xs.len().max(ys.len()) {
                let (x, y) = (xs[line % xs.len()].on(&mut axes.x)?, ys[line % ys.len()].on(&mut axes.y)?);
                axes.plot(&x, &y, &labels.next().into_iter().fold(style.clone(), Style::label))?;
            }
        }
        logarithmic.iter().for_each(|&direction| axes.axis(direction).scale = Scale::Log);
        Ok(())
    })
}

fn errors(call: &Call) -> Result<Errors> {
    let reach = |name| -> Result<[Vec<f64>; 2]> {
        let value: Value = call.get(name)?;
        if Array::from_value(value.clone()).is_ok_and(|array| matches!(array.shape(), [2, (2..)])) {
            let mut rows = call.get::<Vec<Numbers>>(name)?.into_iter().map(|row| row.0);
            return Ok([(); 2].map(|()| rows.next().unwrap_or_default()));
        }
        let both = call.get::<Option<Numbers>>(name)?.unwrap_or_default().0;
        Ok([both.clone(), both])
    };
    Ok(Errors { x: reach("xerr")?, y: reach("yerr")?, capsize: call.get("capsize")? })
}

/// Whether the text argument `name` is the second of its two choices.
pub(super) fn is_second(call: &Call, name: &str, [first, second]: [&str; 2]) -> Result<bool> {
    match call.get::<String>(name)? {
        given if given == first || given == second => Ok(given == second),
        given => Err(call.blame(name, expected(&format!("{first:?} or {second:?}"), &given.into()))),
    }
}

fn bars(call: &Call, direction: usize, [at, length, width, base]: [&str; 4]) -> Result<Value> {
    let (at, Numbers(lengths), style): (Positions, _, _) = (call.get(at)?, call.get(length)?, style(call)?);
    let (Numbers(widths), Numbers(bases)) = (call.get(width)?, call.get(base)?);
    let from_edge = is_second(call, "align", ["center", "edge"])?;
    let bars = Bars { widths, bases, horizontal: direction == 1, from_edge, errors: errors(call)? };
    let names = call.get::<Option<_>>("tick_label")?.map(texts);
    draw(call, |axes| {
        let at = at.on(axes.axis(direction))?;
        names.iter().try_for_each(|names| axes.axis(direction).set_ticks(&at, Some(names)))?;
        axes.bar(&at, &lengths, &bars, &style)
    })
}

fn hist(call: &mut Call) -> Result<Value> {
    let Numbers(mut values) = call.get("x")?;
    values.retain(|value| !value.is_nan());
    let bins = match Number::of(&call.get("bins")?) {
        Some(_) => Bins::Even(call.get("bins")?, call.get::<Option<Exactly<2>>>("range")?.map(|range| range.0.into())),
        None => Bins::Edges(call.get::<Numbers>("bins")?.0),
    };
    if let Bins::Even(count, _) = bins {
        lectern_plot::Axes::default().check_room(count).map_err(|error| call.blame("bins", error))?;
    }
    let (density, cumulative): (bool, bool) = (call.get("density")?, call.get("cumulative")?);
    let values = Array::from(values);
    let count = |bins| -> Result<_> {
        let [heights, edges] = histogram(&values, bins, density && !cumulative)?;
        Ok((heights.to_vec()?, edges.to_vec()?))
    };
    let is_automatic = matches!(bins, Bins::Even(_, None));
    let (mut heights, mut edges) = count(bins)?;
    let (low, high) = (edges[0], edges[edges.len() - 1]);
    if is_automatic && high - low <= low.abs() * 1e-12 {
        // Values that differ only by rounding are binned as equal ones are, since bars between them would have no width.
        let reach = (low.abs() * 1e-6).max(0.5);
        (heights, edges) = count(Bins::Even(heights.len(), Some((low - reach, low + reach))))?;
    }
    if cumulative {
        let (total, mut sum) = (if density { heights.iter().sum() } else { 1.0 }, 0.0);
        for height in &mut heights {
            sum += *height;
            *height = sum / total;
        }
    }
    let style = style(call)?;
    _ = draw(call, |axes| axes.hist(&edges, &heights, &style))?;
    Ok((Array::from(heights), Array::from(edges)).into_value())
}

fn fill_between(call: &mut Call) -> Result<Value> {
    let (x, Numbers(y1), Numbers(y2)): (Positions, _, _) = (call.get("x")?, call.get("y1")?, call.get("y2")?);
    let mask = call.get::<Option<Numbers>>("where")?.map(|mask| mask.0);
    if let Some(mask) = mask.as_ref().filter(|mask| mask.len() != x.len()) {
        return Err(
            call.blame("where", Error::new(format!("`where` has {} values for {} points", mask.len(), x.len())))
        );
    }
    let style = style(call)?;
    draw(call, |axes| {
        let mut x = x.on(&mut axes.x)?;
        x.iter_mut().zip(mask.iter().flatten()).filter(|(_, shown)| **shown == 0.0).for_each(|(x, _)| *x = f64::NAN);
        axes.fill_between(&x, &y1, &y2, &style)
    })
}

fn note(call: &Call, at: [Position; 2], arrow_to: Option<[Position; 2]>) -> Result<Value> {
    let (Label(text), Named(across), Named(down)) = (call.get("text")?, call.get("ha")?, call.get("va")?);
    let (size, style) = (call.get("fontsize")?, style(call)?);
    draw(call, |axes| {
        let mut place = |[x, y]: &[Position; 2]| Ok([x.on(&mut axes.x)?, y.on(&mut axes.y)?]);
        let (at, arrow_to) = (place(&at)?, arrow_to.as_ref().map(place).transpose()?);
        axes.text(Note { text: text.clone(), at, align: [across, down], size, arrow_to }, &style)
    })
}
