// %% [markdown]
// # What if there were less data, or more noise?
//
// The error of a fitted slope grows in step with the noise, and shrinks as $1 / \sqrt{n}$. Set `n = 640` and run
// again, or see both effects from a terminal:
//
//     lectern sweep noise_and_sample_size.rhai --set n=10,40,160,640 --set noise=0.1,0.2,0.4 --report slope_error --repeat 50

// %%
seed(0);
let n = 40;
let noise = 0.2;

let x = rand(n);
let y = 2 * x + 1 + noise * randn(n);
let model = LinearRegression().fit(x, y);
let slope_error = abs(model.coef_[0] - 2);
print(`the fitted slope misses the true one by ${slope_error:.3f}`);

let ends = array([0, 1]);
scatter(x, y);
plot(ends, 2 * ends + 1, "k--", label = "truth");
plot(ends, model.predict(ends), "r", label = "fit");
legend();
