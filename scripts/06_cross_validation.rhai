// %% [markdown]
// # Choosing degree and gamma by cross-validation
//
// A more flexible model always fits its own data better, so the training error cannot say how flexible to be.
// We need its error on rows that it has not seen.
//
// First we lock a test set away. It will be used once, at the very end.

// %%
seed(4);
let n = 80;
let noise = 0.3;

let x_all = 2 * pi * rand(n);
let y_all = sin(x_all) + noise * randn(n);
let [x, x_test, y, y_test] = train_test_split(x_all, y_all, test_size = 0.4);

let line = linspace(0, 2 * pi, 200);

fn plot_fit(model) {
    scatter(x, y, s = 15);
    plot(line, sin(line), color = "gray", linestyle = "--");
    plot(line, model.fit(x, y).predict(line), color = "black");
    ylim(-2, 2);
    xlabel("x");
    ylabel("y");
}

// %% [markdown]
// ## The degree of a polynomial
//
// A low degree cannot follow the dashed truth: that is *bias*. A high one follows the noise, and would change completely
// with new data: that is *variance*.

// %%
fn polynomial(degree) {
    make_pipeline(StandardScaler(), PolynomialFeatures(degree), LinearRegression())
}

explore(|degree| plot_fit(polynomial(degree)), degree = [1, 2, 3, 5, 7, 10, 13, 16]);

// %% [markdown]
// *K-fold cross-validation* cuts the rows into $K$ folds. It fits $K$ times, each time leaving one fold out, and measures
// the error on that fold. Every row is tested once, by a model that never saw it. Because the scaler is inside the
// pipeline, it too learns only from the training folds.
//
// Scores are larger for better models, so the squared error comes with a minus sign.

// %%
let folds = 5;
let cv = KFold(folds, shuffle = true, random_state = 0);
let scoring = "neg_mean_squared_error";

let degrees = arange(1, 14);
let training = [];
let held_out = [];
for degree in degrees {
    let model = polynomial(degree);
    training.push(mean_squared_error(y, model.fit(x, y).predict(x)));
    held_out.push(-mean(cross_val_score(model, x, y, cv = cv, scoring = scoring)));
}
let best_degree = degrees[argmin(held_out)];

plot(degrees, training, marker = "o", label = "training rows");
plot(degrees, held_out, marker = "o", label = "held-out rows");
axhline(noise ** 2, color = "gray", linestyle = "--", label = "the noise");
yscale("log");
xlabel("Degree");
ylabel("Mean squared error");
title(`Cross-validation chooses degree ${best_degree:.0f}`);
legend();

// %% [markdown]
// ## Leaving one out, for the price of one fit
//
// The extreme case has a fold for each row. For least squares it needs no refitting. A row's *leverage* $h_i$ is how much
// its own $y_i$ counts in its prediction, and leaving the row out turns its residual $r_i$ into
//
// $$\frac{r_i}{1 - h_i}$$

// %%
let cubic = polynomial(3).fit(x, y);
let by_formula = (y - cubic.predict(x)) / (1 - cubic.leverage());
let by_refitting = y - cross_val_predict(polynomial(3), x, y, cv = LeaveOneOut());
allclose(by_formula, by_refitting)

// %% [markdown]
// ## The width of a kernel
//
// In kernel ridge regression with $k(x, x') = e^{-\gamma (x - x')^2}$, the part of the degree is played by $\gamma$.
// A point influences its neighbours up to about $1 / \sqrt{\gamma}$ away.

// %%
explore(|gamma| plot_fit(KernelRidge(kernel = "rbf", gamma = gamma, alpha = 0.01)), gamma = logspace(-3, 2, 11));

// %% [markdown]
// The penalty $\alpha$ smooths the fit too, so the two must be chosen together. `GridSearchCV` cross-validates every pair,
// then fits the best on all the training rows.

// %%
let alphas = logspace(-6, 1, 15);
let gammas = logspace(-3, 2, 16);
let search = GridSearchCV(KernelRidge(kernel = "rbf"), #{alpha: alphas, gamma: gammas}, cv = cv, scoring = scoring);
search.fit(x, y);

let errors = -search.cv_results_.mean_test_score.reshape(len(alphas), len(gammas));
contourf(log10(gammas), log10(alphas), minimum(errors, 0.4), levels = 12);
colorbar(label = "Held-out squared error, up to 0.4");
scatter([log10(search.best_params_.gamma)], [log10(search.best_params_.alpha)], color = "red", marker = "*", s = 150);
xlabel("log10 gamma");
ylabel("log10 alpha");
search.best_params_

// %% [markdown]
// The good pairs lie along a valley: a wider kernel with a weaker penalty fits much the same curve.
//
// ## The final exam
//
// The winner's cross-validation error flatters it, because we picked the luckiest of many. The test set took no part in
// any choice, so it gives a fair figure. No model can expect to beat the variance of the noise.

// %%
let final_polynomial = polynomial(best_degree).fit(x, y);
print(`polynomial:   ${mean_squared_error(y_test, final_polynomial.predict(x_test)):.3f}`);
print(`kernel ridge: ${mean_squared_error(y_test, search.predict(x_test)):.3f}`);
print(`the noise:    ${noise ** 2:.3f}`);

// %% [markdown]
// ## Would more data help?
//
// A *learning curve* repeats the validation with fewer training rows. A wide gap between the two errors means variance,
// which more data cures. Once they meet, only a better model can help.

// %%
let [sizes, train_scores, test_scores] =
    learning_curve(search.best_estimator_, x, y, train_sizes = linspace(0.25, 1, 7), cv = cv, scoring = scoring);

plot(sizes, -mean(train_scores, axis = 1), marker = "o", label = "training rows");
plot(sizes, -mean(test_scores, axis = 1), marker = "o", label = "held-out rows");
xlabel("Training rows");
ylabel("Mean squared error");
legend();

// %% [markdown]
// ## Exercise: cross-validate by hand
//
// Write `held_out_error(model, x, y, k)`. Row $i$ belongs to fold $i$ modulo $k$. For each fold, fit the model to the other
// rows and take the mean squared error on the fold. Give the mean of those $k$ errors.

// %% exercise="held_out_error" reveal=true
fn held_out_error(model, x, y, k) {
    // begin solution
    let fold_errors = [];
    for fold in range(k) {
        let is_out = arange(len(y)) % k == fold;
        model.fit(x[!is_out], y[!is_out]);
        fold_errors.push(mean_squared_error(y[is_out], model.predict(x[is_out])));
    }
    mean(fold_errors)
    // end solution
}

// %% [markdown] hint="held_out_error"
// `arange(len(y)) % k == fold` is a mask of one fold's rows, and `!` turns it round.

// %% check="held_out_error"
check(held_out_error(polynomial(1), arange(8), arange(8) ** 2, 4));
check(held_out_error(polynomial(3), x, y, len(y)), mean(by_formula ** 2), "a fold for each row leaves one out");

// %% [markdown]
// ## Try it
//
// - Set `n = 1000` in the first cell, and run the lesson again. Does the best degree rise or fall? Why?
// - Try a few other numbers in `seed(4)`. Which changes more, the chosen $\gamma$ or the test error?
