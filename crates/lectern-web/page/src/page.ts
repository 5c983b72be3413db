// Turns a saved lesson into a live one.
import { allowLibraries } from "./cells/libraries";
import { element, messageOf } from "./dom";
import { Engine } from "./engine/engine";
import { Page } from "./lesson";
import style from "./live.css";
import { DATA_TYPE, type Lesson } from "./protocol";

/** How long a reader may pause in an editor before the lesson runs unseen, for completion's sake. */
const WARM_UP_AFTER = 1000;
const LIBRARIES_WAIT = 1000;

// First, since it compiles while the rest is set up.
const engine = new Engine();
const lesson = JSON.parse(document.querySelector(`script[type="${DATA_TYPE}"]`)?.textContent ?? "") as Lesson;
const main = document.querySelector("main") as HTMLElement;
document.head.append(element("style", {}, style));
const page = new Page(lesson, engine, main);

Promise.all([engine.program.script, engine.program.module])
  .then(
    () => page.started(),
    (error) => page.notices.say("engine", `The engine cannot start, so the cells will not run: ${messageOf(error)}.`),
  )
  .finally(() => waitForRun(Date.now() + LIBRARIES_WAIT));

/** The libraries would hold up the results of a run that was asked for while the engine started. */
function waitForRun(deadline: number): void {
  if (page.runner.isRunning && Date.now() < deadline) setTimeout(waitForRun, 20, deadline);
  else setTimeout(allowLibraries);
}

main.addEventListener("focusin", ({ target }) => {
  if (target instanceof HTMLElement && target.isContentEditable) setTimeout(() => page.runner.warmUp(), WARM_UP_AFTER);
});
addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey) return;
  if (event.key === ".") page.runner.stop();
  // The browser's own command would save the page without the work.
  else if (event.key === "s") page.menus.downloadPage();
  else return;
  event.preventDefault();
});
