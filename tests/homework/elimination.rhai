fn gauss(A, b) {
    let n = len(A);
    let M = zip(A, b).map(|pair| pair[0] + [pair[1]]);
    for i in range(n) {
        let p = sorted(range(i, n), key = |r| abs(M[r][i]))[-1];
        [M[i], M[p]] = [M[p], M[i]];
        for r in range(i + 1, n) {
            let f = M[r][i] / M[i][i];
            for c in range(i, n + 1) { M[r][c] -= f * M[i][c]; }
        }
    }
    let x = full(n, 0);
    for i in range(n - 1, -1, -1) {
        x[i] = (M[i][n] - sum(range(i + 1, n).map(|j| M[i][j] * x[j]))) / M[i][i];
    }
    return x;
}

let A = [[0, 2, 1], [3, -1, 2], [1, 5, -4]];
let answer = [gauss(A, [1, 2, 3]), A];
