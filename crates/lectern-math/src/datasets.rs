//! Made-up data, with scikit-learn's numbers.
