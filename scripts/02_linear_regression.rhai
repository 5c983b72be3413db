// %% [markdown]
// # Least-squares linear regression
//
// This lesson follows the outline of Phil Chodrow's lecture notes, *Least-Squares Linear Regression*.
//
// Regression predicts a number from a data point's features. We begin with made-up data: a line, plus noise.
// Each data point is a **row** here. A cell that draws random numbers starts with a `seed`, so that it draws the same
// ones whenever it is run.

// %%
seed(1);
let w0 = -0.5;
let w1 = 0.7;
let n = 100;

let x = rand(n, 1);
let y = w1 * x + w0 + 0.1 * randn(n, 1);

scatter(x, y);
xlabel("Feature (x)");
ylabel("Target (y)");

// %% [markdown]
// ## The problem
//
// With $n$ points and $p$ features, $X$ is an $n \times p$ matrix, and weights $w$ predict $\hat{y} = X w$.
// We want the weights whose squared errors add up to the least:
//
// $$L(w) = \sum_{i=1}^n (\langle w, x_i \rangle - y_i)^2 = \lVert X w - y \rVert^2$$
//
// ## The formula
//
// $L$ is convex, so any point where its gradient $\nabla L(w) = 2 X^T (X w - y)$ is zero is a minimum. At such a point
// $X^T X w = X^T y$. If no column of $X$ is a mixture of the others, which needs $n \geq p$, then $X^T X$ has an inverse:
//
// $$\hat{w} = (X^T X)^{-1} X^T y$$
//
// Our line does not pass through the origin. We *pad* $X$ with a column of ones, whose weight is the intercept.

// %%
fn pad(X) {
    append(X, ones(X.shape[0], 1), 1)
}

let X = pad(x);
let w_hat = inv(X.T @ X) @ X.T @ y;
w_hat

// %% [markdown]
// Those are close to the slope and intercept that made the data.

// %%
let x_fake = linspace(0, 1, 101)[:, newaxis];

scatter(x, y);
plot(x_fake, pad(x_fake) @ w_hat, color = "black");
xlabel("Feature (x)");
ylabel("Target (y)");

// %% [markdown]
// ## Gradient descent
//
// The other way to the minimum is to take small steps against the gradient:
//
// $$w \leftarrow w - 2 \alpha X^T (X w - y)$$
//
// Multiplied out, the step is $w - \alpha (P w - q)$, with $P = 2 X^T X$ and $q = 2 X^T y$. Neither depends on $w$,
// so we can compute both once, before the loop.

// %%
fn descend(X, y, alpha, steps) {
    let w = zeros(X.shape[1], 1);
    for t in range(steps) {
        w = w - 2 * alpha * (X.T @ (X @ w - y));
    }
    w
}

fn descend_precomputed(X, y, alpha, steps) {
    let P = 2 * X.T @ X;
    let q = 2 * X.T @ y;
    let w = zeros(X.shape[1], 1);
    for t in range(steps) {
        w = w - alpha * (P @ w - q);
    }
    w
}

let alpha = 0.5 / n;
let steps = 500;
hstack([w_hat, descend(X, y, alpha, steps), descend_precomputed(X, y, alpha, steps)])

// %% [markdown]
// The three columns are the formula and the two descents. They agree.
//
// ## Exercise: what does the formula cost?
//
// Multiplying an $a \times b$ matrix by a $b \times c$ one takes about $a b c$ operations, and inverting a
// $k \times k$ matrix takes about $k^3$. Write `formula_cost(n, p)`, which counts the operations in
// `inv(X.T @ X) @ (X.T @ y)` for $n$ points and $p$ features. Which term matters most when $n$ is large, and which when
// $p$ is?

// %% exercise="formula_cost" reveal=true
fn formula_cost(n, p) {
    // begin solution
    let [gram, inverse, moments, product] = [n * p ** 2, p ** 3, n * p, p ** 2];
    gram + inverse + moments + product
    // end solution
}

// %% [markdown] hint="formula_cost"
// There are four steps: $X^T X$, its inverse, $X^T y$, and the product of those two. $X$ is $n \times p$, and $y$ is $n \times 1$.

// %% check="formula_cost"
check(formula_cost(1, 1), 4, "each of the four steps takes one operation");
check(formula_cost(1000, 20));
check(formula_cost(30, 25));

// %% [markdown]
// Now time it. Four times the points should take about four times as long, and four times the features up to sixteen
// times as long; less at sizes this small, where larger products use the processor better.

// %%
fn milliseconds(work) {
    let times = [];
    for attempt in range(3) {
        let start = timestamp();
        work();
        times.push(1000 * start.elapsed);
    }
    min(times)
}

seed(2);
let pool = rand(4000, 80);
let sizes = [[1000, 20], [4000, 20], [1000, 80]];

for [rows, p] in sizes {
    let A = pool[:rows, :p].copy();
    let b = pool[:rows, :1].copy();
    print(`n = ${rows}, p = ${p}: ${milliseconds(|| inv(A.T @ A) @ (A.T @ b)):.3f} ms`);
}

// %% [markdown]
// ## Exercise: what does a step of descent cost?
//
// Write `step_costs(n, p)`, which gives a list of two counts: the operations in the products of a plain step, and in the
// product of a step that has $P$ and $q$ at hand. How many steps are needed is another matter, which lesson 4 takes up.

// %% exercise="step_costs" reveal=true
fn step_costs(n, p) {
    // begin solution
    [2 * n * p, p ** 2]
    // end solution
}

// %% [markdown] hint="step_costs"
// A plain step multiplies a column by $X$, and another by $X^T$. The other step multiplies one by $P$, which is $p \times p$.

// %% check="step_costs"
check(step_costs(1000, 20));
check(step_costs(4000, 20));

// %% [markdown]
// The times agree: with $P$ at hand, more points cost nothing. The price is forming $P$, which is paid once.

// %%
for [rows, p] in sizes {
    let A = pool[:rows, :p].copy();
    let b = pool[:rows, :1].copy();
    let [P, q, w] = [A.T @ A, A.T @ b, ones(p, 1)];
    let plain = milliseconds(|| A.T @ (A @ w - b));
    let precomputed = milliseconds(|| P @ w - q);
    print(`n = ${rows}, p = ${p}: plain ${plain:.4f} ms, precomputed ${precomputed:.4f} ms`);
}

// %% [markdown]
// ## Scoring a model
//
// The loss is in the target's units, squared, which makes it hard to judge. The *coefficient of determination*,
// $R^2$, compares it with the loss of always guessing the mean. A perfect model scores 1, that guess scores 0, and
// a worse one scores below 0.
//
// `LinearRegression` adds the intercept itself, and its `score` is $R^2$.

// %%
let LR = LinearRegression();
LR.fit(x, y);
LR.score(x, y)

// %% [markdown]
// A model has seen its training data, so the fair test is on new data from the same source.

// %%
seed(3);
let x_val = rand(n, 1);
let y_val = w1 * x_val + w0 + 0.1 * randn(n, 1);
LR.score(x_val, y_val)

// %% [markdown]
// A validation score far below the training score is the sign of overfitting. A small gap, in either direction,
// may be chance.
//
// ## Features
//
// Most patterns are not lines.

// %%
seed(4);
let x_wave = 2 * pi * rand(n, 1);
let y_wave = sin(x_wave) + 0.2 * randn(n, 1);

scatter(x_wave, y_wave);

// %% [markdown]
// The model need only be linear in its *weights*. We may give it any features of $x$, such as the powers
// $1, x, x^2$. Their matrix $\Phi$ takes the place of $X$.

// %%
let degree = 2;
let p = PolynomialFeatures(degree);
let PHI = p.fit_transform(x_wave);
PHI[:5]

// %%
let w_poly = inv(PHI.T @ PHI) @ PHI.T @ y_wave;
w_poly

// %%
let x_lin = linspace(x_wave.min(), x_wave.max(), 1001)[:, newaxis];

scatter(x_wave, y_wave);
plot(x_lin, p.fit_transform(x_lin) @ w_poly, color = "black");

// %% [markdown]
// A parabola bends once, and this wave bends twice. Set `degree = 5` above and run again from there, or see every degree
// from 1 to 10 below.
//
// High powers are nearly mixtures of one another, and forming $\Phi^T \Phi$ squares that trouble: by degree 10, its
// inverse has almost no correct digits. `lstsq` solves the same problem without the inverse, so we use it from here on.

// %%
fn poly_viz(deg, ax) {
    let p = PolynomialFeatures(deg);
    let w_hat = lstsq(p.fit_transform(x_wave), y_wave);
    ax.scatter(x_wave, y_wave);
    ax.plot(x_lin, p.fit_transform(x_lin) @ w_hat, color = "black");
}

for [deg, ax] in zip(range(1, 11), subplots(2, 5)) {
    poly_viz(deg, ax);
    ax.title(`degree = ${deg}`);
}

// %% [markdown]
// Degree 3 has the shape. Higher degrees fit the training points a little better, and begin to follow the noise.
// Lesson 6 chooses a degree by cross-validation.
//
// ## Kernel regression
//
// A kernel $k$ measures how alike two points are. We can describe any point by its likeness to each of the $n$
// training points, and use those $n$ numbers as its features. The usual choice is the radial basis function (RBF):
//
// $$k(a, b) = \exp(-\gamma \lVert a - b \rVert^2)$$
//
// It is 1 for equal points and fades with distance, so a prediction depends mostly on the points nearby.
// With as many features as points, a plain fit would chase every one. Kernel *ridge* regression adds a penalty on
// large weights.

// %%
let gamma = 1;
let KR = KernelRidge(kernel = "rbf", gamma = gamma);
KR.fit(x_wave, y_wave);

scatter(x_wave, y_wave);
plot(x_lin, KR.predict(x_lin), color = "black");

// %% [markdown]
// A larger $\gamma$ narrows each point's reach, and the curve wiggles more. In a notebook or a web page, this chart
// has a slider. Like the degree, $\gamma$ should be chosen on data that the fit has not seen.

// %%
explore(|gamma| {
    let x_lin = linspace(x_wave.min(), x_wave.max(), 201);
    scatter(x_wave, y_wave);
    let model = KernelRidge(kernel = "rbf", gamma = gamma).fit(x_wave, y_wave);
    plot(x_lin, model.predict(x_lin), color = "black");
}, gamma = logspace(-1, 2, 7));

// %% [markdown]
// ## Exercise: predict and score
//
// Here are random features, random weights, and noisy targets.

// %%
seed(5);
let X_small = pad(rand(10, 3));
let w_true = rand(X_small.shape[1]);
let y_small = X_small @ w_true + randn(X_small.shape[0]);

// %% [markdown]
// Write `predict(X, w)`, which gives $\hat{y}$, and `score(X, y, w)`, which gives
//
// $$R^2 = 1 - \frac{\sum_i (\hat{y}_i - y_i)^2}{\sum_i (\bar{y} - y_i)^2},$$
//
// where $\bar{y}$ is the mean of $y$.

// %% exercise="score" reveal=true
fn predict(X, w) {
    // begin solution
    X @ w
    // end solution
}

fn score(X, y, w) {
    // begin solution
    1 - sum((predict(X, w) - y) ** 2) / sum((mean(y) - y) ** 2)
    // end solution
}

// %% [markdown] hint="score"
// `X` already has its column of ones, so a prediction is one product.

// %% [markdown] hint="score"
// `score` can call `predict`. Each of its two sums is a `sum` of squares.

// %% check="score"
check(predict(X_small[:3], w_true));
check(score(X_small, y_small, w_true));
check(score(X_small, X_small @ w_true, w_true), 1, "a perfect fit scores 1");

print(`the true weights score ${score(X_small, y_small, w_true):.3f}`);
print(`the fitted weights score ${score(X_small, y_small, lstsq(X_small, y_small)):.3f}`);

// %% [markdown]
// The noise here is larger than the signal, so on ten points even the true weights may lose to the mean. The fitted
// weights beat both, and on their own training data they always will: they fit the noise too.
