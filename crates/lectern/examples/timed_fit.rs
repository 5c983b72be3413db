//! Times a kernel ridge fit through the Rust library, for `make bench`. Prints the seconds and two predictions.

use std::time::Instant;

use lectern::prelude::*;
use lectern::random::Random;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut random = Random::new(0);
    let x = Array2::from_shape_simple_fn((4000, 10), || random.uniform());
    let y = x.column(0).mapv(|first| (6.0 * first).sin());
    let model = Model::new(KernelRidge { kernel: KernelFunction::Rbf, gamma: Some(0.5), ..KernelRidge::default() });

    let mut best = f64::INFINITY;
    for _ in 0..3 {
        let start = Instant::now();
        model.fit(x.clone(), y.clone())?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    let predicted = model.predict(x.slice(s![..2, ..]).to_owned())?;
    println!("[{best}, {:?}]", predicted.view().column(0).to_vec());
    Ok(())
}
