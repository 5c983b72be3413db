// %% [markdown]
// # Real data: from a CSV file to a fitted model
//
// Data seldom arrives as a tidy matrix. It has names, dates, categories and gaps. This lesson takes one file the whole
// way: load, clean, encode, fit, read the coefficients, and plot the predictions over time.
//
// The sample file is **made up**: half a year of daily hires at an imaginary bicycle stand. To use your own file,
// put its path in the first line below, and the names of its target and date columns in the next two.

// %%
let path = sample_path("bike_hire.csv");
let target = "hires";
let time = "date";

let raw = read_csv(path);
raw.head()

// %% [markdown]
// ## Look before you fit
//
// `read_csv` worked out the separator and the header, and gave each column a kind: number, text or date.
// A summary shows impossible values, and a `count` below the number of rows shows gaps.

// %%
raw.describe()

// %% [markdown]
// ## Clean
//
// An empty cell, `NA` or `?` is a missing value, and least squares cannot use a row that has one. We count them.

// %%
raw.isna().sum()

// %% [markdown]
// With so few, we can drop those rows. That is safe only if values go missing by chance: had the wind gauge failed
// in every storm, the rows left over would tell us nothing about storms.

// %%
let t = raw.dropna().sort_values(time);
print(`kept ${len(t)} of ${len(raw)} rows`);

// %% [markdown]
// ## Encode
//
// A model needs numbers, but coding sun, cloud and rain as 1, 2 and 3 would claim an order and equal steps.
// Each category gets a *dummy variable* of its own, which is 1 in its rows and 0 elsewhere.
//
// The dummies of one column add up to 1, just as the intercept's column does, so one of them is redundant.
// `drop_first` leaves out the first in alphabetical order, which becomes the *baseline*.

// %%
let X = get_dummies(t.drop([target, time]), drop_first = true);
let y = t[target];
X.head()

// %% [markdown]
// ## Fit
//
// A forecast is used on days that have not happened yet. So we train on the first three quarters of the days,
// and keep the last quarter to test on. A table goes straight into `fit`.

// %%
let cut = div(3 * len(t), 4);
let model = LinearRegression().fit(X[:cut], y[:cut]);
print(`R² on the training days: ${model.score(X[:cut], y[:cut]):.3f}`);
print(`R² on the later days:    ${model.score(X[cut:], y[cut:]):.3f}`);

// %% [markdown]
// ## Read the coefficients by name
//
// A coefficient is the change in the prediction when its column rises by 1 and the others stay as they are.
// A dummy's coefficient is the difference from its baseline: in the sample, from a cloudy day or from a weekday.

// %%
table(["column", "coefficient"], [X.columns, round(model.coef_, 2)])

// %% [markdown]
// The sample was made with 9 more hires for each degree, 2.5 fewer for each unit of wind, 65 fewer in rain and
// 25 more in sun than under cloud, and 60 more at weekends. Noise moves the estimates away from those values, and
// the standard errors in the summary say by about how much.

// %%
model.summary()

// %% [markdown]
// ## Predictions over time
//
// A date column gives a date axis. The model has not seen the days to the right of the dashed line.

// %%
let predicted = model.predict(X);

scatter(t[time], y, s = 14, label = "observed");
plot(t[time], predicted, color = "tab:orange", linewidth = 1, label = "predicted");
axvline(t[time][cut], color = "grey", linestyle = "--");
ylabel(target);
legend();

// %% [markdown]
// What the model misses should look like noise. A trend or a rhythm here would mean that a feature is lacking.

// %%
scatter(t[time], y - predicted, s = 14);
axhline(0, color = "grey");
ylabel("observed − predicted");

// %% [markdown]
// ## Exercise: leave a feature out
//
// Write `fit_without(name)`, which fits the training days without that column of `X`, and gives the model. Predict first:
// without the first feature, what happens to R² on the later days, and what pattern appears in the errors?

// %% exercise="fit_without" reveal=true
fn fit_without(name) {
    // begin solution
    LinearRegression().fit(X.drop(name)[:cut], y[:cut])
    // end solution
}

// %% [markdown] hint="fit_without"
// `X.drop(name)` is the table without that column, and `[:cut]` keeps the training days.

// %% check="fit_without"
let fewer = X.drop(X.columns[0]);
let simpler = fit_without(X.columns[0]);
check(len(simpler.coef_), len(fewer.columns), "one column is left out");
check(mean(simpler.predict(fewer[:cut])), mean(y[:cut]), "a fit is right on average over its training days");
print(`R² on the later days without ${X.columns[0]}: ${simpler.score(fewer[cut:], y[cut:]):.3f}`);

scatter(t[time], y - simpler.predict(fewer), s = 14);
axhline(0, color = "grey");
ylabel("observed − predicted");
