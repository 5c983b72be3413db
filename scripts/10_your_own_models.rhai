// %% [markdown]
// # Your own models
//
// A model is anything that can `fit` and `predict`. This lesson writes a regressor and two optimisers from nothing,
// and hands them to the tools that serve the built-in models.

// %%
seed(0);
let n = 80;
let noise = 0.3;

let x = 6 * rand(n);
let y = sin(x) + 0.3 * x + noise * randn(n);
let line = linspace(0, 6, 300);

// %% [markdown]
// ## An object with two methods
//
// The *nearest neighbours* regressor predicts the mean of $y$ over the $k$ training points closest to the query.
// Where Python has a class, we write a function that makes an `object`. A field that holds a function is a method, in
// which `this` is the object. Settings are plain fields, and what `fit` learns goes in fields that end in `_`.

// %%
fn Neighbours(k = 5) {
    object(#{
        k: k,
        fit: |X, y| {
            this.X_ = X.reshape(len(X), -1);
            this.y_ = y;
            this
        },
        predict: |X| {
            let distances = euclidean_distances(X.reshape(len(X), -1), this.X_);
            array(distances.map(|row| mean(this.y_[argsort(row)[:this.k]])))
        },
    })
}

scatter(x, y, color = "gray", s = 15, label = "data");
for k in [1, 40] {
    let model = Neighbours(k).fit(x, y);
    plot(line, model.predict(line), label = `k = ${k}, training R² = ${model.score(x, y):.2f}`);
}
xlabel("x");
ylabel("y");
legend();

// %% [markdown]
// One neighbour copies the noise, and forty blur the curve. We never wrote `score`: every model has it.
// Grid search works too. It makes a fresh copy of the object for each fold, with its own `k`.

// %%
let ks = [1, 2, 3, 5, 8, 12, 20, 30, 40];
let search = GridSearchCV(Neighbours(), #{k: ks}).fit(x, y);

semilogx(ks, search.cv_results_.mean_test_score, marker = "o");
xlabel("Neighbours, k");
ylabel("R² on held-out rows");
print(`best k = ${search.best_estimator_.k}, R² = ${search.best_score_:.3f}`);

// %% [markdown]
// ## An optimiser remembers
//
// Gradient descent steps along the gradient $g$. With *momentum*, it steps along a running sum of past gradients:
//
// $$v \leftarrow \beta v + g, \qquad w \leftarrow w - s v$$
//
// The velocity $v$ must last from one step to the next, so it is a field. The weights are an array, and a function
// gets only a copy of an array, so `step` returns the new ones.

// %%
fn Momentum(rate = 0.1, beta = 0.9) {
    object(#{
        rate: rate,
        beta: beta,
        velocity_: 0,
        step: |w, gradient| {
            this.velocity_ = this.beta * this.velocity_ + gradient;
            w - this.rate * this.velocity_
        },
    })
}

// %% [markdown]
// *Adam* also keeps a running mean of $g^2$, and divides by its root, so that each weight moves at about the same pace.
// Both of its means start at zero, and the divisions by $1 - \beta^t$ correct for that.

// %%
fn Adam(rate = 0.1, beta1 = 0.9, beta2 = 0.999) {
    object(#{
        rate: rate,
        beta1: beta1,
        beta2: beta2,
        t_: 0,
        mean_: 0,
        square_: 0,
        step: |w, gradient| {
            this.t_ += 1;
            this.mean_ = this.beta1 * this.mean_ + (1 - this.beta1) * gradient;
            this.square_ = this.beta2 * this.square_ + (1 - this.beta2) * gradient ** 2;
            let direction = this.mean_ / (1 - this.beta1 ** this.t_);
            let size = sqrt(this.square_ / (1 - this.beta2 ** this.t_));
            w - this.rate * direction / (size + 1e-8)
        },
    })
}

// %% [markdown]
// ## A regressor that takes an optimiser
//
// An object is a *handle*: every copy of it is the same object. So `fit` works with a `clone` of its optimiser, which has
// the same settings and no memory. Otherwise a second fit would set off with the velocity of the first.

// %%
fn Descent(optimiser = Momentum(), steps = 1000) {
    object(#{
        optimiser: optimiser,
        steps: steps,
        fit: |X, y| {
            let optimiser = clone(this.optimiser);
            let A = column_stack([ones(len(X)), X]);
            this.w_ = zeros(A.shape[1]);
            this.losses_ = [];
            for i in range(this.steps) {
                let residuals = A @ this.w_ - y;
                this.losses_.push(mean(residuals ** 2));
                this.w_ = optimiser.step(this.w_, 2 * A.T @ residuals / len(A));
            }
            this
        },
        predict: |X| column_stack([ones(len(X)), X]) @ this.w_,
    })
}

fn cubic(regressor) {
    make_pipeline(PolynomialFeatures(3, include_bias = false), StandardScaler(), regressor)
}

// %% [markdown]
// It can end a pipeline. The powers of $x$ are strongly correlated, so the loss is a long, narrow valley, down which plain
// descent, with $\beta = 0$, only creeps.

// %%
let least_loss = mean((cubic(LinearRegression()).fit(x, y).predict(x) - y) ** 2);

for [label, optimiser] in [["plain", Momentum(beta = 0)], ["momentum", Momentum()], ["Adam", Adam()]] {
    let pipeline = cubic(Descent(optimiser)).fit(x, y);
    semilogy(array(pipeline[-1].losses_) - least_loss, label = label);
}
xlabel("Step");
ylabel("Loss above the least");
legend();

// %% [markdown]
// A step is named after the function that made it, and `__` leads to the settings inside. Here the search tunes the
// optimiser of a regressor in a pipeline, on a budget of 200 steps.

// %%
let grid = #{descent__optimiser__beta: [0, 0.9, 0.98, 0.9999]};
let tuned = GridSearchCV(cubic(Descent(steps = 200)), grid).fit(x, y);
print(tuned.best_params_, round(tuned.cv_results_.mean_test_score, 2));

// %% [markdown]
// ## Exercise: a transformer
//
// Finish `UnitRange`. Its `fit` learns each column's least and greatest value, and its `transform` scales the columns so that
// those become 0 and 1.

// %% exercise="UnitRange" reveal=true
fn UnitRange() {
    object(#{
        fit: |X, y = ()| {
            // begin solution
            this.low_ = min(X, axis = 0);
            this.range_ = max(X, axis = 0) - this.low_;
            // end solution
            this
        },
        transform: |X| {
            // begin solution
            (X - this.low_) / this.range_
            // end solution
        },
    })
}

// %% [markdown] hint="UnitRange"
// `min(X, axis = 0)` has one value for each column. Keep what `fit` learns in fields of `this`.

// %% check="UnitRange"
let unit_range = UnitRange().fit(array([[1, 10], [3, 50]]));
check(unit_range.transform(array([[1, 50], [2, 20]])));
check(unit_range.transform(array([[5, 0]])), [[2, -0.25]], "new rows are scaled by what `fit` saw");
make_pipeline(PolynomialFeatures(3, include_bias = false), UnitRange(), Descent()).fit(x, y).score(x, y)

// %% [markdown]
// ## Try it
//
// - Weight each neighbour by one over its distance. Does the best `k` change?
// - Give `Neighbours` a `score` method that returns minus the mean absolute error. The search will use it.
// - Set `noise = 1` in the first cell, and run the lesson again. Does more noise call for more neighbours, or fewer?
