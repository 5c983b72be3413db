// %% [markdown]
// # What if the kernel were wider, or narrower?
//
// A small $\gamma$ gives a wide kernel, too stiff to follow the wave. A large one follows the noise.
// Only the validation score shows the second fault. Set `gamma = 100` and run again, or try many values from a terminal:
//
//     lectern sweep kernel_width.rhai --set "gamma=logspace(-3, 3, 13)" --report train,val --repeat 20

// %%
seed(0);
let gamma = 1;
let kernel = "rbf";
let n = 50;

fn sample(n) {
    let x = 2 * pi * rand(n);
    [x, sin(x) + 0.3 * randn(n)]
}

let [x_val, y_val] = sample(500);
let [x, y] = sample(n);
let model = KernelRidge(kernel = kernel, gamma = gamma, alpha = 0.1).fit(x, y);
let train = model.score(x, y);
let val = model.score(x_val, y_val);
print(`R² is ${train:.3f} in training and ${val:.3f} in validation`);

let line = linspace(0, 2 * pi, 200);
scatter(x, y);
plot(line, model.predict(line), color = "black");
