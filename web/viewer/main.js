// Starts the view that the page's data asks for.
import { comparisonView } from "./comparison_view.js";
import { el, fill } from "./dom.js";
import { keepingFocus } from "./focus.js";
import { keyHelp, onKey } from "./keys.js";
import { learnName } from "./names.js";
import { onSchemeChange } from "./palette.js";
import { embeddedJson, loadPart } from "./parts.js";
import { readProfile } from "./profile.js";
import { profileView } from "./profile_view.js";
import { resultsView } from "./results_view.js";
import { sourcePanel } from "./source_panel.js";
import { follow, stateOf } from "./state.js";
import { eventually, stacked } from "./widgets.js";
/** @import { Comparison, ProfileDetail, Results, SingleProfile, StoredFunction } from "./types.js" */

/** @param {SingleProfile} single */
function singleView({ title, iterations, part }) {
  const content = eventually(async () => {
    /** @type {ProfileDetail & {storedFunctions: StoredFunction[]}} */
    const detail = await loadPart(part);
    return profileView(await readProfile(detail, detail.storedFunctions), sourcePanel([]), { iterations });
  });
  return stacked(el("header", {}, el("h1", {}, title)), content);
}

embeddedJson("names").forEach(learnName);
/** @type {Results | Comparison | SingleProfile} */
const report = embeddedJson("report");
const view =
  report.kind === "results" ? resultsView(report) : report.kind === "comparison" ? comparisonView(report) : singleView(report);
fill(/** @type {HTMLElement} */ (document.querySelector("main")), [view.element, keyHelp()]);

const pageTitle = document.title;
let shownCase = stateOf("case");
follow(() => {
  keepingFocus(view.update);
  const name = stateOf("case") && document.querySelector("h1")?.firstChild?.textContent;
  document.title = name ? `${name} · ${pageTitle}` : pageTitle;
  if (stateOf("case") !== shownCase) {
    const rowLeft = document.querySelector(`[data-case="${CSS.escape(shownCase)}"]`);
    if (rowLeft instanceof HTMLElement) rowLeft.focus();
    else if (stateOf("case")) scrollTo(0, 0);
  }
  shownCase = stateOf("case");
});
addEventListener("keydown", onKey);
onSchemeChange(view.update);
