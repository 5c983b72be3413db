seed(1);
let X = vstack([randn(20, 2), randn(20, 2) + 4, randn(20, 2) - 4]);
let k = 3;
let centers = X[choice(len(X), k, replace = false)];
let labels = zeros(len(X));
for _ in range(100) {
    for [i, x] in enumerate(X) {
        labels[i] = argmin(norm(centers - x, axis = 1));
    }
    let new = array(range(k).map(|j| X[labels == j].mean(axis = 0)));
    if allclose(new, centers) { break; }
    centers = new;
}

let answer = [centers, labels];
