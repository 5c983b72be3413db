// %% [markdown]
// # More features than data, and double descent
//
// The usual story says that the error on new data falls as a model grows, and then rises as it overfits. The story is true
// until the model has as many weights as there are rows. Beyond that, the error can fall a second time.
//
// ## Which of the perfect fits?
//
// With more columns than rows, $X w = y$ has infinitely many exact solutions. `lstsq` gives the shortest:
//
// $$\hat{w} = X^T (X X^T)^{-1} y$$
//
// Gradient descent from zero finds the same one. Its every step is a mixture of the rows of $X$, and only one exact
// solution is such a mixture.

// %%
seed(0);
let X_wide = randn(5, 12);
let y_wide = randn(5);
let shortest = lstsq(X_wide, y_wide);

print("fits exactly:", allclose(X_wide @ shortest, y_wide));
print("is the formula:", allclose(shortest, X_wide.T @ solve(X_wide @ X_wide.T, y_wide)));
print("is where descent ends:", allclose(shortest, gradient_descent(X_wide, y_wide).w));

// %% [markdown]
// ## A curve through 15 points
//
// Our features are Legendre polynomials, which span the same curves as the powers of $x$. Degree 14 has 15 weights:
// just enough to hit every point, in exactly one way, however wild. A far higher degree can hit the points in many ways,
// and the shortest is tame between them.

// %%
seed(1);
let points = 15;
let x = linspace(-0.95, 0.95, points) + 0.02 * randn(points);
let y = 2 * x + cos(6 * x) + 0.3 * randn(points);
let line = linspace(-1, 1, 400);

explore(|degree| {
    let w = lstsq(legvander(x, degree), y);
    plot(line, 2 * line + cos(6 * line), color = "gray", linestyle = "--");
    plot(line, legvander(line, degree) @ w, color = "black");
    scatter(x, y);
    ylim(-5, 5);
    xlabel("x");
    ylabel("y");
}, degree = [1, 3, 6, 10, 14, 17, 20, 30, 60], start = 14);

// %% [markdown]
// ## The second descent
//
// For a cleaner experiment, take data with 10 inputs, and make as many *random features* of them as we like:
// $\max(0, \langle v, x \rangle)$ for random directions $v$. That is a neural network whose first layer is never trained.
// We fit the first $p$ features by least squares, and take the median over several draws of the data.

// %%
seed(2);
let n = 40;
let noise = 0.3;
let trials = 20;
let alpha = 1.0;

let widths = unique(concatenate([round(n * logspace(-1.3, 1.4, 36)), [n]]));
let training = zeros(trials, len(widths));
let new_rows = zeros(trials, len(widths));
let with_ridge = zeros(trials, len(widths));
let lengths = zeros(trials, len(widths));

for trial in 0..trials {
    let inputs = randn(n + 300, 10);
    let target = inputs @ ones(10) / sqrt(10) + noise * randn(n + 300);
    let features = maximum(inputs @ randn(10, widths[-1]), 0);

    for [i, p] in enumerate(widths) {
        let F = features[:, :p] / sqrt(p);
        let w = lstsq(F[:n], target[:n]);
        let ridge = Ridge(alpha, fit_intercept = false).fit(F[:n], target[:n]);

        training[trial, i] = mean_squared_error(target[:n], F[:n] @ w);
        new_rows[trial, i] = mean_squared_error(target[n:], F[n:] @ w);
        with_ridge[trial, i] = mean_squared_error(target[n:], ridge.predict(F[n:]));
        lengths[trial, i] = norm(w);
    }
}

plot(widths, median(training, axis = 0), label = "training rows");
plot(widths, median(new_rows, axis = 0), label = "new rows");
axvline(n, color = "gray", linestyle = "--", label = "features = rows");
xscale("log");
ylim(0, 2.5);
xlabel("Features");
ylabel("Mean squared error");
legend();

// %% [markdown]
// The training error reaches zero at $p = n$, and the error on new rows peaks just there. The widest model is the best of
// all, although it fits every bit of the noise.
//
// ## Why the peak?
//
// A square random matrix is nearly always close to singular. To fit the noise along its weakest direction, the weights
// must be huge. Each further feature offers another way to fit, so the shortest fit gets shorter again.

// %%
plot(widths, median(lengths, axis = 0));
axvline(n, color = "gray", linestyle = "--");
xscale("log");
yscale("log");
xlabel("Features");
ylabel("Length of the weights");

// %% [markdown]
// ## A penalty removes the peak
//
// So the peak comes from huge weights, and ridge regression forbids those. With a penalty, more features simply help.
// The number of weights is a poor measure of how complex a fit is; their size is a better one.

// %%
plot(widths, median(new_rows, axis = 0), label = "least squares");
plot(widths, median(with_ridge, axis = 0), label = `ridge, alpha = ${alpha}`);
xscale("log");
yscale("log");
xlabel("Features");
ylabel("Mean squared error on new rows");
legend();

// %% [markdown]
// ## Exercise: ridge for a wide matrix
//
// Ridge's formula, $(X^T X + \alpha I)^{-1} X^T y$, solves a system with one equation for each feature. Write
// `wide_ridge(X, y, alpha)`, which gives the same weights from a system with one equation for each *row*, and so still
// works at $\alpha = 0$.

// %% exercise="wide_ridge" reveal=true
fn wide_ridge(X, y, alpha) {
    // begin solution
    X.T @ solve(X @ X.T + alpha * eye(len(X)), y)
    // end solution
}

// %% [markdown] hint="wide_ridge"
// Start from the formula for the shortest solution, at the top of the lesson. Where could $\alpha I$ go?

// %% check="wide_ridge"
check(wide_ridge(X_wide, y_wide, 2), Ridge(2, fit_intercept = false).fit(X_wide, y_wide).coef_);
check(wide_ridge(X_wide, y_wide, 0), shortest, "with no penalty, it is the shortest exact fit");

// %% [markdown]
// ## Try it
//
// - Set `n = 80`, and run again from there. With 80 features, is the fit better or worse for having twice the data?
// - Set `noise = 0` instead. Why is there still a peak? What can 40 random features not express?
