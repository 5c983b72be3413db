//! The functions that dress a panel: titles, limits, scales, ticks, grid and legend.

use lectern_plot::Axes;

use super::arguments::{Exactly, Label, Named, Position, Positions, texts};
use super::on_axes;
use super::state::{Panel, draw, draw_on, is_axes, target};
use crate::builtins::{Call, Group};
use crate::value::{FromValue, IntoValue, Value, as_object, expected};
use crate::{Error, Result};

/// The name that matplotlib's axes have for one of pyplot's functions.
macro_rules! setter {
    ($name:literal, $parameters:literal, $arguments:literal, $body:expr) => {
        on_axes(
            concat!("set_", $name, $parameters),
            concat!("The same as `", $name, "`."),
            concat!("plot([1, 3, 2]);\ngca().set_", $name, $arguments, ";"),
            $body,
        )
    };
}

pub(in crate::builtins) const LABELS: Group = Group {
    title: "Labels and axes",
    builtins: &[
        on_axes(
            "title(label, *, fontsize = ())",
            "Sets the panel's title.",
            "plot([1, 3, 2]);\ntitle(\"Loss\");",
            title,
        ),
        on_axes(
            "xlabel(label, *, fontsize = ())",
            "Names the x axis.",
            "plot([1, 3, 2]);\nxlabel(\"step\");",
            |call| label(call, 0),
        ),
        on_axes(
            "ylabel(label, *, fontsize = ())",
            "Names the y axis.",
            "plot([1, 3, 2]);\nylabel(\"loss\");",
            |call| label(call, 1),
        ),
        on_axes(
            "zlabel(label)",
            "Names the heights of a surface.",
            "plot_surface([0, 1], [0, 1], eye(2));\nzlabel(\"loss\");",
            zlabel,
        ),
        on_axes(
            "set_zlabel(label)",
            "The same as `zlabel`.",
            "plot_surface([0, 1], [0, 1], eye(2));\ngca().set_zlabel(\"loss\");",
            zlabel,
        ),
        on_axes(
            "xlim(left = (), right = ())",
            "Sets either end of the x axis, or both from a pair. With no arguments, returns them.",
            "plot([1, 3, 2]);\nxlim(0, 5);",
            |call| limits(call, 0),
        ),
        on_axes(
            "ylim(bottom = (), top = ())",
            "Sets either end of the y axis, or both from a pair. With no arguments, returns them.",
            "plot([1, 3, 2]);\nylim(bottom = 0);",
            |call| limits(call, 1),
        ),
        on_axes(
            "xscale(scale)",
            "Makes the x axis \"linear\", \"log\", or \"date\" for days since 1970.",
            "plot([1, 10, 100], [1, 3, 2]);\nxscale(\"log\");",
            |call| scale(call, 0, "scale"),
        ),
        on_axes(
            "yscale(scale)",
            "Makes the y axis \"linear\", \"log\", or \"date\" for days since 1970.",
            "plot([1, 30, 200]);\nyscale(\"log\");",
            |call| scale(call, 1, "scale"),
        ),
        on_axes(
            "xticks(ticks = (), labels = (), *, rotation = ())",
            "Puts the x ticks at `ticks`, named by `labels`, and turns their labels by `rotation` degrees.",
            "plot([1, 3, 2]);\nxticks([0, 1, 2], [\"a\", \"b\", \"c\"]);",
            xticks,
        ),
        on_axes(
            "yticks(ticks = (), labels = ())",
            "Puts the y ticks at `ticks`, named by `labels`.",
            "plot([1, 3, 2]);\nyticks([1, 3]);",
            |call| ticks(call, 1),
        ),
        on_axes(
            "grid(visible = true, *, axis = \"both\")",
            "Draws a line at each tick of \"x\", \"y\" or \"both\".",
            "plot([1, 3, 2]);\ngrid();",
            |call| {
                let visible = call.get("visible")?;
                let directions = match call.get::<String>("axis")?.as_str() {
                    "x" => 0..1,
                    "y" => 1..2,
                    "both" => 0..2,
                    other => return Err(call.blame("axis", expected("\"x\", \"y\" or \"both\"", &other.into()))),
                };
                change(call, |axes| directions.clone().for_each(|direction| axes.axis(direction).grid = visible))
            },
        ),
        on_axes(
            "legend(labels = (), *, loc = \"best\")",
            "Lists what was drawn with a `label`, or gives it `labels` in order. `loc` is a place such as \"upper left\".",
            "plot([1, 3, 2], label = \"loss\");\nlegend();",
            |call| {
                let (labels, Named(location)) =
                    (texts(call.get::<Option<_>>("labels")?.unwrap_or_default()), call.get("loc")?);
                change(call, |axes| {
                    axes.label_layers(&labels);
                    axes.legend = Some(location);
                })
            },
        ),
        on_axes(
            "colorbar(*, label = \"\")",
            "Shows the scale of what was last coloured by value.",
            "imshow(rand(4, 4));\ncolorbar(label = \"weight\");",
            |call| {
                let (Label(label), mut panel) = (call.get("label")?, target(call));
                if call.receiver.is_none() {
                    let mut figure = panel.figure.borrow_mut();
                    let count = figure.shape().iter().product();
                    let mut order = [panel.index].into_iter().chain((0..count).rev());
                    panel.index = order.find(|&index| figure.axes(index).has_color_scale()).unwrap_or(panel.index);
                }
                draw_on(call, &panel, &mut |axes| axes.colorbar(&label))
            },
        ),
        on_axes(
            "axis(option)",
            "Takes \"equal\" or \"auto\" for the units' lengths, \"off\" or \"on\" for the frame, or `[left, right, bottom, top]`.",
            "plot([0, 2], [0, 1]);\naxis(\"equal\");",
            axis,
        ),
        on_axes(
            "set(*, title = (), xlabel = (), ylabel = (), xlim = (), ylim = (), xscale = (), yscale = ())",
            "Sets several things on axes at once.",
            "plot([1, 3, 2]);\ngca().set(xlabel = \"step\", ylabel = \"loss\");",
            set,
        )
        .on(is_axes),
        setter!("title", "(label, *, fontsize = ())", "(\"Loss\")", title),
        setter!("xlabel", "(label, *, fontsize = ())", "(\"step\")", |call| label(call, 0)),
        setter!("ylabel", "(label, *, fontsize = ())", "(\"loss\")", |call| label(call, 1)),
        setter!("xlim", "(left = (), right = ())", "(0, 5)", |call| limits(call, 0)),
        setter!("ylim", "(bottom = (), top = ())", "(0, 5)", |call| limits(call, 1)),
        setter!("xscale", "(scale)", "(\"log\")", |call| scale(call, 0, "scale")),
        setter!("yscale", "(scale)", "(\"log\")", |call| scale(call, 1, "scale")),
        setter!("xticks", "(ticks = (), labels = (), *, rotation = ())", "([0, 2])", xticks),
        setter!("yticks", "(ticks = (), labels = ())", "([1, 3])", |call| ticks(call, 1)),
    ],
};

fn change(call: &Call, mut edit: impl FnMut(&mut Axes)) -> Result<Value> {
    draw(call, |axes| {
        edit(axes);
        Ok(())
    })
}

fn title(call: &mut Call) -> Result<Value> {
    // `t.name.title()` is pandas' way to capitalise.
    if call.given("label").and_then(as_object).is_some_and(|object| object.kind() == "text column") {
        let error = Error::new("a title is one text, not a column");
        return Err(call.blame("label", error.hint("to change a column's case, write `.lower()` or `.upper()`")));
    }
    let (Label(title), size) = (call.get("label")?, call.get("fontsize")?);
    draw(call, |axes| axes.title(&title).set_font_sizes(size, None))
}

fn label(call: &Call, direction: usize) -> Result<Value> {
    let (Label(label), size) = (call.get("label")?, call.get("fontsize")?);
    draw(call, |axes| {
        axes.axis(direction).label.clone_from(&label);
        axes.set_font_sizes(None, size)
    })
}

fn zlabel(call: &mut Call) -> Result<Value> {
    let Label(label) = call.get("label")?;
    draw(call, |axes| {
        axes.zlabel(&label);
        Ok(())
    })
}

/// Two ends of an axis, either of which may be `()`.
struct Ends([Option<Position>; 2]);

impl FromValue for Ends {
    fn from_value(value: Value) -> Result<Self> {
        Vec::from_value(value.clone())?.try_into().map(Self).map_err(|_| expected("the two ends of an axis", &value))
    }
}

impl Ends {
    fn apply(&self, call: &Call, direction: usize) -> Result<Value> {
        draw(call, |axes| {
            let axis = axes.axis(direction);
            let [start, end] = self.0.each_ref().map(|end| end.as_ref().map(|end| end.on(axis)).transpose());
            axis.limit(start?, end?)
        })
    }
}

fn limits(call: &Call, direction: usize) -> Result<Value> {
    let [start, end] = [["left", "right"], ["bottom", "top"]][direction];
    match (call.given(start), call.given(end)) {
        (None, None) => {
            let Panel { figure, index } = target(call);
            Ok(figure.borrow().limits(index)[direction].to_vec().into_value())
        }
        (Some(pair), None) if pair.is_array() || pair.is_variant() => call.get::<Ends>(start)?.apply(call, direction),
        _ => Ends([call.get(start)?, call.get(end)?]).apply(call, direction),
    }
}

fn scale(call: &Call, direction: usize, argument: &str) -> Result<Value> {
    let Named(scale) = call.get(argument)?;
    change(call, |axes| axes.axis(direction).scale = scale)
}

fn xticks(call: &mut Call) -> Result<Value> {
    let rotation = match call.get::<String>("rotation").as_deref() {
        Ok("vertical") => Some(90.0),
        _ => call.get("rotation")?,
    };
    _ = ticks(call, 0)?;
    draw(call, |axes| rotation.map_or(Ok(()), |degrees| axes.x.rotate_labels(degrees)))
}

fn ticks(call: &Call, direction: usize) -> Result<Value> {
    let (ticks, labels) = (call.get::<Option<Positions>>("ticks")?, call.get::<Option<_>>("labels")?.map(texts));
    draw(call, |axes| {
        let axis = axes.axis(direction);
        match (&ticks, labels.as_deref()) {
            (Some(ticks), labels) => ticks.on(axis).and_then(|positions| axis.set_ticks(&positions, labels)),
            (None, labels) => labels.map_or(Ok(()), |labels| axis.set_labels(labels)),
        }
    })
}

fn axis(call: &mut Call) -> Result<Value> {
    let Ok(option) = call.get::<String>("option") else {
        let Exactly([left, right, bottom, top]) = call.get("option")?;
        return draw(call, |axes| axes.x.limit(Some(left), Some(right)).and(axes.y.limit(Some(bottom), Some(top))));
    };
    match option.as_str() {
        "equal" | "scaled" | "auto" => change(call, |axes| axes.equal = option != "auto"),
        "on" | "off" => change(call, |axes| axes.bare = option == "off"),
        _ => {
            Err(Error::new(format!("`axis` has no option {option:?}"))
                .hint("use \"equal\", \"auto\", \"off\" or \"on\""))
        }
    }
}

fn set(call: &mut Call) -> Result<Value> {
    if let Some(Label(title)) = call.get("title")? {
        _ = change(call, |axes| axes.title.clone_from(&title))?;
    }
    for (direction, names) in [["xlabel", "xscale", "xlim"], ["ylabel", "yscale", "ylim"]].into_iter().enumerate() {
        if let Some(Label(label)) = call.get(names[0])? {
            _ = change(call, |axes| axes.axis(direction).label.clone_from(&label))?;
        }
        if call.given(names[1]).is_some() {
            _ = scale(call, direction, names[1])?;
        }
        if let Some(ends) = call.get::<Option<Ends>>(names[2])? {
            _ = ends.apply(call, direction)?;
        }
    }
    Ok(Value::UNIT)
}
