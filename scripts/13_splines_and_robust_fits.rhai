// %% [markdown]
// # Splines and robust fits
//
// Least squares on a polynomial has two weaknesses. Every point bends the whole curve, and one wild point can bend it
// without limit. Splines cure the first by changing the features. A robust loss cures the second.
//
// ## A polynomial is not local
//
// This curve is flat, except for one narrow peak. A polynomial that follows the peak must swing elsewhere.

// %%
seed(0);
let n = 150;
let noise = 0.08;

fn truth(x) { 1 / (1 + 25 * x ** 2) }
let x = sort(uniform(-1, 1, n));
let y = truth(x) + noise * randn(n);
let fine = linspace(-1, 1, 300);

fn plot_data(y) {
    scatter(x, y, s = 12, color = "gray", alpha = 0.6);
    xlabel("x");
    ylabel("y");
}

plot_data(y);
for degree in [4, 8] {
    plot(fine, polyval(polyfit(x, y, degree), fine), label = `degree ${degree}`);
}
title("Polynomials swing where the data are flat");
legend();

// %% [markdown]
// ## B-splines
//
// Cut the axis at some *knots*, and use a polynomial of low degree on each piece, joined as smoothly as that degree
// allows. Every such curve is a weighted sum of *B-splines*: bumps that are zero outside a few neighbouring pieces, and
// add up to 1 everywhere. Their values are the features, so fitting is still linear least squares.

// %%
explore(|degree| {
    plot(fine, SplineTransformer(5, degree).fit_transform(fine));
    title("The B-splines on five knots");
}, degree = [1, 2, 3]);

// %% [markdown]
// A point moves only the weights of the bumps above it. The number of knots sets how closely the curve can follow the
// data, and cross-validation can choose it. The bumps add up to the intercept's column of ones, so we leave one out.

// %%
fn spline_model(knots, last_step) {
    make_pipeline(SplineTransformer(knots, include_bias = false), last_step)
}

let counts = [3, 5, 7, 9, 11, 15, 21];
let folds = KFold(5, shuffle = true, random_state = 0);
let scores = counts.map(|count| mean(cross_val_score(spline_model(count, LinearRegression()), x, y, cv = folds)));
let knots = counts[argmax(scores)];

plot_data(y);
plot(fine, spline_model(knots, LinearRegression()).fit(x, y).predict(fine), label = `${knots} knots`);
plot(fine, truth(fine), "--", color = "black", label = "truth");
title("A cubic spline follows the peak, and stays flat");
legend();

// %% [markdown]
// ## Exercise: the simplest bump
//
// On evenly spaced knots, a B-spline of degree 1 is a triangle: 1 at its own knot, and 0 from the next knot on.
// Write `hat(x, knot, spacing)` for a vector `x`.

// %% exercise="hat" reveal=true
fn hat(x, knot, spacing) {
    // begin solution
    maximum(1 - abs(x - knot) / spacing, 0)
    // end solution
}

// %% [markdown] hint="hat"
// Near the knot it is 1 less the distance from the knot, measured in spacings. `maximum(v, 0)` cuts off the rest.

// %% check="hat"
check(hat(array([-1, 0, 0.5, 1, 4]), 1, 2));
check(max(abs(hat(fine, 0, 0.5) - SplineTransformer(5, 1).fit_transform(fine)[:, 2])), 0, "it is the middle B-spline");

// %% [markdown]
// ## A few wild values
//
// At the minimum of a loss, the pulls of all the points balance, and a point's pull is the slope of the loss at its
// residual $r$. Under $r^2$ the pull grows without limit. Huber's loss is $r^2$ up to $|r| = \epsilon$ and straight
// beyond, so no point pulls harder than one at distance $\epsilon$.

// %%
let epsilon = 1.35;
fn huber(r) { where(abs(r) <= epsilon, r ** 2, 2 * epsilon * abs(r) - epsilon ** 2) }

let r = linspace(-4, 4, 200);
subplot(1, 2, 1);
plot(r, r ** 2, label = "squared");
plot(r, huber(r), label = "Huber");
title("Loss");
xlabel("Residual");
legend();
subplot(1, 2, 2);
plot(r, 2 * r);
plot(r, 2 * clip(r, -epsilon, epsilon));
title("Pull");
xlabel("Residual");

// %% [markdown]
// `HuberRegressor` measures the residuals in units of a scale that it learns along with the weights, so $\epsilon$ does
// not depend on the units of $y$. Spoil one value in fifteen, and compare.

// %%
let blunder = 2.0;
let spoilt = y + blunder * (arange(n) % 15 == 7);

plot_data(spoilt);
for [name, last_step] in [["least squares", LinearRegression()], ["Huber", HuberRegressor()]] {
    let curve = spline_model(knots, last_step).fit(x, spoilt).predict(fine);
    plot(fine, curve, label = name);
    print(name, "misses the truth by", round(root_mean_squared_error(truth(fine), curve), 3));
}
title("Huber's loss does not chase the blunders");
legend();

// %% [markdown]
// ## A loss of your own
//
// If we know the form of the curve, three parameters can do the work of all the bumps. They do not enter linearly, so
// `curve_fit` searches for them from a first guess. Its covariance gives their standard errors.

// %%
fn peak(x, height, centre, width) { height / (1 + ((x - centre) / width) ** 2) }

let [best, covariance] = curve_fit(peak, x, y, [1, 0, 0.5]);
table(["parameter", "truth", "estimate", "error"], [["height", "centre", "width"], [1, 0, 0.2], best, sqrt(diag(covariance))])

// %% [markdown]
// That is least squares again, and the blunders spoil it. `minimize` takes any smooth loss, such as Huber's.

// %%
let plain = curve_fit(peak, x, spoilt, [1, 0, 0.5])[0];
let robust = minimize(|p| sum(huber((spoilt - peak(x, p[0], p[1], p[2])) / noise)), [1, 0, 0.3]);

print("least squares:", round(plain, 3));
print("Huber:        ", round(robust.x, 3));

// %% [markdown]
// ## Quantiles
//
// Make the loss straight on both sides, with slope $\tau$ above the curve and $1 - \tau$ below it. The pulls then balance
// when the share $\tau$ of the points lies below. This is the *pinball loss*. With $\tau = 0.5$ it fits the median, and two
// other values draw a band that needs no assumption about the noise, which here grows from left to right.

// %%
seed(1);
let many = sort(uniform(-1, 1, 1000));
let uneven = truth(many) + 0.1 * (1.2 + many) * exponential(size = len(many));

let [low, middle, high] = [0.1, 0.5, 0.9].map(|tau| {
    spline_model(knots, QuantileRegressor(quantile = tau, alpha = 0)).fit(many, uneven).predict(many)
});

scatter(many, uneven, s = 6, color = "gray", alpha = 0.5);
fill_between(many, low, high, alpha = 0.3, label = "10% to 90%");
plot(many, middle, label = "median");
title("The band widens with the noise");
legend();
print("share inside the band:", round(mean((uneven > low) & (uneven < high)), 2));

// %% [markdown]
// ## Exercise: the pinball loss
//
// Write `pinball(residuals, tau)`, the mean loss. A residual is positive where its point lies above the curve.

// %% exercise="pinball" reveal=true
fn pinball(residuals, tau) {
    // begin solution
    mean(maximum(tau * residuals, (tau - 1) * residuals))
    // end solution
}

// %% [markdown] hint="pinball"
// A residual $r$ costs $\tau r$ if it is positive, and $(\tau - 1) r$ if it is negative. The right one is the larger.

// %% check="pinball"
check(pinball(array([2, -1, 0, 3]), 0.9));
check(pinball(uneven - high, 0.9) < pinball(uneven - middle, 0.9), true, "the 90% curve has the least loss for 0.9");

// %% [markdown]
// ## Try it
//
// - Set `blunder = 200`. Which of the two spline fits changes?
// - Spoil five neighbouring points, in place of every fifteenth. Why does Huber's loss now protect the spline less than
//   it protects `peak`?
// - Predict from -2 to 2, with each `extrapolation` of `SplineTransformer`, and with the polynomial of degree 8.
