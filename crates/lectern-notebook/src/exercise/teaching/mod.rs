//! One teacher's file gives the students' copy, and marks what they hand in.
//!
//! A [`Key`] is what the teacher's run shows. A [`Trial`] runs a [`Submission`] against it once, and [`mark`] asks for
//! as many trials as it takes to charge each mistake to one exercise.

mod feedback;
mod handout;
mod key;
mod marking;
mod outline;
mod progress;
mod reference;
mod submission;
mod trial;

use super::{Role, role, solution, unfolded};
pub use feedback::feedback_page;
pub use key::Key;
pub use marking::{Mark, Stop, Stopped, mark};
pub use outline::Exercise;
pub use progress::{Standing, Status};

pub use submission::Submission;
pub use trial::{Allowance, Ending, Place, Trial};
