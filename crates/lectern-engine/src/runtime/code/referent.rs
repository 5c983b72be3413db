//! What a function value stands for. Rhai's pointer carries it as its first curried argument.

use std::rc::Rc;

use rhai::FnPtr;

use super::namespace::{Callable, Namespace, Symbol};
use crate::Value;

#[derive(Clone)]
pub(crate) enum Referent {
    Routine(Rc<Callable>),
    /// A built-in, one of Rhai's functions, or a name with several `fn`s. Each call chooses.
    Name(Rc<Namespace>, Rc<Symbol>),
}

impl Referent {
    /// `None` for a pointer that a Rust program made.
    #[inline]
    pub fn of(pointer: &FnPtr) -> Option<Self> {
        Some(pointer.curry().first()?.read_lock::<Self>()?.clone())
    }

    /// The script's function, if nothing has been curried to it.
    #[inline]
    pub fn routine(value: &Value) -> Option<Rc<Callable>> {
        let pointer = value.read_lock::<FnPtr>()?;
        let [only] = pointer.curry() else { return None };
        if let Self::Routine(callable) = &*only.read_lock::<Self>()? { Some(callable.clone()) } else { None }
    }

    /// The function's name, unless it is a closure.
    pub fn name_of(pointer: &FnPtr) -> Option<String> {
        match Self::of(pointer) {
            Some(Self::Routine(callable)) => callable.name().map(str::to_owned),
            Some(Self::Name(_, symbol)) => Some(symbol.name.clone()),
            None => Some(pointer.fn_name().to_owned()),
        }
    }

    pub fn is_same(a: &FnPtr, b: &FnPtr) -> bool {
        match (Self::of(a), Self::of(b)) {
            (Some(Self::Routine(a)), Some(Self::Routine(b))) => Rc::ptr_eq(&a.routine, &b.routine),
            _ => Self::name_of(a) == Self::name_of(b),
        }
    }

    pub fn uses_this(pointer: &FnPtr) -> bool {
        matches!(Self::of(pointer), Some(Self::Routine(callable)) if callable.routine.uses_this)
    }

    /// How many arguments it still needs at the least, if that is known.
    pub fn required(pointer: &FnPtr) -> Option<usize> {
        let least = match Self::of(pointer)? {
            Self::Routine(callable) => callable.routine.required(),
            Self::Name(_, symbol) => {
                symbol.functions.borrow().iter().map(|function| function.routine.required()).min()?
            }
        };
        Some(least.saturating_sub(pointer.curry().len() - 1))
    }
}
