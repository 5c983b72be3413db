// %% [markdown]
// # Ridge and lasso paths
//
// With few rows and many correlated features, least squares spends its freedom on the noise. A *penalty* on the size of
// the weights trades a little bias for much less variance. The two classic penalties behave very differently.
//
// Our made-up data has 20 correlated features, of which only the first four matter.

// %%
seed(5);
let n = 40;
let p = 20;
let noise = 2.0;
let correlation = 0.5;

let w_true = concatenate([[3, -2, 1.5, 1], zeros(p - 4)]);

fn draw(rows) {
    let X = sqrt(correlation) * randn(rows, 1) + sqrt(1 - correlation) * randn(rows, p);
    [X, X @ w_true + noise * randn(rows)]
}

let [X, y] = draw(n);
let [X_new, y_new] = draw(5000);

let plain = LinearRegression().fit(X, y);
print(`R² on its own rows ${plain.score(X, y):.2f}, on new rows ${plain.score(X_new, y_new):.2f}`);

// %% [markdown]
// ## Ridge shrinks
//
// Ridge regression minimises $\lVert y - X w - b \rVert^2 + \alpha \lVert w \rVert^2$. On centred data, the solution is
//
// $$\hat{w} = (X^T X + \alpha I)^{-1} X^T y$$
//
// Along a direction in which $X$ has singular value $d$, this is the least-squares answer times $d^2 / (d^2 + \alpha)$.
// The directions that the data hardly measures, where the noise does most harm, shrink first.
// A *path* shows each weight as $\alpha$ grows. The four real features are in colour.

// %%
fn plot_path(alphas, coefs) {
    for j in 4..p {
        plot(alphas, coefs[j], color = "lightgray");
    }
    for j in 0..4 {
        plot(alphas, coefs[j], label = `true weight ${w_true[j]}`);
    }
    xscale("log");
    xlabel("alpha");
    ylabel("Weight");
    legend();
}

let ridge_alphas = logspace(-2, 4, 60);
let ridge_coefs = zeros(p, len(ridge_alphas));
for [i, alpha] in enumerate(ridge_alphas) {
    ridge_coefs[:, i] = Ridge(alpha).fit(X, y).coef_;
}
plot_path(ridge_alphas, ridge_coefs);
title("Ridge");

// %% [markdown]
// ## The lasso selects
//
// The lasso minimises $\frac{1}{2n} \lVert y - X w - b \rVert^2 + \alpha \sum_j |w_j|$. A square is flat at zero, so ridge
// never pushes a weight all the way there. An absolute value has a corner: a weight stays at exactly zero for as long as
// its feature's pull on the residual, $|x_j^T r| / n$, is below $\alpha$. Features leave one by one as $\alpha$ grows.
//
// `lasso_path` fits no intercept, so we centre the data first.

// %%
let [lasso_alphas, lasso_coefs, gaps] = lasso_path(X - mean(X, axis = 0), y - mean(y));
plot_path(lasso_alphas, lasso_coefs);
title("Lasso");

// %% [markdown]
// The price of those zeros is that the weights which remain are too small.

// %%
explore(|alpha| {
    bar(arange(p), Lasso(alpha).fit(X, y).coef_, label = "lasso");
    scatter(arange(p), w_true, color = "black", s = 15, label = "truth");
    xticks(arange(0, p, 4));
    xlabel("Feature");
    ylabel("Weight");
    legend();
}, alpha = [0.001, 0.01, 0.03, 0.1, 0.2, 0.5, 1], start = 0.5);

// %% [markdown]
// ## Choosing the penalty
//
// The training error always prefers $\alpha = 0$, so it cannot choose. `RidgeCV` and `LassoCV` try each $\alpha$ on rows
// that the fit has not seen.

// %%
let ridge = RidgeCV(ridge_alphas).fit(X, y);
let lasso = LassoCV().fit(X, y);

plot(lasso.alphas_, mean(lasso.mse_path_, axis = 1));
axvline(lasso.alpha_, color = "black", linestyle = "--", label = "chosen");
xscale("log");
xlabel("alpha");
ylabel("Held-out squared error");
title("Lasso");
legend();

// %%
for [name, model] in [["least squares", plain], ["ridge", ridge], ["lasso", lasso]] {
    print(`${name:>13}: R² on new rows ${model.score(X_new, y_new):.2f}, with ${sum(model.coef_ != 0)} features`);
}

// %% [markdown]
// The lasso suits this data because the truth is sparse. When many features each matter a little, ridge usually does
// better, and `ElasticNet` mixes the two.
//
// A penalty treats all weights alike, so it depends on the features' units. Ours all have variance 1. With real data,
// use `make_pipeline(StandardScaler(), Lasso())`.

// %% [markdown]
// ## Exercise: ridge by hand
//
// Write `ridge_weights(X, y, alpha)` from the formula above, without `Ridge`. The intercept must not be penalised.

// %% exercise="ridge_weights" reveal=true
fn ridge_weights(X, y, alpha) {
    // begin solution
    let centred = X - mean(X, axis = 0);
    solve(centred.T @ centred + alpha * eye(X.shape[1]), centred.T @ (y - mean(y)))
    // end solution
}

// %% [markdown] hint="ridge_weights"
// Centre `y` and each column of `X`. The intercept then drops out.

// %% [markdown] hint="ridge_weights"
// `solve(A, b)` gives $A^{-1} b$, and `eye` makes $I$.

// %% check="ridge_weights"
check(ridge_weights(array([[1, 0], [2, 1], [4, 1]]), array([1, 3, 4]), 2));
check(ridge_weights(X, y + 100, 1), Ridge(1).fit(X, y).coef_, "adding to y changes only the intercept");

// %% [markdown]
// ## Try it
//
// - Set `n = 400` in the first cell, and run the lesson again. How much is a penalty worth now?
// - Set `correlation = 0.95` instead. Does the lasso still find the right features?
