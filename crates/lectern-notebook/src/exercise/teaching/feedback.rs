//! The page that tells one student how they did.

use lectern_plot::escape_html;

use super::{Key, Mark, Submission};
use crate::page::{highlighted, page, preformatted};

/// Nothing in it may run or be fetched, whatever a student's text holds.
const POLICY: &str =
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n";

/// `marked` is the submission with its marks, or why it has none.
pub fn feedback_page(name: &str, key: &Key, marked: Result<(&Submission, &[Mark]), &str>) -> String {
    let body = match marked {
        Ok((submission, marks)) => report(key, submission, marks),
        Err(why) => format!("<p>This file was not marked: {}.</p>\n", escape_html(why)),
    };
    page(name, POLICY, &format!("<main class=\"lesson\">\n<h1>{}</h1>\n{body}</main>", escape_html(name)))
}

fn report(key: &Key, submission: &Submission, marks: &[Mark]) -> String {
    let mut html = format!("<p><b>{} of {} points</b></p>\n", Mark::total(marks), key.points());
    for (index, (exercise, mark)) in key.exercises.iter().zip(marks).enumerate() {
        let (sign, name) = (if mark.has_passed { '✓' } else { '✗' }, escape_html(&exercise.name));
        html += &format!("<h2>{sign} {name}: {} of {}</h2>\n", mark.points, exercise.points);
        html.extend(submission.answer(index).map(|code| format!("<pre class=\"code\">{}</pre>\n", highlighted(&code))));
        html.extend((!mark.has_passed).then(|| preformatted("error", &mark.explanation)));
    }
    html
}
