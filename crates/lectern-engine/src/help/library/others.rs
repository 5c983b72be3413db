use super::{Family, Shelf, described};

pub(super) const NUMBERS: Shelf = Shelf {
    title: "Single numbers",
    family: Family::Number,
    functions: &[
        described(
            "number.to_int()",
            "A float without its fraction, or a character's code, as an integer.",
            "(2.7).to_int()",
            "2",
        ),
        described("number.to_float()", "An integer as a float.", "(2).to_float()", "2.0"),
        described("number.fraction()", "The part of a float after its point.", "(2.75).fraction()", "0.75"),
        described("number.ceiling()", "A float rounded up, as `ceil` gives.", "(2.1).ceiling()", "3.0"),
        described("number.is_even()", "Whether an integer is even.", "(4).is_even()", "true"),
        described("number.is_odd()", "Whether an integer is odd.", "(4).is_odd()", "false"),
        described("number.is_zero()", "Whether the number is zero.", "(0).is_zero()", "true"),
        described("number.is_nan()", "Whether a float is NaN. `isnan` also takes arrays.", "nan.is_nan()", "true"),
        described(
            "number.is_finite()",
            "Whether a float is neither infinite nor NaN. `isfinite` also takes arrays.",
            "inf.is_finite()",
            "false",
        ),
        described(
            "number.is_infinite()",
            "Whether a float is infinite. `isinf` also takes arrays.",
            "inf.is_infinite()",
            "true",
        ),
        described("number.to_degrees()", "An angle in radians, as degrees.", "pi.to_degrees()", "180.0"),
        described("number.to_radians()", "An angle in degrees, as radians.", "(180.0).to_radians() / pi", "1.0"),
        described("number.to_hex()", "An integer's digits in base 16.", "(255).to_hex()", "\"ff\""),
        described("number.to_octal()", "An integer's digits in base 8.", "(8).to_octal()", "\"10\""),
        described("number.to_binary()", "An integer's digits in base 2.", "(5).to_binary()", "\"101\""),
        described("asin(x)", "The inverse sine of one number. `arcsin` also takes arrays.", "asin(1) / pi", "0.5"),
        described("acos(x)", "The inverse cosine of one number. `arccos` also takes arrays.", "acos(1)", "0.0"),
        described(
            "atan(x) or atan(y, x)",
            "The inverse tangent of one number. `arctan` and `arctan2` also take arrays.",
            "atan(1) / pi",
            "0.25",
        ),
        described("asinh(x)", "The inverse hyperbolic sine of one number.", "asinh(0)", "0.0"),
        described("acosh(x)", "The inverse hyperbolic cosine of one number.", "acosh(1)", "0.0"),
        described("atanh(x)", "The inverse hyperbolic tangent of one number.", "atanh(0)", "0.0"),
        described("PI()", "The constant `pi`.", "PI() == pi", "true"),
        described("E()", "The base of the natural logarithm.", "round(E(), 3)", "2.718"),
    ],
};

pub(super) const RANGES: Shelf = Shelf {
    title: "Ranges",
    family: Family::Range,
    functions: &[
        described("range.start()", "The range's first number.", "(1..4).start()", "1"),
        described("range.end()", "The number after the range's dots.", "(1..4).end()", "4"),
        described(
            "range.contains(n)",
            "Whether `n` is in the range. `n in 1..4` asks the same.",
            "(1..4).contains(4)",
            "false",
        ),
        described("range.is_empty()", "Whether the range has no numbers.", "(4..4).is_empty()", "true"),
        described("range.is_inclusive()", "Whether the range includes its end.", "(1..=4).is_inclusive()", "true"),
        described("range.is_exclusive()", "Whether the range stops before its end.", "(1..4).is_exclusive()", "true"),
    ],
};

pub(super) const TIME: Shelf = Shelf {
    title: "Time",
    family: Family::Timestamp,
    functions: &[
        described(
            "timestamp()",
            "The present moment, on a clock for timing code. One timestamp minus another is the seconds between them.",
            "let start = timestamp();\nsleep(0.01);\ntimestamp() - start >= 0.01",
            "true",
        ),
        described(
            "timestamp.elapsed()",
            "The seconds that have passed since the timestamp. The brackets may be left out.",
            "let start = timestamp();\nsleep(0.01);\nstart.elapsed >= 0.01",
            "true",
        ),
    ],
};

pub(super) const FUNCTIONS: Shelf = Shelf {
    title: "Functions and scripts",
    family: Family::Function,
    functions: &[
        described(
            "function.call(*arguments)",
            "Calls a function that is held as a value, as `f(…)` does.",
            "let f = |x| x + 1;\nf.call(2)",
            "3",
        ),
        described(
            "function.curry(*arguments)",
            "A function whose first arguments are fixed, as Python's `partial` makes.",
            "let f = |a, x| a * x;\nf.curry(10)(2)",
            "20",
        ),
        described(
            "function.name()",
            "The name of a function that is held as a value.",
            "Fn(\"sqrt\").name()",
            "\"sqrt\"",
        ),
        described("function.is_anonymous()", "Whether the function is a closure.", "(|x| x).is_anonymous()", "true"),
        described("Fn(name)", "The function of that name, as a value.", "Fn(\"sqrt\")(9)", "3.0"),
        described(
            "is_def_fn(name, count)",
            "Whether the script has a `fn` of that name, with so many parameters.",
            "fn f(x) { x }\nis_def_fn(\"f\", 1)",
            "true",
        ),
        described("is_def_var(name)", "Whether a variable of that name is declared.", "is_def_var(\"w\")", "false"),
        described("eval(code)", "Runs a text as code, and returns its value.", "eval(\"1 + 2\")", "3"),
        described(
            "take(variable)",
            "Moves a value out of its variable, and leaves `()` there.",
            "let a = [1, 2];\n[take(a), a]",
            "[[1, 2], ()]",
        ),
        described(
            "exit()",
            "Ends the script, with success.",
            "if false { exit(); }\n\"still running\"",
            "\"still running\"",
        ),
    ],
};
