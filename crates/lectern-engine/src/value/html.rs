//! Values as HTML.

use lectern_math::Array;

/// A longer text in a table is a sentence, and may wrap. Numbers, dates and names do not.
const LONGEST_UNBROKEN: usize = 40;
/// The elements in each row of a long vector, and the columns in each part of a wide matrix.
const ROW_LENGTH: usize = 10;
const WIDEST_WHOLE_MATRIX: usize = 20;

/// Keeps text as text in a page. `$` would start mathematics in a notebook.
pub fn escape_html(text: &str) -> String {
    lectern_plot::escape_html(text).replace('$', "<span>$</span>")
}

/// A table of plain text, whose first column labels the rows. `note` goes underneath.
pub fn html_table(header: &[String], rows: &[Vec<String>], note: &str) -> String {
    let row = |cells: &[String], tag: &str| {
        let cell = |(column, text): (usize, &String)| {
            let tag = if column == 0 { "th" } else { tag };
            let text = text.trim();
            let wrapping =
                if text.chars().count() > LONGEST_UNBROKEN { "min-width:20em" } else { "white-space:nowrap" };
            format!("<{tag} style=\"text-align:right;{wrapping}\">{}</{tag}>", escape_html(text))
        };
        format!("<tr>{}</tr>", cells.iter().enumerate().map(cell).collect::<String>())
    };
    let head = if header.is_empty() { String::new() } else { format!("<thead>{}</thead>", row(header, "th")) };
    let body: String = rows.iter().map(|cells| row(cells, "td")).collect();
    let note = if note.is_empty() { String::new() } else { format!("<p><small>{}</small></p>", escape_html(note)) };
    let table = format!("<table style=\"font-variant-numeric:tabular-nums\">{head}<tbody>{body}</tbody></table>");
    format!("<div style=\"overflow-x:auto\">{table}{note}</div>")
}

/// An array with its positions, and the middle of a large one left out.
pub fn array_html(array: &Array) -> String {
    let cells = array.cells();
    let note = format!("{} of shape {:?}", array.kind(), array.shape());
    let width = cells.columns.len();
    if array.is_vector() && width > ROW_LENGTH {
        let header = labelled(String::new(), (0..ROW_LENGTH).map(|offset| format!("+{offset}")));
        let row = |(index, text): (usize, &[String])| labelled((index * ROW_LENGTH).to_string(), text.to_vec());
        return html_table(&header, &cells.text[0].chunks(ROW_LENGTH).enumerate().map(row).collect::<Vec<_>>(), &note);
    }
    let label = |position: &Option<usize>| position.map_or("…".to_owned(), |position| position.to_string());
    let step = if width > WIDEST_WHOLE_MATRIX { ROW_LENGTH } else { WIDEST_WHOLE_MATRIX };
    let part = |start: usize| {
        let columns = start..width.min(start + step);
        let header = labelled(String::new(), cells.columns[columns.clone()].iter().map(label));
        let row = |(position, text): (&Option<usize>, &Vec<String>)| {
            labelled(if array.is_vector() { String::new() } else { label(position) }, text[columns.clone()].to_vec())
        };
        let rows: Vec<_> = cells.rows.iter().zip(&cells.text).map(row).collect();
        html_table(&header, &rows, if columns.end == width { &note } else { "" })
    };
    (0..width.max(1)).step_by(step).map(part).collect()
}

fn labelled(label: String, cells: impl IntoIterator<Item = String>) -> Vec<String> {
    [label].into_iter().chain(cells).collect()
}
