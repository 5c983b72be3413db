// %% [markdown]
// # What if one point were far off?
//
// Squaring makes a large error count for very much. An outlier in the middle lifts the line, and one at the edge
// turns it. Set `position = 0.5` and run again, or try every pair from a terminal:
//
//     lectern sweep outlier.rhai --set position=0,0.25,0.5,0.75,1 --set offset=0,2,5,10 --report slope

// %%
seed(0);
let position = 1.0;
let offset = 5;

let x = linspace(0, 1, 20);
let y = 2 * x + 0.1 * randn(20);
let x_all = append(x, [position]);
let y_all = append(y, [2 * position + offset]);

let clean = LinearRegression().fit(x, y);
let model = LinearRegression().fit(x_all, y_all);
let slope = model.coef_[0];
print(`the slope is ${clean.coef_[0]:.2f} without the outlier and ${slope:.2f} with it`);

scatter(x_all, y_all);
plot(x, clean.predict(x), "k--", label = "without the outlier");
plot(x, model.predict(x), "r", label = "with it");
legend();
