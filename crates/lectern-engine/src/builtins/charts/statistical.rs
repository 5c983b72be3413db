//! Charts of samples, tables and classifiers.

use lectern_math::Array;
use lectern_math::array::{Bins, histogram, linspace, meshgrid};
use lectern_plot::{Axes, Color, Figure, Grid, Marker, Share, Spread, Style};
use lectern_table::{Codes, Column, Groups, Lowess, Table, Values};

use super::arguments::{Exactly, Numbers, style, texts};
use super::on_axes;
use super::state::{Panel, draw, start_figure, target};
use crate::builtins::{self, Arguments, Builtin, Call, Declared, Group};
use crate::value::{FromValue, Function, Instance, IntoValue, Value, downcast, object};
use crate::{Error, Result, bail};

pub(in crate::builtins) const STATISTICAL: Group = Group {
    title: "Charts of data and models",
    builtins: &[
        on_axes(
            "boxplot(x, column = (), *, by = (), tick_labels = (), labels = (), positions = (), widths = 0.5, whis = 1.5, vert = true, showfliers = true, color = (), label = (), **style)",
            "Draws the quartiles of a vector, of each in a list, or of each column of a matrix or table, leaving out NaN. `by` \
             gives a box for each group. Whiskers reach the last values within `whis` times the box's length.",
            "let t = read_csv(sample_path(\"bike_hire.csv\"));\nboxplot(t, \"hires\", by = \"weather\");",
            boxplot,
        ),
        Builtin::new(
            "scatter_matrix(t, *, c = (), bins = 10, alpha = 0.6, s = 9, figsize = (), **style)",
            "Starts a figure with each number column against each other, and histograms on the diagonal. `c` is a group \
             for each row, or the name of such a column. Returns the axes, row after row.",
            "let t = read_csv(sample_path(\"bike_hire.csv\"));\nscatter_matrix(t[[\"wind\", \"hires\"]], c = t.weather);",
            scatter_matrix,
        ),
        on_axes(
            "plot_decision_regions(model, X, y = (), *, resolution = 300, alpha = 0.25, **style)",
            "Shades the plane by what a fitted classifier, or a function of a matrix of rows, predicts there, and draws the \
             points of the two columns of `X` by their class `y`.",
            "let X = randn(40, 2);\nplot_decision_regions(|P| P[:, 0] > P[:, 1] ** 2, X, X[:, 0] > 0.5);",
            decision_regions,
        ),
        Builtin::new(
            "lowess(endog, exog, frac = 0.6666666666666666, it = 3, delta = 0, *, xvals = (), return_sorted = true)",
            "A smooth line through y (`endog`, which comes first) against x, as two columns sorted by x. Each point of it is a \
             line fitted to the nearest `frac` of the data, `it` more times with less weight on outliers. With `xvals` or \
             `return_sorted = false`, only its heights.",
            "let x = 6 * rand(50); let y = sin(x) + 0.3 * randn(50);\nlet s = lowess(y, x, frac = 0.3);\nplot(s[:, 0], s[:, 1]);",
            lowess,
        ),
    ],
};

/// No more classes than this can be told apart by their colours and markers.
const MAX_CLASSES: usize = 30;

/// A table's number columns, or those of a matrix, which have no names.
fn number_columns(value: Value) -> Result<Vec<(Option<String>, Vec<f64>)>> {
    let Some(table) = downcast::<Table>(&value) else {
        let matrix = Array::from_value(value)?.into_matrix()?;
        Axes::default().check_room(matrix.ncols())?;
        return Ok(matrix.columns().into_iter().map(|column| (None, column.to_vec())).collect());
    };
    let numbers = table.columns().filter(|column| column.values.kind() == "number");
    numbers.map(|column| Ok((Some(column.name.clone()), column.numbers()?.to_vec()?))).collect()
}

/// A key for each of `rows` rows, with its name if it has one. A text names a column of `table`.
fn keys(given: Value, table: Option<&Table>, rows: usize) -> Result<(Column, Option<String>)> {
    let is_named = given.is_string() || downcast::<Column>(&given).is_some();
    let column = match table.filter(|_| given.is_string()) {
        Some(table) => table.column(&given.to_string())?,
        None => Column::from_value(given)?,
    };
    if column.values.len() != rows {
        bail!("there are {} groups' names for {rows} values", column.values.len(); "give one for each value; for two text columns at once, write t.a + \" \" + t.b");
    }
    let name = is_named.then(|| column.name.clone());
    Ok((column, name))
}

/// The name and rows of each group, in the order of their keys.
fn classes(keys: &Column, most: usize) -> Result<Vec<(String, Vec<usize>)>> {
    let groups = Groups::new(std::slice::from_ref(keys), true, false)?;
    if groups.len() > most {
        bail!("{} different values are too many to draw as groups", groups.len();
            "give classes or categories; `qcut(x, 4)` makes them of measurements");
    }
    let names = groups.keys().column_at(0).values;
    (0..groups.len()).map(|group| Ok((names.cell(group)?.plain_text().into_owned(), groups.rows(group)?))).collect()
}

fn picked(values: &[f64], rows: &[usize]) -> Vec<f64> {
    rows.iter().map(|&row| values[row]).collect()
}

/// `base` in the colour and marker of a class.
fn class_style(base: &Style, class: usize) -> Style {
    let marker = base.marker.unwrap_or([Marker::Circle, Marker::Square, Marker::Up][class % 3]);
    let color = base.colors.iter().cycle().nth(class).copied().unwrap_or(Color::cycle(class));
    Style { colors: Vec::new(), ..base.clone() }.color(color).marker(marker)
}

/// A class's name is data, so a leading underscore must not hide it from the legend.
fn legend_label(name: &str) -> String {
    if name.starts_with('_') { format!(" {name}") } else { name.to_owned() }
}

/// The quartiles, Tukey's whiskers, and the values beyond them.
fn spread(mut values: Vec<f64>, reach: f64) -> Result<([f64; 5], Vec<f64>)> {
    values.retain(|value| !value.is_nan());
    if values.is_empty() {
        return Ok(([f64::NAN; 5], values));
    }
    if values.iter().any(|value| value.is_infinite()) {
        bail!("an infinite value has no place in a box plot"; "leave such values out with x[isfinite(x)]");
    }
    let quartiles = Array::from(values.clone()).quantile(Array::from(vec![0.25, 0.5, 0.75]).into(), None)?;
    let [first, median, third] = quartiles.into_array().to_vec()?[..] else { unreachable!("three were asked for") };
    let fence = if reach.is_infinite() { reach } else { reach * (third - first) };
    let (inside, outliers): (Vec<_>, Vec<_>) = values.iter().partition(|&&x| first - fence <= x && x <= third + fence);
    let (low, high) = (inside.iter().copied().fold(first, f64::min), inside.iter().copied().fold(third, f64::max));
    Ok(([low, first, median, third, high], outliers))
}

fn boxplot(call: &mut Call) -> Result<Value> {
    let (mut x, by) = (call.get::<Value>("x")?, call.get::<Option<Value>>("by")?);
    let table = downcast::<Table>(&x);
    match (&table, call.get::<Option<Value>>("column")?) {
        (Some(table), Some(names)) => {
            let chosen = table.select(&builtins::arrays::OneOrMore::from_value(names)?.0)?;
            chosen.columns().try_for_each(|column| column.numbers().map(drop))?;
            x = chosen.into_value();
        }
        (None, Some(_)) => {
            bail!("only a table has columns to name"; "for a box for each group, write boxplot(x, by = groups)")
        }
        _ => {}
    }
    let is_list =
        x.as_array_ref().is_ok_and(|list| list.first().is_some_and(|first| first.is_array() || first.is_variant()));
    let mut samples = match is_list {
        true => call.get::<Vec<Numbers>>("x")?.into_iter().map(|sample| (None, sample.0)).collect(),
        false => number_columns(x).map_err(|error| call.blame("x", error))?,
    };
    let mut titles = [None, None];
    if let Some(by) = by {
        samples.retain(|sample| !by.is_string() || sample.0 != Some(by.to_string()));
        let [(name, values)] = &samples[..] else {
            bail!("`by` divides one column into groups, but there are {}", samples.len();
                "choose one, as in boxplot(t, \"price\", by = \"kind\")");
        };
        let (keys, key_name) = keys(by, table.as_deref(), values.len()).map_err(|error| call.blame("by", error))?;
        titles = [key_name, name.clone()];
        samples = classes(&keys, 1000)?.into_iter().map(|(name, rows)| (Some(name), picked(values, &rows))).collect();
    }
    if samples.is_empty() {
        bail!("there are no numbers to draw boxes of");
    }
    Axes::default().check_room(100 * samples.len())?;
    let names = call.get::<Option<_>>("tick_labels")?.or(call.get("labels")?).map(texts);
    let positions = call.get::<Option<Numbers>>("positions")?.map(|positions| positions.0);
    if let Some(count) =
        names.iter().map(Vec::len).chain(positions.iter().map(Vec::len)).find(|&count| count != samples.len())
    {
        bail!("there are {count} labels or positions for {} boxes", samples.len());
    }
    let (reach, shows_outliers, is_upright): (f64, bool, bool) =
        (call.get("whis")?, call.get("showfliers")?, call.get("vert")?);
    if reach.is_nan() || reach < 0.0 {
        bail!("whis is a multiple of the box's length, and cannot be {reach}");
    }
    let one = |(at, (name, values)): (usize, (Option<String>, _))| {
        let (position, (marks, outliers)) =
            (positions.as_ref().map_or(at as f64 + 1.0, |all| all[at]), spread(values, reach)?);
        let name = names.as_ref().map(|all| all[at].clone()).or(name).unwrap_or_else(|| position.to_string());
        Ok(Spread { name, position, marks, outliers: if shows_outliers { outliers } else { Vec::new() } })
    };
    let boxes = samples.into_iter().enumerate().map(one).collect::<Result<Vec<_>>>()?;
    let (width, style) = (call.get("widths")?, style(call)?);
    titles.rotate_left(usize::from(!is_upright));
    draw(call, |axes| axes.boxplot(&boxes, width, !is_upright, &style).map(|()| name_axes(axes, &titles)))
}

/// Labels the axes that have no label yet.
fn name_axes(axes: &mut Axes, names: &[Option<String>]) {
    for (direction, name) in names.iter().enumerate() {
        if let Some(name) = name.as_ref().filter(|_| axes.axis(direction).label.is_empty()) {
            axes.axis(direction).label.clone_from(name);
        }
    }
}

fn scatter_matrix(call: &mut Call) -> Result<Value> {
    let (data, by) = (call.get::<Value>("t")?, call.get::<Option<Value>>("c")?);
    let mut columns = number_columns(data.clone()).map_err(|error| call.blame("t", error))?;
    columns.retain(|column| !by.as_ref().is_some_and(|by| by.is_string() && column.0 == Some(by.to_string())));
    let count = columns.len();
    if !(2..=20).contains(&count) {
        bail!("a scatter matrix shows 2 to 20 number columns, but there are {count}"; "choose some, as in t[[\"a\", \"b\"]]");
    }
    let rows = columns[0].1.len();
    let groups = match by {
        None => vec![(String::new(), (0..rows).collect())],
        Some(by) => keys(by, downcast::<Table>(&data).as_deref(), rows)
            .and_then(|keys| classes(&keys.0, MAX_CLASSES))
            .map_err(|error| call.blame("c", error))?,
    };
    let bins = call.get("bins")?;
    Axes::default().check_room(usize::max(bins, rows).saturating_mul(count * (count - 1)))?;
    let mut base = super::arguments::styled_except(call, Style::default(), "c")?;
    base.colors.extend(base.color);
    base.alpha = Some(call.get("alpha")?);
    if base.sizes.len() != 1 {
        base.sizes = vec![call.get::<f64>("s")?.sqrt()];
    }
    let mut figure = Figure::subplots(count, count)?;
    (figure.share, figure.keeps_grid) = ([Share::Column, Share::Row], true);
    let side = (2.0 * count as f64).clamp(6.0, 10.0).max(1.2 * count as f64);
    let Exactly([width, height]) = call.get::<Option<_>>("figsize")?.unwrap_or(Exactly([side, side]));
    figure.set_size(width, height).map_err(|error| call.blame("figsize", error))?;
    let name = |at: usize| columns[at].0.clone().unwrap_or_else(|| format!("x{at}"));
    for (row, column) in (0..count * count).map(|index| (index / count, index % count)) {
        figure.draw(row * count + column, &mut |axes| {
            name_axes(axes, &[(row + 1 == count).then(|| name(column)), (column == 0).then(|| name(row))]);
            if row == column {
                return histograms(axes, &columns[row].1, &groups, bins, &base, row + 1 == count);
            }
            groups.iter().enumerate().try_for_each(|(class, (_, rows))| {
                axes.scatter(
                    &picked(&columns[column].1, rows),
                    &picked(&columns[row].1, rows),
                    &class_style(&base, class),
                )
            })
        })?;
    }
    start_figure(call.session, figure);
    let figure = target(call).figure;
    Ok((0..count * count).map(|index| object(Panel { figure: figure.clone(), index })).collect())
}

/// As in pandas, they are stretched over the column's own range, which the panels beside them show.
fn histograms(
    axes: &mut Axes,
    values: &[f64],
    groups: &[(String, Vec<usize>)],
    bins: usize,
    base: &Style,
    has_legend: bool,
) -> lectern_host::Result<()> {
    let finite = |values: &[f64]| Array::from(values.iter().copied().filter(|x| x.is_finite()).collect::<Vec<_>>());
    let edges = histogram(&finite(values), Bins::Even(bins, None), false)?[1].to_vec()?;
    let count =
        |rows: &[usize]| histogram(&finite(&picked(values, rows)), Bins::Edges(edges.clone()), false)?[0].to_vec();
    let counts = groups.iter().map(|group| count(&group.1)).collect::<lectern_host::Result<Vec<_>>>()?;
    let (tallest, low, high) = (counts.iter().flatten().copied().fold(1.0, f64::max), edges[0], edges[bins]);
    let steps: Vec<_> = edges.windows(2).flatten().copied().collect();
    for (class, (counts, (name, _))) in counts.iter().zip(groups).enumerate() {
        let tops: Vec<_> = counts.iter().flat_map(|count| [low + (high - low) * (count / tallest); 2]).collect();
        let style = Style { label: has_legend.then(|| legend_label(name)), ..class_style(base, class) };
        axes.fill_between(&steps, &tops, &[low], &style.alpha(0.5))?;
    }
    if has_legend {
        axes.legend();
    }
    Ok(())
}

/// What a model, a script's own object or a function predicts.
fn predict(call: &Call, model: &Value, rows: Value) -> Result<Value> {
    if model.is_fnptr() {
        return Function::from_value(model.clone())?.call([rows]);
    }
    if let Some(method) = downcast::<Instance>(model).and_then(|own| own.field("predict")) {
        return Function::from_value(method?)?.call_on(&mut model.clone(), [rows]);
    }
    let declared = Declared::choose(builtins::named("predict"), Some(model)).expect("`predict` is a built-in");
    Call::run(call.session, declared, &mut Arguments::from_iter([model.clone(), rows]))
}

fn decision_regions(call: &mut Call) -> Result<Value> {
    let mut given = [call.get::<Value>("model")?, call.get("X")?, call.get("y")?];
    // mlxtend has the model last.
    if given[0].is::<Array>() || given[0].is_array() || downcast::<Table>(&given[0]).is_some() {
        given.rotate_right(1);
    }
    let [model, data, labels] = given;
    let (table, matrix) = (downcast::<Table>(&data), Array::from_value(data.clone())?.into_matrix()?);
    if matrix.ncols() != 2 {
        bail!("regions can be drawn for two features, but X has {}", matrix.ncols();
            "fit a model on two columns, such as X[:, :2] or those of PCA(2), and draw that one");
    }
    let points = [0, 1].map(|i| matrix.column(i).to_vec());
    let side: usize = call.get("resolution")?;
    if !(2..=2000).contains(&side) {
        return Err(
            call.blame("resolution", Error::new("resolution is the number of points along a side, from 2 to 2000"))
        );
    }
    let [across, up] = [span(&points[0], side)?, span(&points[1], side)?];
    let nodes =
        meshgrid(&across, &up)?.map(|plane| plane.ravel()).into_iter().collect::<lectern_host::Result<Vec<_>>>()?;
    let names: Vec<_> = table.iter().flat_map(|table| table.names().map(str::to_owned)).collect();
    let rows = match table {
        Some(_) if !model.is_fnptr() => {
            Table::new(names.iter().cloned().zip(nodes.into_iter().map(Values::Numbers)).collect())?.into_value()
        }
        _ => lectern_math::array::column_stack(&nodes)?.into_value(),
    };
    let predicted =
        Column::from_value(predict(call, &model, rows)?).map_err(|error| error.context("the prediction"))?.values;
    if predicted.len() != side * side {
        bail!("the model gave {} predictions for {} rows", predicted.len(), side * side; "it must give one class for each row");
    }
    let labels = if labels.is_unit() { None } else { Some(keys(labels, None, matrix.nrows())?.0.values) };
    let parts = [(Some(&predicted), predicted.len()), (labels.as_ref(), matrix.nrows())];
    let all = Values::chained_with_gaps("class", &parts)
        .map_err(|error| error.hint("`y` must hold the classes that the model predicts"))?;
    let codes = Codes::of(&all)?;
    if codes.len() > MAX_CLASSES {
        bail!("{} different values are too many to be classes", codes.len();
            "give a classifier, or a function such as |P| model.predict(P) > 0.5; for a regressor, use contourf");
    }
    let (cells, of_points) = codes.of_row.split_at(side * side);
    let cells: Vec<_> = cells.iter().map(|&code| f64::from(code)).collect();
    let class_names =
        codes.first.iter().map(|&row| Ok(all.cell(row)?.plain_text().into_owned())).collect::<Result<Vec<_>>>()?;
    let (base, alpha, across, up) = (style(call)?, call.get("alpha")?, across.to_vec()?, up.to_vec()?);
    let base = Style { alpha: None, edgecolor: base.edgecolor.or(Some(Color::WHITE)), ..base };
    let names: Vec<_> = names.into_iter().map(Some).collect();
    draw(call, |axes| {
        let mut drawn = axes.clone();
        for (class, name) in class_names.iter().enumerate() {
            let rows: Vec<_> = (0..of_points.len()).filter(|&row| of_points[row] as usize == class).collect();
            let own = class_style(&base, class).label(legend_label(name));
            let shade = Style {
                color: own.color,
                edgecolor: own.color,
                label: own.label.clone().filter(|_| rows.is_empty()),
                ..Style::default()
            };
            drawn.region(&across, &up, Grid::new(&cells, side, side)?, class as f64, name, &shade.alpha(alpha))?;
            if !rows.is_empty() {
                drawn.scatter(&picked(&points[0], &rows), &picked(&points[1], &rows), &own)?;
            }
        }
        name_axes(drawn.legend(), &names);
        *axes = drawn;
        Ok(())
    })
}

/// Even steps over the values, and a tenth of their range beyond each end.
fn span(values: &[f64], steps: usize) -> Result<Array> {
    let finite = || values.iter().copied().filter(|x| x.is_finite());
    let Some((low, high)) = finite().reduce(f64::min).zip(finite().reduce(f64::max)) else {
        bail!("X has no points to draw the regions around");
    };
    let margin = if low < high { high / 10.0 - low / 10.0 } else { (low.abs() / 10.0).max(1.0) };
    Ok(linspace(low - margin, high + margin, steps, true)?)
}

fn lowess(call: &mut Call) -> Result<Value> {
    let (Numbers(y), Numbers(x)) = (call.get("endog")?, call.get("exog")?);
    if x.len() != y.len() {
        bail!("there are {} values of y for {} of x", y.len(), x.len());
    }
    let smoother = Lowess { frac: call.get("frac")?, rounds: call.get("it")?, delta: call.get("delta")? };
    let mut rows = Array::from(x.clone()).argsort(None)?.positions(x.len(), "points")?;
    rows.retain(|&row| x[row].is_finite() && y[row].is_finite());
    let (sorted, places) = (picked(&x, &rows), call.get::<Option<Numbers>>("xvals")?.map(|places| places.0));
    let mut heights = smoother.smooth(&sorted, &picked(&y, &rows), places.as_deref())?;
    if places.is_none() && call.get("return_sorted")? {
        return Ok(lectern_math::array::column_stack(&[sorted.into(), heights.into()])?.into_value());
    }
    if places.is_none() {
        let in_order = std::mem::replace(&mut heights, vec![f64::NAN; x.len()]);
        rows.iter().zip(in_order).for_each(|(&row, height)| heights[row] = height);
    }
    Ok(Array::from(heights).into_value())
}
