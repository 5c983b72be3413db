//! Values as HTML.

use lectern_math::Array;

/// Keeps text as text in a page. `$` would start mathematics in a notebook.
pub fn escape_html(text: &str) -> String {
    lectern_plot::escape_html(text).replace('$', "<span>$</span>")
}

/// A table of plain text, whose first column labels the rows. `note` goes underneath.
pub fn html_table(header: &[String], rows: &[Vec<String>], note: &str) -> String {
    let row = |cells: &[String], tag: &str| {
        let cell = |(column, text): (usize, &String)| {
            let tag = if column == 0 { "th" } else { tag };
            format!("<{tag} style=\"text-align:right\">{}</{tag}>", escape_html(text.trim()))
        };
        format!("<tr>{}</tr>", cells.iter().enumerate().map(cell).collect::<String>())
    };
    let head = if header.is_empty() { String::new() } else { format!("<thead>{}</thead>", row(header, "th")) };
    let body: String = rows.iter().map(|cells| row(cells, "td")).collect();
    let note = if note.is_empty() { String::new() } else { format!("<p><small>{}</small></p>", escape_html(note)) };
    format!("<div><table style=\"font-variant-numeric:tabular-nums\">{head}<tbody>{body}</tbody></table>{note}</div>")
}

/// An array with its positions, and the middle of a large one left out.
pub fn array_html(array: &Array) -> String {
    let cells = array.cells();
    let label = |position: &Option<usize>| position.map_or("…".to_owned(), |position| position.to_string());
    let header: Vec<_> = [String::new()].into_iter().chain(cells.columns.iter().map(label)).collect();
    let row = |(position, text): (&Option<usize>, &Vec<String>)| {
        let first = if array.is_vector() { String::new() } else { label(position) };
        [first].into_iter().chain(text.iter().cloned()).collect()
    };
    let rows: Vec<_> = cells.rows.iter().zip(&cells.text).map(row).collect();
    html_table(&header, &rows, &format!("{} of shape {:?}", array.kind(), array.shape()))
}
