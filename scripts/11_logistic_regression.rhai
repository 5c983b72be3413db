// %% [markdown]
// # Logistic regression
//
// When the target is a class, we predict its *probability*. This lesson derives a loss for that, minimises it by gradient
// descent and then by Newton's method, and judges the classifier that comes out.
//
// The data are made up: whether each of 200 students passed an exam, and their hours of study and of sleep.

// %%
seed(0);
let n = 200;
let study = 12 * rand(n);
let sleep_hours = 7 + randn(n);
let passed = rand(n) < expit(0.8 * (study - 6) + 1.2 * (sleep_hours - 7));

scatter(study[!passed], sleep_hours[!passed], s = 15, label = "failed");
scatter(study[passed], sleep_hours[passed], s = 15, marker = "^", label = "passed");
xlabel("Hours of study");
ylabel("Hours of sleep");
legend();

// %% [markdown]
// ## From a score to a loss
//
// A linear score $z = x^\top w$ can be any number. The *logistic function*, `expit`, turns it into a probability:
//
// $$p = \frac{1}{1 + e^{-z}}$$
//
// The best $w$ makes what happened most likely. So each row costs $-\log p$ if its $y$ is 1, and $-\log(1 - p)$ if it is 0.
// Both cases fit in one formula, the *log loss*:
//
// $$L(w) = \frac{1}{n} \sum_i \log(1 + e^{z_i}) - y_i z_i$$

// %%
let z = linspace(-5, 5, 200);
plot(z, log1p(exp(z)) - z, label = "y = 1");
plot(z, log1p(exp(z)), linestyle = "--", label = "y = 0");
xlabel("Score, z");
ylabel("Loss of one row");
legend();

// %% [markdown]
// A sure answer costs almost nothing if it is right, and without limit if it is wrong. The gradient has the same form as
// that of least squares, the columns times the errors:
//
// $$\nabla L = \frac{1}{n} X^\top (p - y)$$
//
// `check_grad` compares a formula for a gradient with finite differences.

// %%
let X = column_stack([ones(n), study, sleep_hours]);
let y = 1 * passed;

fn loss(w) {
    let z = X @ w;
    // This is log(1 + exp(z)), in a form that cannot overflow.
    mean(maximum(z, 0) + log1p(exp(-abs(z))) - y * z)
}

fn gradient(w) {
    X.T @ (expit(X @ w) - y) / n
}

print(`the loss at w = 0 is ${loss(zeros(3)):.4f}, which is log(2): a coin's`);
print(`the gradient is off by ${check_grad(loss, gradient, [0.1, 0.2, -0.3]):.0e}`);

// %% [markdown]
// ## Newton's method
//
// No formula solves $\nabla L = 0$, so we take steps. Gradient descent knows only the slope. Newton's method also uses
// the curvature, the *Hessian*
//
// $$H = \frac{1}{n} X^\top \operatorname{diag}\big(p(1 - p)\big) X,$$
//
// and jumps to the bottom of the bowl that has that slope and curvature: $w \leftarrow w - H^{-1} \nabla L$.
//
// Since $p(1 - p)$ is at most $1/4$, the curvature is greatest at $w = 0$. That gives gradient descent a safe step.

// %%
fn hessian(w) {
    let p = expit(X @ w);
    (X.T * (p * (1 - p))) @ X / n
}

fn descend(steps, change) {
    let w = zeros(3);
    let slopes = [norm(gradient(w))];
    for _ in 0..steps {
        w -= change(w);
        slopes.push(norm(gradient(w)));
    }
    [w, slopes]
}

let safe_step = 1 / max(eigvalsh(hessian(zeros(3))));
let [w_descent, slow] = descend(3000, |w| safe_step * gradient(w));
let [w_newton, fast] = descend(7, |w| solve(hessian(w), gradient(w)));

loglog(arange(len(slow)) + 1, slow, label = "gradient descent");
loglog(arange(len(fast)) + 1, fast, marker = "o", label = "Newton's method");
xlabel("Steps + 1");
ylabel("Length of the gradient");
legend();

// %% [markdown]
// Near the minimum, each Newton step doubles the number of correct digits. Gradient descent is still far off after 3,000
// steps: everybody sleeps about 7 hours, so that column is almost a multiple of the column of ones, and the loss is a
// long, narrow valley. Newton's method does not care how the columns are scaled or mixed.
//
// `LogisticRegression` uses it too. `C = inf` turns off its penalty.

// %%
let features = X[:, 1:];
let model = LogisticRegression(C = inf).fit(features, passed);

print("gradient descent  ", round(w_descent, 4));
print("Newton's method   ", round(w_newton, 4));
print("LogisticRegression", round(concatenate([model.intercept_, model.coef_[0]]), 4));
print(`an hour of study multiplies the odds of passing by ${exp(model.coef_[0, 0]):.2f}`);

// %% [markdown]
// The model predicts a pass where $z > 0$, so the border between the classes is a straight line.

// %%
plot_decision_regions(model, features, passed);
xlabel("Hours of study");
ylabel("Hours of sleep");
legend();

// %% [markdown]
// ## Judging a classifier
//
// The *confusion matrix* counts held-out rows by their true class (its rows) and their predicted class (its columns).
// *Precision* is the share of predicted passes that are real, and *recall* the share of real passes that are predicted.

// %%
let [train, test, passed_train, passed_test] =
    train_test_split(features, passed, test_size = 0.4, stratify = passed, random_state = 0);
let classifier = LogisticRegression().fit(train, passed_train);
let predicted = classifier.predict(test);

print(confusion_matrix(passed_test, predicted));
print(`accuracy ${accuracy_score(passed_test, predicted):.2f}`);
print(`precision ${precision_score(passed_test, predicted):.2f}, recall ${recall_score(passed_test, predicted):.2f}`);

// %% [markdown]
// `predict` says "pass" where $p > 1/2$. A lower threshold finds more of the passes, and raises more false alarms.
// The *ROC curve* shows every threshold at once. Its area is the chance that a student who passed outscores one who failed.

// %%
let chances = classifier.predict_proba(test)[:, 1];
let [false_alarms, found, thresholds] = roc_curve(passed_test, chances);

plot(false_alarms, found, label = `model, area ${roc_auc_score(passed_test, chances):.2f}`);
plot([0, 1], [0, 1], color = "gray", linestyle = "--", label = "guessing");
xlabel("Share of failures called passes");
ylabel("Share of passes found");
legend();

// %% [markdown]
// ## When a line separates the classes
//
// If some $w$ gets every row right, then $2w$ has a lower loss, and $4w$ a lower one still. There is no minimum, and
// `LogisticRegression(C = inf)` says so. A penalty brings one back. By default, the model minimises
//
// $$C \, n L(w) + \tfrac{1}{2} \lVert w \rVert^2$$
//
// with $C = 1$, and leaves the intercept out of the penalty.

// %%
let hours = array([1, 2, 3, 4.5, 5.5, 7, 8, 9]);
let grid = linspace(0, 10, 300);

scatter(hours, 1 * (hours > 5), color = "gray", label = "data");
for C in [0.1, 1, 1000] {
    plot(grid, LogisticRegression(C = C).fit(hours, hours > 5).predict_proba(grid)[:, 1], label = `C = ${C}`);
}
xlabel("Hours of study");
ylabel("Probability of passing");
legend();

// %% [markdown]
// ## Exercise: Newton's method with a penalty
//
// Write `penalised_step(w, C)`, which gives the next $w$ of Newton's method for
// $C \, n L(w) + \tfrac{1}{2}(w_1^2 + w_2^2)$. The intercept, $w_0$, is not penalised.

// %% exercise="penalised_step" reveal=true
fn penalised_step(w, C) {
    // begin solution
    let penalised = array([0, 1, 1]);
    w - solve(C * n * hessian(w) + diag(penalised), C * n * gradient(w) + penalised * w)
    // end solution
}

// %% [markdown] hint="penalised_step"
// The penalty adds $(0, w_1, w_2)$ to the gradient. What does it add to the Hessian?

// %% check="penalised_step"
check(penalised_step(zeros(3), 0.1));
let w_penalised = zeros(3);
for _ in 0..10 {
    w_penalised = penalised_step(w_penalised, 0.1);
}
check(w_penalised[1:], LogisticRegression(C = 0.1).fit(features, passed).coef_[0], "ten steps reach the model's own answer");

// %% [markdown]
// ## Exercise: the area under the curve
//
// Write `area(scores, truth)` without `roc_auc_score`. Of all the pairs of a true row and a false one, it is the share in
// which the true row has the higher score. A tie counts as half.

// %% exercise="area" reveal=true
fn area(scores, truth) {
    // begin solution
    let leads = scores[truth].reshape(-1, 1) - scores[!truth].reshape(1, -1);
    mean(leads > 0) + mean(leads == 0) / 2
    // end solution
}

// %% [markdown] hint="area"
// A column minus a row is the matrix of every difference: `a.reshape(-1, 1) - b.reshape(1, -1)`.

// %% check="area"
check(area(chances, passed_test), roc_auc_score(passed_test, chances));
check(area(array([1, 2, 2, 3]), array([0, 0, 1, 1]) == 1), 0.875, "a tie counts as half");

// %% [markdown]
// ## Try it
//
// - Subtract 7 from `sleep_hours` in `X`. How many steps does gradient descent need now? And Newton's method?
// - Start Newton's method from `[5, 5, 5]`. What goes wrong, and does halving the steps help?
// - Choose `C` with `GridSearchCV`, first by accuracy and then with `scoring = "neg_log_loss"`.
