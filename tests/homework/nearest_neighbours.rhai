seed(0);
let X = randn(40, 2);
let y = (X[:, 0] + X[:, 1] > 0).astype(int);
let Q = randn(12, 2);

fn knn(X, y, q, k = 3) {
    let dists = [];
    for i in range(len(X)) {
        dists.push([sqrt(sum((X[i] - q) ** 2)), y[i]]);
    }
    dists = sorted(dists);
    let votes = #{};
    for [d, label] in dists[:k] {
        votes[to_string(label)] = (votes.get(to_string(label)) ?? 0) + 1;
    }
    return int(sorted(votes, key = |label| votes[label])[-1]);
}

let answer = [Q.map(|q| knn(X, y, q)), Q.map(|q| knn(X, y, q, k = 15))];
