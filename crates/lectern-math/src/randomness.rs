//! Where the random choices of a model or a split come from.

use std::fmt::Debug;
use std::sync::{Arc, Mutex, PoisonError};

use crate::random::Random;

/// Where random choices come from.
#[derive(Clone, Debug, Default)]
pub enum Randomness {
    #[default]
    Entropy,
    /// The same choices every time, and those of scikit-learn's `random_state`.
    Seed(u32),
    Shared(Arc<dyn SharedGenerator>),
}

/// A generator that others draw from too.
pub trait SharedGenerator: Debug + Send + Sync {
    /// Calls `draw` once.
    fn lend(&self, draw: &mut dyn FnMut(&mut Random));
}

impl SharedGenerator for Mutex<Random> {
    fn lend(&self, draw: &mut dyn FnMut(&mut Random)) {
        draw(&mut self.lock().unwrap_or_else(PoisonError::into_inner));
    }
}

impl Randomness {
    pub fn with<T>(&self, mut draw: impl FnMut(&mut Random) -> T) -> T {
        match self {
            Self::Entropy => draw(&mut Random::from_entropy()),
            Self::Seed(seed) => draw(&mut Random::new(*seed)),
            Self::Shared(generator) => {
                let mut drawn = None;
                generator.lend(&mut |random| drawn = Some(draw(random)));
                drawn.expect("the generator was lent")
            }
        }
    }

    /// Whether its choices depend on when they are made.
    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Shared(_))
    }

    /// A source whose every use goes on from the last, instead of starting again from the seed.
    pub(crate) fn continuing(&self) -> Self {
        match self {
            Self::Shared(_) => self.clone(),
            _ => Self::Shared(Arc::new(Mutex::new(self.with(|random| random.clone())))),
        }
    }
}
