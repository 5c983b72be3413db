seed(2);
let X = randn(50, 3);
let y = X @ [1, 2, 3] + 0.1 * randn(50);

fn gd(X, y, lr = 0.1, n_iter = 200, tol = 1e-6) {
    let [n, d] = X.shape;
    let w = zeros(d);
    let history = #{loss: [], w: []};
    let prev = float("inf");
    for it in range(n_iter) {
        let r = X @ w - y;
        w -= lr * 2 / n * X.T @ r;
        let loss = mean(r ** 2);
        history["loss"].append(loss);
        history["w"].append(w.copy());
        if abs(prev - loss) < tol { break; }
        prev = loss;
    }
    return [w, history];
}

let [w, history] = gd(X, y);
let answer = [w, history["loss"], array(history["w"])];
