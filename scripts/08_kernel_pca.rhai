// %% [markdown]
// # Kernel PCA
//
// Principal component analysis finds the directions in which data varies most. It can only turn and flatten the data,
// so it cannot see a pattern that is curved. A kernel removes that limit.
//
// ## Ordinary PCA
//
// The components are the eigenvectors of the covariance matrix, and each eigenvalue is the variance along its component.

// %%
seed(0);
let cloud = randn(200, 2) @ [[2, 1], [0, 0.6]];
let pca = PCA().fit(cloud);

scatter(cloud[:, 0], cloud[:, 1], s = 15, alpha = 0.5);
for [direction, variance] in zip(pca.components_, pca.explained_variance_) {
    let tip = pca.mean_ + 2 * sqrt(variance) * direction;
    plot([pca.mean_[0], tip[0]], [pca.mean_[1], tip[1]], color = "black", linewidth = 3);
}
axis("equal");
title("The components, two standard deviations long");
pca.explained_variance_ratio_

// %% [markdown]
// Now take two rings. What matters about a point is its distance from the centre, and no straight direction measures that.

// %%
seed(1);
let n = 300;
let noise = 0.06;

let ring = arange(n) % 2;
let angle = 2 * pi * rand(n);
let radius = 0.3 + 0.7 * ring;
let X = column_stack([radius * cos(angle), radius * sin(angle)]) + noise * randn(n, 2);

fn plot_rings(points) {
    scatter(points[ring == 0][:, 0], points[ring == 0][:, 1], s = 15, label = "inner");
    scatter(points[ring == 1][:, 0], points[ring == 1][:, 1], s = 15, label = "outer");
    xlabel("First component");
    ylabel("Second component");
}

plot_rings(PCA(2).fit_transform(X));
axis("equal");
title("PCA only turns the rings");
legend();

// %% [markdown]
// ## PCA from inner products alone
//
// For centred data, $X^T X$ and $X X^T$ have the same eigenvalues, apart from zeros. If $u$ is a unit eigenvector of
// $X X^T$ with eigenvalue $\lambda$, then $\sqrt{\lambda} u$ lists every point's coordinate on that component.
//
// $X X^T$ holds nothing but inner products. Put a kernel matrix $K$ in its place, and we get the PCA of the kernel's
// features without ever making them. They must be centred too, which $H = I - \frac{1}{n} 1 1^T$ does from both sides:
//
// $$\tilde{K} = H K H$$

// %%
let gamma = 4.0;

let H = eye(n) - 1 / n;
let [values, vectors] = eigh(H @ rbf_kernel(X, gamma = gamma) @ H);
let by_hand = vectors[:, [-1, -2]] * sqrt(values[[-1, -2]]);

let kernel_pca = KernelPCA(2, kernel = "rbf", gamma = gamma);
let components = kernel_pca.fit_transform(X);

// An eigenvector's sign is arbitrary.
allclose(abs(by_hand), abs(components))

// %% [markdown]
// ## The width of the kernel
//
// With a small $\gamma$, the kernel is nearly linear over the data, and we are back to PCA. With a larger one, the points of
// the inner ring resemble each other and nothing else, so the first component tells the rings apart. With a very large
// one, each point resembles only its nearest neighbours, and the components describe small clumps.

// %%
explore(|gamma| {
    plot_rings(KernelPCA(2, kernel = "rbf", gamma = gamma).fit_transform(X));
}, gamma = [0.1, 0.5, 1, 2, 4, 8, 15, 50]);

// %% [markdown]
// ## Components of new points
//
// A component is a weighted sum of the kernel at the training points, so it has a value everywhere in the plane.

// %%
let ticks = linspace(-1.4, 1.4, 60);
let [across, up] = meshgrid(ticks, ticks);
let first = kernel_pca.transform(column_stack([across.ravel(), up.ravel()]))[:, 0];

contourf(ticks, ticks, first.reshape(60, 60), levels = 12);
colorbar(label = "First component");
scatter(X[:, 0], X[:, 1], color = "white", s = 6);
axis("equal");

// %% [markdown]
// Kernel PCA never saw which ring is which. Yet a straight line on its two components predicts the ring well, where one
// on the original coordinates can do nothing.

// %%
for reducer in [PCA(2), kernel_pca] {
    let scores = cross_val_score(make_pipeline(reducer, LinearRegression()), X, ring);
    print(`${type_of(reducer):>9}: held-out R² ${mean(scores):.2f}`);
}

// %% [markdown]
// ## Exercise: centre a kernel cheaply
//
// $H K H$ takes two products of $n \times n$ matrices. Multiply it out, and write `centre_kernel(K)` with means alone.

// %% exercise="centre_kernel" reveal=true
fn centre_kernel(K) {
    // begin solution
    K - mean(K, axis = 0) - mean(K, axis = 1)[:, newaxis] + mean(K)
    // end solution
}

// %% [markdown] hint="centre_kernel"
// $H K$ takes each column's mean from that column, and $K H$ takes each row's mean from that row.

// %% [markdown] hint="centre_kernel"
// Doing both takes the mean of all of $K$ away twice.

// %% check="centre_kernel"
check(centre_kernel(array([[4, 1, 0], [1, 2, 3], [0, 3, 9]])));
check(centre_kernel(rbf_kernel(X)), H @ rbf_kernel(X) @ H);

// %% [markdown]
// ## Try it
//
// - Set `gamma = 1`, and run again from there. The rings are still told apart, but by which component?
//   Ask for more than two.
// - The kernel $(\langle x, x' \rangle + 1)^2$ has $x_1^2$ and $x_2^2$ among its features. Try `kernel = "poly", degree = 2`
//   with five components.
