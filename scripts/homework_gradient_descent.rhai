// %% [markdown]
// # Homework: a regressor by gradient descent
//
// You will build a linear regressor from nothing, in five steps worth ten points. Write each answer in the place of
// `not_done()`, and run the checks below it. Marking tries other inputs too, so use your functions' arguments and not
// the data of this page. You may add cells of your own.
//
// The data is made up: the prices of 80 flats, from their area, age and distance to the centre.

// %%
seed(7);
let n = 80;

let flats = column_stack([40 + 80 * rand(n), 60 * rand(n), 12 * rand(n)]);
let prices = 90 + flats @ [3.1, -0.8, -7.5] + 15 * randn(n);

scatter(flats[:, 0], prices, s = 15);
xlabel("Area");
ylabel("Price");

// %% [markdown]
// ## 1. The design matrix (1 point)
//
// Descent is slow unless the features have one scale. Write `design(A)`. It takes each column's mean from that column,
// divides it by its standard deviation, `std`, and puts a column of ones first.

// %% exercise="design" points=1
fn design(A) {
    // begin solution
    column_stack([ones(len(A)), (A - mean(A, axis = 0)) / std(A, axis = 0)])
    // end solution
}

// %% [markdown] hint="design"
// With `axis = 0`, `mean` and `std` give one value for each column.

// %% check="design"
check(design(array([[1, 10], [3, 30]])), [[1, -1, -1], [1, 1, 1]]);
check(design(flats)[:2]);

// %% check="design" hidden=true
seed(101);
check(design(5 + 3 * randn(6, 4)));

// %% [markdown]
// ## 2. The loss (2 points)
//
// Write `loss(X, y, w)`, the mean of the squared residuals of $n$ rows:
//
// $$L(w) = \frac{1}{n} \lVert X w - y \rVert^2$$

// %% exercise="loss" points=2
fn loss(X, y, w) {
    // begin solution
    mean((X @ w - y) ** 2)
    // end solution
}

// %% [markdown] hint="loss"
// Start from the residuals, `X @ w - y`.

// %% check="loss"
check(loss(eye(2), array([1, 2]), array([1, 2])), 0, "a perfect fit has no loss");
check(loss(flats, prices, array([3, -1, -5])));

// %% check="loss" hidden=true
seed(102);
for rows in [1, 7] {
    check(loss(randn(rows, 2), randn(rows), randn(2)));
}

// %% [markdown]
// ## 3. The gradient (2 points)
//
// Differentiate $L$, and write `gradient(X, y, w)`. It gives a vector as long as `w`.

// %% exercise="gradient" points=2
fn gradient(X, y, w) {
    // begin solution
    2 * X.T @ (X @ w - y) / len(y)
    // end solution
}

// %% [markdown] hint="gradient"
// By the chain rule, each row adds twice its residual times its own features.

// %% [markdown] hint="gradient"
// Multiplying the residuals by $X^T$ adds up the rows in that way. Do not forget the $1 / n$.

// %% check="gradient"
check(gradient(flats, prices, array([3, -1, -5])));
check(gradient(flats, prices, lstsq(flats, prices)), zeros(3), "the best weights have no slope", atol = 1e-6);

// %% check="gradient" hidden=true
seed(103);
check(gradient(randn(9, 5), randn(9), randn(5)));

// %% [markdown]
// ## 4. Descent (2 points)
//
// Write `descend(X, y, rate, steps)`. It starts from weights of zero, takes `steps` steps of
// $w \leftarrow w - s \nabla L(w)$ with `rate` as $s$, and gives the last weights.

// %% exercise="descend" points=2
fn descend(X, y, rate, steps) {
    // begin solution
    let w = zeros(X.shape[1]);
    for step in range(steps) {
        w -= rate * gradient(X, y, w);
    }
    w
    // end solution
}

// %% [markdown] hint="descend"
// There is one weight for each column: `zeros(X.shape[1])`. The last line of a function is its result.

// %% check="descend"
check(descend(design(flats), prices, 0.1, 1));
check(descend(design(flats), prices, 0.1, 200), lstsq(design(flats), prices), "a long walk reaches the bottom");

// %% check="descend" hidden=true
seed(104);
check(descend(randn(12, 3), randn(12), 0.05, 7));
check(descend(randn(4, 2), randn(4), 0.5, 0), [0, 0]);

// %% [markdown]
// ## 5. The regressor (3 points)
//
// Finish `Descent`. Its `fit` descends on the design matrix of the rows that it is given. Its `predict` must scale new rows
// by the means and deviations that `fit` saw, and not by their own.

// %% exercise="regressor" points=3
fn Descent(rate = 0.1, steps = 200) {
    object(#{
        rate: rate,
        steps: steps,
        fit: |A, y| {
            // begin solution
            this.mean_ = mean(A, axis = 0);
            this.scale_ = std(A, axis = 0);
            this.w_ = descend(design(A), y, this.rate, this.steps);
            // end solution
            this
        },
        predict: |A| {
            // begin solution
            this.w_[0] + ((A - this.mean_) / this.scale_) @ this.w_[1:]
            // end solution
        },
    })
}

// %% [markdown] hint="regressor"
// Keep what `fit` learns in fields of `this`: the means, the deviations and the weights.

// %% check="regressor"
let fitted = Descent().fit(flats, prices);
check(fitted.predict(flats), LinearRegression().fit(flats, prices).predict(flats), "it agrees with least squares");
check(fitted.predict(array([[75, 20, 3]])));
check(Descent(rate = 0.01, steps = 5).fit(flats, prices).predict(flats[:3]));

// %% check="regressor" hidden=true
seed(105);
check(Descent(0.2, 10).fit(4 + rand(15, 2), randn(15)).predict(rand(4, 2)));
check(cross_val_score(Descent(steps = 20), flats, prices, cv = 3));
