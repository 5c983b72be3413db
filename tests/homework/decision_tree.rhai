seed(5);
let X = rand(40, 2);
let y = where(X[:, 1] > 0.6, 2, -1) + X[:, 0] + 0.1 * randn(40);

fn stump(X, y) {
    let best = #{sse: inf};
    for j in range(X.shape[1]) {
        let values = sorted(unique(X[:, j]));
        for [a, b] in zip(values[:-1], values[1:]) {
            let left = X[:, j] <= (a + b) / 2;
            let sse = var(y[left]) * left.sum() + var(y[!left]) * (!left).sum();
            if sse < best["sse"] { best = #{sse: sse, feature: j, threshold: (a + b) / 2}; }
        }
    }
    return best;
}

fn grow(X, y, depth) {
    if depth == 0 || len(y) < 2 { return #{value: y.mean()}; }
    let node = stump(X, y);
    let left = X[:, node["feature"]] <= node["threshold"];
    node["left"] = grow(X[left], y[left], depth - 1);
    node["right"] = grow(X[!left], y[!left], depth - 1);
    return node;
}

fn predict_one(node, x) {
    while "value" !in node {
        node = if x[node["feature"]] <= node["threshold"] { node["left"] } else { node["right"] };
    }
    return node["value"];
}

let answer = [1, 3].map(|depth| {
    let tree = grow(X, y, depth);
    X.map(|x| predict_one(tree, x))
});
