//! Charts of a matrix: images, level curves and surfaces.

use lectern_math::Array;
use lectern_plot::{Camera, Grid, Levels, Style};

use super::arguments::{Exactly, Label, Named, Numbers, style, texts};
use super::drawing::is_second;
use super::state::{Panel, draw, draw_on, target};
use crate::builtins::Call;
use crate::builtins::arrays::OneOrMore;
use crate::value::{self, FromValue, Number, Object, Value, downcast, expected, object};
use crate::{Result, bail};

/// A matrix laid out row after row.
struct Rows(ndarray::ArcArray2<f64>);

impl FromValue for Rows {
    fn from_value(value: Value) -> Result<Self> {
        let array = Array::from_value(value.clone())?.into_numbers()?;
        if array.is_vector() {
            return Err(expected("a matrix", &value).hint("give it rows and columns with reshape"));
        }
        let matrix = array.into_matrix()?;
        if matrix.is_standard_layout() {
            return Ok(Self(matrix));
        }
        lectern_host::memory::check(matrix.nrows(), matrix.ncols(), "a copy of this matrix")?;
        Ok(Self(matrix.as_standard_layout().into_owned().into_shared()))
    }
}

impl Rows {
    fn values(&self) -> &[f64] {
        self.0.as_slice().unwrap_or_default()
    }

    fn grid(&self) -> lectern_host::Result<Grid<'_>> {
        Grid::new(self.values(), self.0.nrows(), self.0.ncols())
    }
}

/// The numbers of a vector, or of a matrix row after row.
struct Flat(Vec<f64>);

impl FromValue for Flat {
    fn from_value(value: Value) -> Result<Self> {
        match Rows::from_value(value.clone()) {
            Ok(rows) => Ok(Self(rows.values().to_vec())),
            Err(_) => Numbers::from_value(value).map(|numbers| Self(numbers.0)),
        }
    }
}

pub(super) fn imshow(call: &mut Call) -> Result<Value> {
    let (rows, Named(origin), style): (Rows, _, _) = (call.get("X")?, call.get("origin")?, style(call)?);
    let extent = call.get::<Option<Exactly<4>>>("extent")?.map(|extent| extent.0);
    let equal = is_second(call, "aspect", ["auto", "equal"])?;
    // Both mean that cells keep their edges, which is the only way they are drawn.
    is_second(call, "interpolation", ["nearest", "none"])?;
    draw(call, |axes| {
        axes.imshow(rows.grid()?, origin, extent, &style)?;
        axes.equal = equal;
        Ok(())
    })
}

pub(super) fn contour(call: &mut Call, filled: bool) -> Result<Value> {
    let mut data = call.rest::<Value>()?;
    let levels = if data.len() % 2 == 0 { data.pop() } else { None }.map_or_else(|| call.get("levels"), Ok)?;
    let levels = match Number::of(&levels) {
        Some(_) => Levels::Count(usize::from_value(levels).map_err(|error| error.context("levels"))?),
        None => Levels::At(Numbers::from_value(levels).map_err(|error| error.context("levels"))?.0),
    };
    let flat = |value: &Value| Flat::from_value(value.clone()).map(|flat| flat.0);
    let counting = |count: usize| (0..count).map(|index| index as f64).collect();
    let (x, y, z) = match &data[..] {
        [z] => Rows::from_value(z.clone()).map(|z| (counting(z.0.ncols()), counting(z.0.nrows()), z))?,
        [x, y, z] => (flat(x)?, flat(y)?, Rows::from_value(z.clone())?),
        _ => bail!("`{}` takes Z, or X, Y and Z", call.name()),
    };
    let (style, method) =
        (style(call)?, if filled { lectern_plot::Axes::contourf } else { lectern_plot::Axes::contour });
    let mut drawing = 0;
    let nothing = draw(call, |axes| {
        drawing = axes.contours();
        method(axes, &x, &y, z.grid()?, &levels, &style)
    })?;
    Ok(if filled { nothing } else { object(Curves { panel: target(call), drawing }) })
}

/// What `contour` gives, for `clabel`.
struct Curves {
    panel: Panel,
    drawing: usize,
}

impl Object for Curves {
    fn kind(&self) -> &'static str {
        "contours"
    }

    fn text(&self) -> String {
        format!("contours on {}", self.panel.text())
    }
}

pub(super) fn clabel(call: &mut Call) -> Result<Value> {
    let given = call.get::<Value>("contours")?;
    let curves = downcast::<Curves>(&given);
    if curves.is_none() && !given.is_unit() {
        return Err(call.blame("contours", expected("what `contour` gave", &given)));
    }
    let (only, size, style) = (call.get::<Option<Numbers>>("levels")?, call.get("fontsize")?, style(call)?);
    let format = call.get::<Option<String>>("fmt")?;
    let written = |level: f64, format: &str| {
        // pyplot's "%.1f°" has words around the number.
        let (before, rest) = format.split_once('%').filter(|parts| !parts.1.is_empty()).unwrap_or(("", format));
        let (spec, after) = rest.split_at(
            rest.find(char::is_alphabetic).filter(|&at| rest.is_char_boundary(at + 1)).map_or(rest.len(), |at| at + 1),
        );
        let is_whole = spec.ends_with(['d', 'i']);
        let number = value::format(&level.into(), if is_whole { ".0f" } else { spec })?;
        Ok::<_, crate::Error>(format!("{before}{}{}", number.trim().replace('-', "−"), after.replace("%%", "%")))
    };
    format.iter().try_for_each(|format| written(0.0, format).map(drop)).map_err(|error| call.blame("fmt", error))?;
    let name = |level: f64, usual: String| {
        let is_near = |wanted: &f64| (wanted - level).abs() <= 1e-9 * level.abs();
        let text = format.as_ref().and_then(|format| written(level, format).ok()).unwrap_or(usual);
        only.as_ref().is_none_or(|only| only.0.iter().any(is_near)).then_some(text)
    };
    let panel = curves.as_ref().map_or_else(|| target(call), |curves| curves.panel.clone());
    draw_on(call, &panel, &mut |axes| {
        let drawing = curves.as_ref().map_or(axes.contours().saturating_sub(1), |curves| curves.drawing);
        axes.clabel(drawing, &name, size, &style)
    })
}

pub(super) fn plot_surface(call: &mut Call) -> Result<Value> {
    let (Flat(x), Flat(y), z): (_, _, Rows) = (call.get("X")?, call.get("Y")?, call.get("Z")?);
    let (camera, style) = (Camera { elev: call.get("elev")?, azim: call.get("azim")? }, style(call)?);
    let paths = match call.get::<Option<Value>>("path")? {
        None => Vec::new(),
        Some(several) if Vec::<Rows>::from_value(several.clone()).is_ok() => call.get("path")?,
        Some(_) => vec![call.get::<Rows>("path")?],
    };
    let spots = |path: &Rows| {
        let width = path.0.ncols();
        if width != 2 && width != 3 {
            bail!("a path has a row for each point, with x and y or with x, y and z, but this one has {width} columns");
        }
        lectern_plot::Axes::default().check_room(path.0.nrows())?;
        let spot = |row: &[f64]| {
            lectern_host::monitor::interrupt().check()?;
            Ok([row[0], row[1], if width == 3 { row[2] } else { z.grid()?.height_at(&x, &y, [row[0], row[1]])? }])
        };
        path.values().chunks(width).map(spot).collect::<Result<Vec<_>>>()
    };
    let paths = paths.iter().map(spots).collect::<Result<Vec<_>>>().map_err(|error| call.blame("path", error))?;
    let labels = texts(call.get::<Option<OneOrMore<Label>>>("label")?.map_or(Vec::new(), |labels| labels.0));
    let colors = super::arguments::colors(call.get("path_color")?).map_err(|error| call.blame("path_color", error))?;
    draw(call, |axes| {
        let mut drawn = axes.clone();
        drawn.plot_surface(&x, &y, z.grid()?, camera, &style)?;
        for (at, path) in paths.iter().enumerate() {
            let (label, color) = (labels.get(at).cloned(), colors.iter().cycle().nth(at).copied());
            drawn.plot_path(path, &Style { label, color, sizes: style.sizes.clone(), ..Style::default() })?;
        }
        *axes = drawn;
        Ok(())
    })
}
