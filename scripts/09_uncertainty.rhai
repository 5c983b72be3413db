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
// ## Exercise: the variance
//
// Compute $s^2$ at $x = 0$, in the gap, from the formula above, with $\gamma = 1$ and $\sigma$ = `curve_noise`.

// %% exercise="variance" reveal=true
let gap_variance = {
    // begin solution
    let to_data = rbf_kernel(x_curve, [0], gamma = 1)[:, 0];
    let system = rbf_kernel(x_curve, gamma = 1) + curve_noise ** 2 * eye(len(x_curve));
    1 - to_data @ solve(system, to_data)
    // end solution
};

// %% [markdown] hint="variance"
// `rbf_kernel(x_curve, [0], gamma = 1)` is $k_*$, as a column, and $k(x, x) = 1$.

// %% [markdown] hint="variance"
// `solve(A, b)` gives $A^{-1} b$.

// %% check="variance"
check(gap_variance);

// %% [markdown]
// ## Tuning the kernel
//
// The band is only as good as $\gamma$: too wide a kernel is confident and wrong. The process can judge a kernel itself, by
// the *marginal likelihood*, which is the probability that it gave the data before seeing it. With $C = K + \sigma^2 I$,
//
// $$\log p(y) = -\frac{1}{2} y^T C^{-1} y - \frac{1}{2} \log \det C - \frac{n}{2} \log 2 \pi$$
//
// The first term rewards a good fit. The second charges a kernel for all the other data that it would have allowed.
//
// Write the kernel as a value, and `fit` climbs to the peak of that likelihood. `RBF(l)` is the same kernel as before, with
// $\gamma = 1 / (2 l^2)$ for a *length scale* $l$. The number in front is the function's variance, and `WhiteKernel` is the
// noise, which we no longer need to know.

// %%
let tuned = GaussianProcessRegressor(1.0 * RBF(1) + WhiteKernel(0.1)).fit(x_curve, y_curve);
print(`the noise is about ${sqrt(tuned.kernel_.k2.noise_level):.2f}, and is truly ${curve_noise}`);
tuned.kernel_

// %% [markdown]
// Here is the hill that it climbed, with the function's variance held at its best. Short scales with little noise explain
// every wiggle, and long ones call everything noise. A hill can have more than one peak, and `n_restarts_optimizer` then
// climbs from several starts.

// %%
let scales = logspace(-1, 1, 30);
let levels = logspace(-2.5, 0.5, 30);
let hill = zeros(len(levels), len(scales));
for i in 0..len(levels) {
    for j in 0..len(scales) {
        hill[i, j] = tuned.log_marginal_likelihood([tuned.kernel_.theta[0], log(scales[j]), log(levels[i])]);
    }
}
contourf(log10(scales), log10(levels), maximum(hill, -60));
colorbar();
scatter([log10(tuned.kernel_.k1.k2.length_scale)], [log10(tuned.kernel_.k2.noise_level)], color = "red");
xlabel("log10 of the length scale");
ylabel("log10 of the noise's variance");
title("Log marginal likelihood");

// %% [markdown]
// With the noise inside the kernel, a band is for new observations. For the function alone, keep the first part of the
// tuned kernel, and give the noise as `alpha`. Then we can draw some whole functions that the data still allows.

// %%
let best = GaussianProcessRegressor(tuned.kernel_.k1, alpha = tuned.kernel_.k2.noise_level, optimizer = ());
best.fit(x_curve, y_curve);
plot_band(best);
plot(wide_line, best.sample_y(wide_line, 5), linewidth = 1);

// %% [markdown]
// ## Exercise: a kernel that repeats
//
// The truth here repeats, and `ExpSineSquared(length_scale, periodicity)` is a kernel that says so. Fit a process with a
// variance, that kernel and noise, starting from a periodicity of 4. Its likelihood should be well above `tuned`'s.
// Afterwards, look at `plot_band(repeating)` beyond the data.

// %% exercise="periodic" reveal=true
let repeating =
    // begin solution
    GaussianProcessRegressor(1.0 * ExpSineSquared(1, 4) + WhiteKernel(0.1)).fit(x_curve, y_curve);
    // end solution

// %% [markdown] hint="periodic"
// Copy the line that makes `tuned`, and replace `RBF(1)`.

// %% check="periodic"
check(repeating.log_marginal_likelihood_value_, rtol = 0.01);
check(repeating.predict([9.5]), atol = 0.02);

// %% [markdown]
// ## Try it
//
// - Set `n = 1000` in the first cell, and run the lesson again. Which of the first two bands shrinks?
// - Tune `Matern(1, nu = 0.5)` in place of `RBF(1)`. What kind of functions does the process now believe in, and does the
//   likelihood prefer them?
