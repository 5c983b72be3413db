pub use lectern_host::{Error, Result};

/// The entry of `table` called `name`, or an error that lists the names.
pub(crate) fn choose<T: Copy>(what: &str, name: &str, table: &[(&str, T)]) -> Result<T> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1).ok_or_else(|| {
        let names: Vec<_> = table.iter().map(|entry| format!("{:?}", entry.0)).collect();
        Error::new(format!("{name:?} is not a {what}")).hint(format!("use one of {}", names.join(", ")))
    })
}
