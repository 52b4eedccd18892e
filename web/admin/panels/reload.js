import { Failure, messageOf } from "../api.js";
import { button, counted, el, fill, prose, showDialog } from "../widgets.js";
import { listOf, problemList } from "./problems.js";

/** @import { Problem } from "../shapes.js" */
/** @import { World } from "../world.js" */
/** @typedef {{plan: string[], warnings: Problem[], fingerprint: string, changed: boolean}} Reloaded */

/** @param {unknown} error */
function describeFailure(error) {
  const problems = error instanceof Failure ? error.problems : [];
  const summary = `${counted(problems.length, "problem")}. The world goes on with the content it had.`;
  return [el("p", "verdict bad", problems.length ? summary : messageOf(error)), problemList("Problems", problems)];
}

/** @param {Reloaded} checked */
function outlook({ plan, changed }) {
  if (plan.length) return "No problems. A reload would do this:";
  return changed
    ? "No problems. The files have changed, but not in what they define."
    : "The world is running these files already. A reload would only refresh its pictures.";
}

/** Shows what a reload would do, and does exactly that when asked. @param {World} world */
export function showReload(world) {
  const report = el("div", { className: "report", role: "status" });
  const pull = button("Pull from git and check", () => run(() => check({ pull: "true" })));
  const again = button("Check again", () => run(check));
  const close = button("Close", () => dialog.close(), { autofocus: true });
  const apply = button("Reload", () => run(reload, "Reloading…"), { className: "primary" });
  const footer = el("footer", {}, pull, again, el("span", "spring"), close, apply);
  const dialog = showDialog("Reload the world", "wide", report, footer);
  /** Of the files whose plan is shown. */
  let fingerprint = "";

  /** @param {Record<string, string>} query @returns {Promise<Reloaded>} */
  const ask = (query) => world.api.send("POST", `/admin/reload?${new URLSearchParams(query)}`);

  /** @param {string} verdict @param {Reloaded} reloaded */
  const show = (verdict, { plan, warnings }) =>
    fill(
      report,
      el("p", "verdict good", verdict),
      listOf("Plan", plan, prose),
      warnings.length > 0 && el("p", "verdict", `${counted(warnings.length, "warning")}:`),
      problemList("Warnings", warnings),
    );

  async function check(query = {}) {
    const checked = await ask({ dry_run: "true", ...query });
    ({ fingerprint } = checked);
    show(outlook(checked), checked);
    apply.disabled = false;
  }

  async function reload() {
    try {
      show("Reloaded.", await ask({ expect: fingerprint }));
    } catch (error) {
      if (!(error instanceof Failure && error.reason === "changed")) throw error;
      await check();
      return report.prepend(el("p", "verdict bad", "Nothing was reloaded: the files have changed since the check."));
    }
    // If this fails, polling catches up.
    await world.readDefinitions(true).catch(() => {});
  }

  /** @param {() => Promise<unknown>} work */
  async function run(work, doing = "Reading the world's folder…") {
    close.focus();
    pull.disabled = again.disabled = apply.disabled = true;
    fill(report, el("p", "verdict", doing));
    await work().catch((error) => fill(report, ...describeFailure(error)));
    pull.disabled = again.disabled = false;
  }
  run(check);
}
