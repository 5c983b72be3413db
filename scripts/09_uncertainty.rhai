// %% [markdown]
// # Uncertainty bands, from least squares to a Gaussian process
//
// A prediction is more useful with a range around it. Every range rests on assumptions, and this lesson follows three
// models that assume less and less.
//
// ## Least squares
//
// Suppose $y = X w + \epsilon$, with independent normal noise of variance $\sigma^2$. The fitted weights are linear in $y$,
// so they are normal too, with covariance $\sigma^2 (X^T X)^{-1}$. The square roots of its diagonal are the *standard errors*.

// %%
seed(1);
let n = 25;
let noise = 0.5;
let level = 0.95;

let x = 4 * rand(n);
let y = 1 + 0.8 * x + noise * randn(n);
let model = LinearRegression().fit(x, y);
model.summary()

// %% [markdown]
// At a point $x$, with its leading 1, the fitted line has variance $\sigma^2 x^T (X^T X)^{-1} x$. That gives a band for the
// true **mean**, narrowest in the middle of the data. A new **observation** adds its own noise, $\sigma^2$, so its band
// is wider, and stays wide however much data we gather.

// %%
let line = linspace(-2, 6, 200);

for [kind, opacity] in [["observation", 0.15], ["mean", 0.4]] {
    let [low, high] = model.predict_interval(line, level = level, kind = kind);
    fill_between(line, low, high, color = "tab:blue", alpha = opacity, label = kind);
}
plot(line, model.predict(line), color = "black");
scatter(x, y, color = "black", s = 15);
xlabel("x");
ylabel("y");
legend();

// %% [markdown]
// The level is a promise about the method: over many data sets, the band holds the truth that often. We can check.

// %%
seed(2);
let repeats = 1000;
let hits = 0;
for i in 0..repeats {
    let again = LinearRegression().fit(x, 1 + 0.8 * x + noise * randn(n));
    let [low, high] = again.predict_interval([5], level = level);
    if low[0] < 1 + 0.8 * 5 && 1 + 0.8 * 5 < high[0] {
        hits += 1;
    }
}
print(`the band held the true mean at x = 5 in ${hits} of ${repeats} data sets`);

// %% [markdown]
// ## When the model is wrong
//
// The promise holds only if the truth is a line. Here is a curve, measured in two stretches with a gap between them.
// A line fitted to it still gives confident bands, so always look at the residuals: they should show no pattern.
//
// In the Q-Q plot, normal noise would lie along the dashed line. A row's *leverage* is how much its own $y$ counts in its
// prediction, which is most at the ends of the data. A row sways the fit through its leverage and its residual together,
// and the last panel names the three rows that sway it most. Here no leverage is large, so the residuals decide.

// %%
seed(3);
let curve_noise = 0.15;

let x_curve = concatenate([uniform(-4, -1, 20), uniform(1.5, 4, 20)]);
let y_curve = sin(1.5 * x_curve) + curve_noise * randn(40);
plot_diagnostics(LinearRegression().fit(x_curve, y_curve), x_curve, y_curve);

// %% [markdown]
// ## Bayesian linear regression
//
// Polynomial features can bend. `BayesianRidge` starts from a belief that the weights are small, and keeps a whole normal
// distribution of the weights that fit the data. Its band, two standard deviations here, includes the noise.
// But it still believes that the truth is a polynomial, and outside the data a polynomial runs away.

// %%
let wide_line = linspace(-6, 6, 200);

fn plot_band(model) {
    let [mean, std] = model.predict(wide_line, return_std = true);
    fill_between(wide_line, mean - 2 * std, mean + 2 * std, alpha = 0.25);
    plot(wide_line, sin(1.5 * wide_line), color = "gray", linestyle = "--");
    plot(wide_line, mean, color = "black");
    scatter(x_curve, y_curve, color = "black", s = 15);
    ylim(-3, 3);
    xlabel("x");
    ylabel("y");
}

let degree = 7;
plot_band(make_pipeline(StandardScaler(), PolynomialFeatures(degree), BayesianRidge()).fit(x_curve, y_curve));

// %% [markdown]
// ## A Gaussian process
//
// Now put the belief on the function itself: its values at any two points are jointly normal, with covariance
// $k(x, x') = e^{-\gamma (x - x')^2}$. Let $k_*$ list the kernel between a new point and the training points. Given the data,
// the function there is normal, with
//
// $$\mu = k_*^T (K + \sigma^2 I)^{-1} y$$
//
// $$s^2 = k(x, x) - k_*^T (K + \sigma^2 I)^{-1} k_*$$
//
// The mean is exactly kernel ridge regression with $\alpha = \sigma^2$. The variance is new. It is small near the data, and
// returns to the prior's in the gap and beyond the ends. This band is for the function, without the noise.

// %%
fn process(gamma) {
    GaussianProcessRegressor(kernel = "rbf", gamma = gamma, alpha = curve_noise ** 2).fit(x_curve, y_curve)
}

explore(|gamma| plot_band(process(gamma)), gamma = logspace(-2, 2, 9), start = 1);

// %% [markdown]
// The band is only as good as $\gamma$: too wide a kernel is confident and wrong. The process can judge $\gamma$ itself, by
// the *marginal likelihood*, which is the probability that it gave the data before seeing it.
// With the best $\gamma$, we draw some whole functions that the data still allows.

// %%
seed(4);
let gammas = logspace(-2, 2, 41);
let evidence = [];
for gamma in gammas {
    evidence.push(process(gamma).log_marginal_likelihood_value_);
}
let best = process(gammas[argmax(evidence)]);

let [centre, covariance] = best.predict(wide_line, return_cov = true);
let root = cholesky(covariance + 1e-9 * eye(len(wide_line)));
plot_band(best);
for i in 0..5 {
    plot(wide_line, centre + root @ randn(len(wide_line)), linewidth = 1);
}
title(`gamma = ${best.gamma:.2f}`);

// %% [markdown]
// ## Try it
//
// - Set `n = 1000` in the first cell, and run the lesson again. Which of the first two bands shrinks?
// - Give the process `kernel = "laplacian"`. What kind of functions does it now believe in?
