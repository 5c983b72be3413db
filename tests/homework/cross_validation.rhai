seed(3);
let X = randn(23, 6);
let y = X[:, 0] + randn(23);

fn ridge(X, y, lam) { return inv(X.T @ X + lam * eye(X.shape[1])) @ X.T @ y; }

let idx = permutation(len(X));
let folds = KFold(5).split(idx).map(|fold| idx[fold[1]]);
let best = ();
let best_err = inf;
for lam in [0.01, 1, 10, 100] {
    let errs = [];
    for [i, test] in enumerate(folds) {
        let train = concatenate(folds[:i] + folds[i + 1:]);
        let w = ridge(X[train], y[train], lam);
        errs += [mean((X[test] @ w - y[test]) ** 2)];
    }
    if sum(errs) / len(errs) < best_err {
        [best, best_err] = [lam, mean(errs)];
    }
}

let answer = [best, best_err];
