// %% [markdown]
// # Gradient descent and step size
//
// Gradient descent minimises $L(w) = \lVert X w - y \rVert^2$ by walking downhill. With $P = X^T X$ and $q = X^T y$,
// the slope is proportional to $P w - q$, and each step is
//
// $$w \leftarrow w - s (P w - q)$$
//
// The only choice is the step size $s$. This lesson shows what it may be, and what sets the pace.
// We fit a line, so $w$ holds just an intercept and a slope, and we can draw the whole loss.

// %%
seed(0);
let n = 100;
let noise = 0.3;

let x = 2 * rand(n);
let y = 3 + 0.5 * x + noise * randn(n);
let X = column_stack([ones(n), x]);

let P = X.T @ X;
let q = X.T @ y;
let w_best = lstsq(X, y);
w_best

// %% [markdown]
// ## How long may a step be?
//
// The best weights satisfy $P \hat{w} = q$. Subtract them from both sides of the update, and the error $e = w - \hat{w}$ obeys
//
// $$e \leftarrow (I - s P) e$$
//
// Along an eigenvector of $P$ with eigenvalue $\lambda$, each step multiplies the error by $1 - s \lambda$. It shrinks only
// if that factor is between $-1$ and $1$, for every eigenvalue. So the step must be below $2 / \lambda_{max}$.

// %%
let eigenvalues = eigvalsh(P);
let limit = 2 / eigenvalues[-1];
print(`eigenvalues ${eigenvalues:.1f}, so the step must be below ${limit:.5f}`);

// %% [markdown]
// The contours of the loss are ellipses. Here are 25 steps from zero, with the step as a fraction of the limit.
// Short steps creep. Past half the limit, the path overshoots the valley and zigzags. Past the limit, it climbs out.

// %%
let intercepts = linspace(-0.5, 4, 60);
let slopes = linspace(-1, 3.5, 60);
let [A, B] = meshgrid(intercepts - w_best[0], slopes - w_best[1]);
let excess = P[0, 0] * A ** 2 + 2 * P[0, 1] * A * B + P[1, 1] * B ** 2;

explore(|fraction| {
    let path = zeros(26, 2);
    for i in 0..25 {
        path[i + 1] = path[i] - fraction * limit * (P @ path[i] - q);
    }
    contour(intercepts, slopes, sqrt(excess), levels = 12, colors = "lightgray");
    plot(path[:, 0], path[:, 1], marker = "o", markersize = 4);
    scatter(w_best[:1], w_best[1:], color = "red", marker = "*", s = 150);
    xlim(-0.5, 4);
    ylim(-1, 3.5);
    xlabel("Intercept");
    ylabel("Slope");
}, fraction = [0.05, 0.2, 0.5, 0.8, 0.9, 0.95, 1.02]);

// %% [markdown]
// `gradient_descent` runs the same loop and keeps the loss after each step. A fixed factor per step is a straight line
// on a logarithmic axis.

// %%
let iterations = 100;
let least_loss = sum((X @ w_best - y) ** 2);

for fraction in [0.05, 0.5, 0.9, 0.99] {
    let run = gradient_descent(X, y, step = fraction * limit, iterations = iterations);
    plot(1 + arange(iterations), run.loss - least_loss, label = `${fraction} of the limit`);
}
yscale("log");
xlabel("Step");
ylabel("Loss above the least");
legend();

// %% [markdown]
// ## The shape of the valley sets the pace
//
// The largest eigenvalue caps the step, but the smallest decides how long the walk takes: with $s = 1 / \lambda_{max}$,
// the slowest direction shrinks by only $1 - 1 / \kappa$ a step, where $\kappa = \lambda_{max} / \lambda_{min}$ is the
// *condition number*. Moving the feature's origin does not change the best line, but it changes $\kappa$ enormously.

// %%
fn report(name, feature) {
    let X = column_stack([ones(n), feature]);
    let steps = len(gradient_descent(X, y, iterations = 10000000, tol = 1e-8).loss);
    print(`${name:>14}: condition number ${cond(X.T @ X):7.1f}, steps needed: ${steps}`);
}

report("x + 5", x + 5);
report("x", x);
report("standardised x", (x - mean(x)) / std(x));

// %% [markdown]
// Centre and scale the features before any descent. Here that makes the valley round, and one step reaches the bottom.
//
// ## Minibatches
//
// With very many rows, even one full gradient is costly. *Stochastic* gradient descent estimates it from a random batch
// of rows, so one pass over the data, an *epoch*, takes many steps. The estimates are noisy: a fixed step gets close
// quickly and then rattles around the bottom, while a shrinking step settles.

// %%
seed(1);
let batch_size = 5;
let epochs = 100;

let full = gradient_descent(X, y, step = 0.1 * limit, iterations = epochs);
let fixed = sgd(X, y, step = 0.1 * limit, batch_size = batch_size, epochs = epochs);
let shrinking = sgd(X, y, step = 0.1 * limit, batch_size = batch_size, epochs = epochs, decay = 0.3);

for [label, run] in [["all rows", full], ["batches, fixed step", fixed], ["batches, shrinking step", shrinking]] {
    plot(1 + arange(epochs), run.loss - least_loss, label = label);
}
yscale("log");
xlabel("Epoch");
ylabel("Loss above the least");
legend();

// %% [markdown]
// ## Exercise: the best fixed step
//
// The error shrinks fastest when the smallest and the largest eigenvalue give factors $1 - s \lambda$ of equal size and
// opposite sign. Write `best_step(X)`, which gives that $s$.

// %% exercise="best_step" reveal=true
fn best_step(X) {
    // begin solution
    let spectrum = eigvalsh(X.T @ X);
    2 / (spectrum[0] + spectrum[-1])
    // end solution
}

// %% [markdown] hint="best_step"
// Solve $1 - s \lambda_{min} = -(1 - s \lambda_{max})$ for $s$.

// %% [markdown] hint="best_step"
// `eigvalsh` gives the eigenvalues of $X^T X$ from the smallest to the largest.

// %% check="best_step"
check(best_step(array([[1, 0], [1, 1], [1, 3]])));
check(best_step(2 * eye(3)), 0.25, "in a round valley, one step reaches the bottom");
print(`the best step is ${best_step(X) / limit:.2f} of the limit`);

// %% [markdown]
// ## Try it
//
// - Call `gradient_descent(X, y, step = 1.01 * limit)` and read its warning.
// - Set `batch_size = 50`, and run that cell again. What happens to the rattle, and to the head start?
