// How far each exercise has come, and which of its hints may be opened.
import { element } from "../dom";
import { CodeView } from "./code";
import type { CellView } from "./view";

const VERDICTS = {
  blank: "Not done yet",
  unchecked: "Run to check it",
  failed: "Not right yet",
  answered: "Answered",
  passed: "✓ Passed",
};

export interface Progress {
  done: number;
  total: number;
  next?: CodeView;
}

function having(views: CellView[], role: string, name: unknown): CellView[] {
  return views.filter((view) => view.entry.cell.metadata[role] === name);
}

/** A script keeps solutions at its end. The page shows each under the rest of its exercise. */
export function inShownOrder(views: CellView[]): CellView[] {
  const order = [...views];
  for (const solution of views.filter((view) => "solution" in view.entry.cell.metadata)) {
    const parts = ["exercise", "hint", "check"].flatMap((role) =>
      having(views, role, solution.entry.cell.metadata.solution),
    );
    if (!parts.length) continue;
    order.splice(order.indexOf(solution), 1);
    order.splice(order.findLastIndex((view) => parts.includes(view)) + 1, 0, solution);
  }
  return order;
}

function verdict(answers: CodeView[], checks: CodeView[]): keyof typeof VERDICTS {
  const cells = [...answers, ...checks];
  if (answers.some((answer) => /^(?!\s*\/\/).*\bnot_done\(/m.test(answer.source))) return "blank";
  if (cells.some((cell) => cell.entry.isRemoved || cell.state !== "current")) return "unchecked";
  if (cells.some((cell) => cell.report?.outcome !== "Finished")) return "failed";
  // Its checks may all be hidden.
  return checks.length ? "passed" : "answered";
}

/** Each hint appears when the one before it has been opened. */
function unfold(hints: CellView[]): void {
  let isReached = true;
  hints.forEach(({ box }, at) => {
    const details = box.querySelector("details");
    if (details?.open) box.dataset.opened = "";
    box.hidden = !isReached;
    isReached &&= "opened" in box.dataset;
    const [summary, label] = [
      details?.querySelector("summary"),
      hints.length > 1 ? `Hint ${at + 1} of ${hints.length}` : "Hint",
    ];
    if (summary && summary.textContent !== label) summary.textContent = label;
  });
}

export function showExercises(views: CellView[]): Progress {
  const code = views.filter((view) => view instanceof CodeView);
  const names = new Set(
    code.map((view) => view.entry.cell.metadata.exercise).filter((name) => typeof name === "string"),
  );
  const progress: Progress = { done: 0, total: names.size };
  for (const name of names) {
    const [answers, checks] = ["exercise", "check"].map((role) => having(code, role, name)) as [[CodeView], CodeView[]];
    const [{ badge, entry }, state] = [answers[0], verdict(answers, checks)];
    const { points } = entry.cell.metadata;
    const worth = typeof points === "number" ? ` · ${points} point${points === 1 ? "" : "s"}` : "";
    badge.hidden = false;
    badge.replaceChildren(
      element("b", {}, "Exercise"),
      ` ${name}${worth} `,
      element("span", { className: state }, VERDICTS[state]),
    );
    if (state === "passed" || state === "answered") progress.done++;
    else progress.next ??= answers[0];
    unfold(having(views, "hint", name));
  }
  return progress;
}
