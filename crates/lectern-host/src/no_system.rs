//! What stands for the C library's calls in a browser, which has none of them.

pub fn address_space() -> Option<usize> {
    None
}

pub fn on_huge_pages<T>(values: Vec<T>) -> Vec<T> {
    values
}

pub fn return_freed_memory() {}

pub fn reusable_heap() -> usize {
    0
}

pub fn tune_heap() {}
