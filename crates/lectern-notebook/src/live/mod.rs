//! A page whose cells can be edited and run. Its editor is the TypeScript of `lectern-web`, where `protocol.ts`
//! describes the same JSON as this module.

mod assets;
mod engine;
mod page;
mod performance;
mod places;
mod site;

pub use assets::{Asset, Assets, Built};
pub use engine::Engine;
pub use page::{Lesson, Libraries};
pub use site::{Entry, index};
