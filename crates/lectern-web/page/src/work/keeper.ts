// Saves and finds the reader's work, and tells the reader when it cannot.
import type { Notices } from "../controls/notices";
import type { Cell, Lesson } from "../protocol";
import { isWork } from "./entries";
import { Store, type Work } from "./store";

const TROUBLES = {
  edits: "This browser cannot save your edits. Download your work before you close the page.",
  files:
    "The files that you added are too large for this browser to save. Add them again next time, or download the page.",
};

export class Keeper {
  private readonly store: Store;
  private trouble?: keyof typeof TROUBLES;
  private isAtRisk = false;

  /** `take` receives work that comes later: from another tab, or from another version if the reader wants it. */
  constructor(
    lesson: Lesson,
    cells: Cell[],
    private readonly notices: Notices,
    private readonly take: (work: Work, isNew: boolean) => void,
  ) {
    this.store = new Store(lesson, cells);
    this.store.watch((work) => take(work, false));
    addEventListener("beforeunload", (event) => this.isAtRisk && event.preventDefault());
  }

  get isFailing(): boolean {
    return this.trouble === "edits";
  }

  /** `fresh` is what the reader has if nothing is found. */
  recall(fresh: () => Work): Work | undefined {
    try {
      if (this.store.setAsideUnreadable()) {
        this.notices.say(
          "recall",
          "The edits saved for this page are in a form that it cannot read. They are set aside, not deleted.",
        );
      }
      const found = this.store.find();
      if (found && !found.isCertain) {
        const actions = { "Bring them in": () => this.take(found.work, true), "No, thanks": () => this.save(fresh()) };
        this.notices.say(
          "recall",
          `This browser has edits to “${found.title}”, which may be another version of this lesson.`,
          actions,
          "No, thanks",
        );
      }
      if (!this.store.canSave()) this.report("edits");
      return found?.isCertain ? found.work : undefined;
    } catch {
      this.report("edits");
    }
  }

  save(work: Work): void {
    this.report(this.store.save(work));
    this.isAtRisk = this.isFailing && work.entries.some(isWork);
  }

  private report(trouble?: keyof typeof TROUBLES): void {
    if (trouble === this.trouble) return;
    this.trouble = trouble;
    if (trouble) this.notices.say("saving", TROUBLES[trouble]);
    else this.notices.drop("saving");
  }
}
