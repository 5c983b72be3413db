// %% [markdown]
// # Least squares and kernel regression
//
// This lesson follows the outline of Sherry Thomas's notes, *Linear Regression: Least Squares and Kernel Regression*.
// It uses four data points, so that every number can be checked by hand.
//
// ## A line through four points
//
// Each data point is a **column** here: $x$ has one row per feature, and $y$ holds one label per point.

// %%
let x = array([[-2, -1, 1, 2]]);
let y = array([[-3.9, -2.1, 1.7, 4.3]]).T;

fn cross() { grid(); axhline(c = "k"); axvline(c = "k"); }

scatter(x, y);
cross();

// %% [markdown]
// ## The weights that make the error least
//
// With the features as the rows of $X$, weights $w$ predict $X^T w$.
// We measure a miss by its square, and add up the squares:
//
// $$f(w) = \frac{1}{2} \lVert X^T w - y \rVert^2 \qquad \nabla f(w) = X X^T w - X y$$
//
// The graph of $f$ is a bowl, so its lowest point is where the gradient is zero. That gives the *normal equations*,
// $X X^T w = X y$, and their solution
//
// $$w^* = (X X^T)^+ X y.$$
//
// The $+$ marks the pseudo-inverse, `pinv`. It is the inverse when there is one. When there is none, many weights
// fit equally well, and it picks the shortest.
//
// A row of ones comes first, so that the first weight is the line's intercept.

// %%
let X = vstack([array([[1, 1, 1, 1]]), x]);
X

// %%
let w = pinv(X @ X.T) @ X @ y;
w

// %% [markdown]
// The line is $y = 0 + 2.02 x$.
//
// ## The same weights by gradient descent
//
// We can also walk to the bottom of the bowl. Each step goes against the gradient, scaled by a step size $\eta$:
//
// $$w \leftarrow w - \eta (X X^T w - X y)$$

// %%
let eta = 1e-1;
let epochs = 1;
let w_grad = zeros(X.shape[0], 1);

for i in range(epochs) {
    w_grad = w_grad - eta * ((X @ X.T) @ w_grad - X @ y);
    print(w_grad);
}

// %% [markdown]
// One step was enough, which is luck. Here $X X^T$ is diagonal, with entries 4 and 10, so a step multiplies the
// slope's error by $1 - 10 \eta = 0$, and the intercept was right from the start. Set `eta = 0.05` and `epochs = 8` above,
// and run again: the error halves at each step. With an $\eta$ above 0.2 it grows.

// %%
let y_pred = w_grad.T @ X;

scatter(X[1], y);
plot(X[1], y_pred.T, c = "r");
cross();

// %% [markdown]
// ## Four points that no line fits
//
// These labels fall and then rise, nearly as $x^2$ does. The new data gets new names, so that the cells above can still
// be run again.

// %%
let X2 = array([[1, 1, 1, 1], [1, 2, -1, -2]]);
let y2 = array([[1, 3.9, 0.9, 4.1]]).T;

scatter(X2[1], y2);
cross();

// %% [markdown]
// ## Kernel regression
//
// We could add $x^2$ as a feature, and fit as before. A *kernel* does that for us: $k(a, b) = (a^T b + 1)^2$ is the
// inner product of the two points' quadratic features, found without making those features. The matrix $K$ holds
// it for every pair of points.

// %%
let degree = 2;
let K = (X2.T @ X2 + 1) ** degree;
K

// %% [markdown]
// The best weights are a mixture of the points' own features, with a coefficient $\alpha_i$ for each point.
// The predictions are then $K \alpha$, and we want them to equal $y$.
//
// That calls for an inverse, but **$K$ has none: its rank is 3.** A quadratic in one variable has only three
// features, $1$, $x$ and $x^2$, so the four points' columns cannot be independent. `inv(K)` would stop with an error.
// The pseudo-inverse gives the least-squares answer, $\alpha = K^+ y$.

// %%
print(`K is ${K.shape[0]} by ${K.shape[1]}, and its rank is ${matrix_rank(K)}`);
let alp = pinv(K) @ y2;
alp

// %% [markdown]
// To predict at any $x$, weigh its likeness to each training point by that point's coefficient:
//
// $$\hat{y}(x) = \sum_i \alpha_i k(x_i, x)$$
//
// At the training points, this comes close to the labels. Three features cannot match four labels exactly.

// %%
let y2_pred = K.T @ alp;
y2_pred

// %% [markdown]
// At fifty new points, it draws the parabola.

// %%
let X_test = vstack([ones(1, 50), linspace(-2.5, 2.5).reshape(1, -1)]);
let K_test = (X2.T @ X_test + 1) ** degree;
let y_test = K_test.T @ alp;

scatter(X2[1], y2);
plot(X_test[1], y_test, c = "r");
cross();

// %% [markdown]
// What if the kernel were cubic? Set `degree = 3`, and run again from there: the rank is 4, and the curve passes through
// every point.
//
// ## Exercise: fit a line
//
// Write `line_weights(x, y)`. Given a row `x` and a column `y`, as at the top of the lesson, it gives the best line's
// intercept and slope, as a column.

// %% exercise="line_weights" reveal=true
fn line_weights(x, y) {
    // begin solution
    let X = vstack([ones(1, x.shape[1]), x]);
    pinv(X @ X.T) @ X @ y
    // end solution
}

// %% [markdown] hint="line_weights"
// Put a row of ones above `x`, with `vstack`. It needs `x.shape[1]` of them.

// %% [markdown] hint="line_weights"
// Then solve the normal equations, with `pinv`.

// %% check="line_weights"
check(line_weights(x, y));
check(line_weights(array([[0, 1, 2]]), array([[1, 3, 5]]).T), [[1], [2]], "these points lie on y = 1 + 2x");

// %% [markdown]
// ## Exercise: predict with any degree
//
// Write `kernel_predict(X, y, X_new, degree)`. It fits the labels `y` of the columns of `X` with the kernel
// $(a^T b + 1)^d$, and gives a column of predictions, one for each column of `X_new`.

// %% exercise="kernel_predict" reveal=true
fn kernel_predict(X, y, X_new, degree) {
    // begin solution
    let alpha = pinv((X.T @ X + 1) ** degree) @ y;
    ((X.T @ X_new + 1) ** degree).T @ alpha
    // end solution
}

// %% [markdown] hint="kernel_predict"
// You need two kernel matrices: `X` with itself, for $\alpha$, and `X` with `X_new`, for the predictions.

// %% check="kernel_predict"
check(kernel_predict(X2, y2, array([[1, 1], [0, 3]]), 2));
check(kernel_predict(X2, y2, X2, 3), y2, "a cubic passes through all four points");
