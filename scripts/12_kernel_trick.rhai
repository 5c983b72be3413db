// %% [markdown]
// # The kernel trick, from ridge to support vectors
//
// A linear model can fit curves if we give it enough features. The kernel trick gets the same fit without ever making the
// features. This lesson finds the trick inside ridge regression, and then changes the loss so that most of the data can
// be thrown away.
//
// ## Ridge regression, turned around
//
// Ridge regression on a matrix of features $F$ has the weights $w = (F^T F + \alpha I)^{-1} F^T y$. The same weights are
//
// $$w = F^T a, \qquad a = (F F^T + \alpha I)^{-1} y$$
//
// So $w$ is a mixture of the rows, with one *dual coefficient* $a_i$ for each. The first form solves a system as large as the
// number of features, and the second one as large as the number of rows.

// %%
seed(0);
let n = 60;
let alpha = 0.1;

let x = sort(uniform(-3, 3, n));
let y = sin(2 * x) + 0.5 * x + 0.2 * randn(n);

let F = column_stack([ones(n), sqrt(2) * x, x ** 2]);
let w = solve(F.T @ F + alpha * eye(3), F.T @ y);
let a = solve(F @ F.T + alpha * eye(n), y);
[w, F.T @ a]

// %% [markdown]
// The second form uses the features only through their inner products, $F F^T$, and so does a prediction. For these three
// features the inner product is $1 + 2 x x' + x^2 x'^2$, which is $(1 + x x')^2$. We can compute that from $x$ and $x'$ alone.
//
// A function $k(x, x')$ that is an inner product of features is a *kernel*. With $K$ for its matrix on the data,
//
// $$a = (K + \alpha I)^{-1} y, \qquad f(x) = \sum_i a_i k(x_i, x)$$

// %%
allclose(F @ F.T, (1 + outer(x, x)) ** 2)

// %% [markdown]
// ## Exercise: kernel ridge regression
//
// Write `kernel_ridge(k, points)`, which fits `x` and `y` with the penalty `alpha`, and gives its predictions at `points`.
// A kernel `k` is called as `k(A, B)`, and gives a row for each point of `A` and a column for each point of `B`.

// %% exercise="kernel_ridge" reveal=true
fn kernel_ridge(k, points) {
    // begin solution
    k(points, x) @ solve(k(x, x) + alpha * eye(len(x)), y)
    // end solution
}

// %% [markdown] hint="kernel_ridge"
// Find $a$ with `solve`, from `k(x, x)`. Then the predictions are one matrix product.

// %% check="kernel_ridge"
check(kernel_ridge(DotProduct() ** 2, [-1, 0, 2]));
check(kernel_ridge(RBF(0.7), [-1, 0, 2]));

// %% [markdown]
// ## Features without end
//
// The cost no longer depends on the number of features, so there may as well be infinitely many. The *RBF* kernel,
// $e^{-(x - x')^2 / 2 l^2}$, has a feature for every power of $x$. Its fit is a sum of bumps of width $l$, one on each point.

// %%
let line = linspace(-3.5, 3.5, 300);

scatter(x, y, color = "black", s = 15);
for [name, kernel] in [["degree 2", DotProduct() ** 2], ["degree 7", DotProduct(3) ** 7], ["RBF", RBF(0.7)]] {
    plot(line, KernelRidge(alpha, kernel = kernel).fit(x, y).predict(line), label = name);
}
ylim(-3, 3);
xlabel("x");
ylabel("y");
legend();

// %% [markdown]
// ## A loss that forgives small errors
//
// In kernel ridge, $a_i$ is the residual of row $i$ over $\alpha$. No residual is exactly zero, so a prediction needs every row.
//
// *Support vector regression* changes the loss. An error within $\epsilon$ costs nothing, and a larger one costs $C$ for each
// unit beyond that:
//
// $$\frac{1}{2} \|w\|^2 + C \sum_i \max(0, |y_i - f(x_i)| - \epsilon)$$
//
// A row inside the tube of half-width $\epsilon$ does not pull on the fit, so its $a_i$ is zero. The rest are the *support
// vectors*, in red. No $a_i$ can exceed $C$ in size, so a wild point pulls no harder than a mild one.

// %%
fn plot_tube(epsilon) {
    let model = SVR(kernel = RBF(0.7), C = 10, epsilon = epsilon).fit(x, y);
    let fitted = model.predict(line);
    fill_between(line, fitted - epsilon, fitted + epsilon, alpha = 0.25);
    plot(line, fitted, color = "black");
    scatter(x, y, color = "gray", s = 15);
    scatter(x[model.support_], y[model.support_], color = "tab:red", s = 30);
    ylim(-3, 3);
    xlabel("x");
    ylabel("y");
    title(`${len(model.support_)} support vectors among ${n} points`);
}

explore(|epsilon| plot_tube(epsilon), epsilon = [0.05, 0.1, 0.2, 0.3, 0.5, 0.8], start = 0.3);

// %% [markdown]
// ## The widest margin
//
// For two classes, let $y_i$ be $-1$ or $1$, and predict the sign of $f$. The *hinge* loss, $\max(0, 1 - y_i f(x_i))$, forgives
// every point that is on its own side by a margin of 1. The band where $|f| < 1$ is $2 / \|w\|$ wide, so a small $w$ makes it
// wide. Again only the points on the band's edge, or past it, have a say.
//
// Those are marked with crosses below. No straight band parts these two moons, but one among the RBF kernel's features does.

// %%
let [X, moon] = make_moons(200, noise = 0.22, random_state = 1);

fn plot_margin(model) {
    model.fit(X, moon);
    plot_decision_regions(model, X, moon);
    let vectors = model.support_vectors_;
    scatter(vectors[:, 0], vectors[:, 1], color = "black", marker = "+", s = 20);
    title(`${len(vectors)} support vectors, accuracy ${model.score(X, moon):.2f}`);
}

plot_margin(SVC(kernel = "linear"));

// %%
explore(|gamma| plot_margin(SVC(C = 10, gamma = gamma)), gamma = [0.03, 0.3, 1, 10, 100], start = 1);

// %% [markdown]
// ## Exercise: only the support vectors
//
// Write `margin(model, points)`, which gives the same numbers as `model.decision_function(points)` for a fitted `SVC`. Use
// only its `support_vectors_`, `dual_coef_`, `intercept_` and `gamma`.

// %% exercise="margin" reveal=true
fn margin(model, points) {
    // begin solution
    rbf_kernel(points, model.support_vectors_, gamma = model.gamma) @ model.dual_coef_[0] + model.intercept_[0]
    // end solution
}

// %% [markdown] hint="margin"
// It is $\sum_i a_i k(x_i, x) + b$, and `rbf_kernel(A, B, gamma = g)` gives the kernel's matrix.

// %% [markdown] hint="margin"
// `dual_coef_` is a matrix of one row, and `intercept_` is a vector of one number.

// %% check="margin"
let machine = SVC(C = 10, gamma = 2).fit(X, moon);
check(margin(machine, X[:4]), machine.decision_function(X[:4]));

// %% [markdown]
// ## Choosing $C$ and $\gamma$
//
// Here the kernel is written $e^{-\gamma \|x - x'\|^2}$. A large $\gamma$ makes narrow bumps, and a large $C$ makes every
// mistake dear. Both raise the accuracy on the training data, so only held-out data can choose them.
//
// With narrow bumps, a prediction is a vote among the points nearby. *Nearest neighbours* takes such a vote directly, and
// is a fair rival in two dimensions. But it must keep every row.

// %%
let search = GridSearchCV(SVC(), #{C: logspace(-1, 3, 5), gamma: logspace(-2, 2, 5)}).fit(X, moon);
let neighbours = KNeighborsClassifier(9).fit(X, moon);
let [X_new, moon_new] = make_moons(2000, noise = 0.22, random_state = 2);

print(search.best_params_);
print(`support vectors: ${search.score(X_new, moon_new):.3f}, from ${len(search.best_estimator_.support_)} rows`);
print(`neighbours:      ${neighbours.score(X_new, moon_new):.3f}, from ${len(X)} rows`);

// %% [markdown]
// ## Try it
//
// - Add `y[30] += 10;` to the first cell, and run the lesson again. Which moves more, kernel ridge or the tube?
// - Multiply one column of the moons by 100. What happens to the search, and does `StandardScaler` in a pipeline cure it?
