use super::{Family, Shelf, described};

pub(super) const LISTS: Shelf = Shelf {
    title: "Lists",
    family: Family::List,
    functions: &[
        described("list.len()", "The number of items.", "[3, 1, 2].len()", "3"),
        described("list.is_empty()", "Whether the list has no items.", "[].is_empty()", "true"),
        described(
            "list.push(item)",
            "Adds one item at the end, whatever it is.",
            "let a = [1];\na.push([2, 3]);\na",
            "[1, [2, 3]]",
        ),
        described(
            "list.append(item)",
            "Adds one item at the end. A list as the item is an error: `push` adds it whole, and `extend` adds its \
             items.",
            "let a = [1];\na.append(2);\na",
            "[1, 2]",
        ),
        described(
            "list.insert(position, item)",
            "Puts an item before the one at a position.",
            "let a = [3, 1, 2];\na.insert(0, 9);\na",
            "[9, 3, 1, 2]",
        ),
        described(
            "list.pop() or list.pop(position)",
            "Removes the last item, or the one at a position, and returns it. `pop()` of an empty list gives `()`.",
            "let a = [3, 1, 2];\n[a.pop(), a]",
            "[2, [3, 1]]",
        ),
        described(
            "list.shift()",
            "Removes the first item, and returns it, as Python's `pop(0)` does.",
            "let a = [3, 1, 2];\n[a.shift(), a]",
            "[3, [1, 2]]",
        ),
        described(
            "list.remove(position)",
            "Removes the item at a position, and returns it. Python removes by value, so it is an error where that would \
             take another item: write `a.pop(position)` or `a.pop(a.index_of(value))`.",
            "let a = [30, 10, 20];\n[a.remove(1), a]",
            "[10, [30, 20]]",
        ),
        described("list.clear()", "Removes every item.", "let a = [3, 1, 2];\na.clear();\na", "[]"),
        described(
            "list.get(position)",
            "The item at a position, or `()` if the list is too short.",
            "[3, 1, 2].get(7) ?? 0",
            "0",
        ),
        described(
            "list.set(position, item)",
            "Replaces the item at a position. Unlike `a[i] = item`, it does nothing if the list is too short.",
            "let a = [3, 1, 2];\na.set(-1, 9);\na",
            "[3, 1, 9]",
        ),
        described(
            "list.contains(value)",
            "Whether an item equals the value. `value in list` asks the same.",
            "[3, 1, 2].contains(1)",
            "true",
        ),
        described(
            "list.index_of(value, start = 0)",
            "The position of the first item that equals the value, or that passes a function given in its place. \
             It is -1 if there is none.",
            "[3, 1, 2].index_of(2)",
            "2",
        ),
        described(
            "list.find(test, start = 0)",
            "The first item that passes the test, or `()`.",
            "[3, 1, 2].find(|x| x < 3)",
            "1",
        ),
        described(
            "list.find_map(f, start = 0)",
            "The first result of `f` on an item that is not `()`.",
            "[#{}, #{w: 5}].find_map(|m| m.get(\"w\"))",
            "5",
        ),
        described(
            "list.reduce_rev(f, initial = ())",
            "Folds the items as `reduce` does, from last to first.",
            "[\"a\", \"b\"].reduce_rev(|text, x| text + x, \"\")",
            "\"ba\"",
        ),
        described(
            "list.for_each(f)",
            "Calls `f` with each item as its `this`, so that it can change the item.",
            "let a = [3, 1, 2];\na.for_each(|| this *= 2);\na",
            "[6, 2, 4]",
        ),
        described("list.some(test)", "Whether any item passes the test.", "[3, 1, 2].some(|x| x > 2)", "true"),
        described("list.all(test)", "Whether every item passes the test.", "[3, 1, 2].all(|x| x > 2)", "false"),
        described(
            "list.zip(other, f)",
            "A new list of what `f` gives for each pair of items from two lists.",
            "[1, 2].zip([10, 20], |a, b| a + b)",
            "[11, 22]",
        ),
        described(
            "list.sort() or list.sort(compare)",
            "Sorts the list in place, smallest first. `compare(a, b)` is negative if `a` comes first, and positive \
             if `b` does.",
            "let a = [3, 1, 2];\na.sort();\na",
            "[1, 2, 3]",
        ),
        described(
            "list.sort_desc()",
            "Sorts the list in place, largest first.",
            "let a = [3, 1, 2];\na.sort_desc();\na",
            "[3, 2, 1]",
        ),
        described(
            "list.sort_by(compare)",
            "Sorts the list in place, as `sort(compare)` does.",
            "let a = [\"ccc\", \"a\"];\na.sort_by(|x, y| len(x) - len(y));\na",
            "[\"a\", \"ccc\"]",
        ),
        described(
            "list.order() or list.order(compare)",
            "A sorted copy, smallest first.",
            "[3, 1, 2].order()",
            "[1, 2, 3]",
        ),
        described("list.order_desc()", "A sorted copy, largest first.", "[3, 1, 2].order_desc()", "[3, 2, 1]"),
        described(
            "list.order_by(compare)",
            "A copy, sorted as `sort(compare)` would.",
            "[3, 1, 2].order_by(|x, y| y - x)",
            "[3, 2, 1]",
        ),
        described(
            "list.reverse()",
            "Reverses the list in place. `a[::-1]` is a reversed copy.",
            "let a = [3, 1, 2];\na.reverse();\na",
            "[2, 1, 3]",
        ),
        described(
            "list.dedup() or list.dedup(same)",
            "Removes each item that repeats the one before it. Sort first to remove every duplicate.",
            "let a = [1, 1, 2, 1];\na.dedup();\na",
            "[1, 2, 1]",
        ),
        described(
            "list.pad(length, item)",
            "Adds copies of an item until the list has that length.",
            "let a = [];\na.pad(3, \"x\");\na",
            "[\"x\", \"x\", \"x\"]",
        ),
        described(
            "list.truncate(length)",
            "Keeps only so many items from the start.",
            "let a = [3, 1, 2];\na.truncate(2);\na",
            "[3, 1]",
        ),
        described(
            "list.chop(length)",
            "Keeps only so many items from the end.",
            "let a = [3, 1, 2];\na.chop(2);\na",
            "[1, 2]",
        ),
        described(
            "list.extract(start) or list.extract(start, count)",
            "A copy of the items from a position on.",
            "[3, 1, 2].extract(1, 1)",
            "[1]",
        ),
        described(
            "list.split(position)",
            "Removes the items from a position on, and returns them.",
            "let a = [3, 1, 2];\n[a.split(1), a]",
            "[[1, 2], [3]]",
        ),
        described(
            "list.splice(start, count, items)",
            "Replaces a run of items with those of another list.",
            "let a = [3, 1, 2];\na.splice(1, 1, [8, 9]);\na",
            "[3, 8, 9, 2]",
        ),
        described(
            "list.drain(test) or list.drain(start, count)",
            "Removes the chosen items, and returns them.",
            "let a = [3, 1, 2];\n[a.drain(|x| x > 1), a]",
            "[[3, 2], [1]]",
        ),
        described(
            "list.retain(test) or list.retain(start, count)",
            "Keeps the chosen items, and returns the others.",
            "let a = [3, 1, 2];\n[a.retain(|x| x > 1), a]",
            "[[1], [3, 2]]",
        ),
    ],
};
