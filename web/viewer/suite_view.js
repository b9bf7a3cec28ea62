// The whole suite as one profile: where its time goes, and which cases run a function.
import { counted, formatCount, formatQuantity } from "../common/quantity.js";
import { damageOf } from "./case_facts.js";
import { el, fill } from "./dom.js";
import { profileView } from "./profile_view.js";
import { LIST_KEYS, linkKeeping } from "./state.js";
import { SuiteSum } from "./suite_sum.js";
import { Table } from "./table.js";
import { eventually, functionName, remembered, shareBar } from "./widgets.js";
/** @import { Call } from "./call_tree.js" */
/** @import { Fn } from "./profile.js" */
/** @import { Panel, Shown } from "./profile_view.js" */
/** @import { Column } from "./table.js" */
/** @import { Case } from "./types.js" */

/** @typedef {{item: Case, cost: number, whole: number, unit: string, href: string}} CaseCost */

/**
 * Each case's cost within the wanted functions, or all of it if there are none.
 * @param {Shown} shown
 * @param {((fn: Fn) => boolean) | undefined} isWanted
 */
function costsByCase({ tree, metric, scope }, isWanted) {
  /** @type {Set<Call | undefined>} */
  const within = new Set(isWanted ? tree.outermost(isWanted) : [tree.root]);
  for (const call of tree.calls) if (within.has(call.caller)) within.add(call);
  /** @type {Map<number, {cost: number, whole: number}>} */
  const costs = new Map();
  for (const { stack, owner, values } of tree.stacks.samples) {
    if (!(values[metric] > 0) || scope.owners?.has(owner) === false) continue;
    const sum = costs.get(owner) ?? { cost: 0, whole: 0 };
    costs.set(owner, sum);
    sum.whole += values[metric];
    if (within.has(tree.callOfStack[stack])) sum.cost += values[metric];
  }
  return [...costs].filter(([, { cost }]) => cost > 0).sort(([, a], [, b]) => b.cost - a.cost);
}

/**
 * @param {Case[]} cases
 * @param {string} profiler
 * @returns {Panel}
 */
function casesPanel(cases, profiler) {
  const hasSuites = cases.some(({ suite }) => suite !== cases[0].suite);
  /** @type {Column<CaseCost>[]} */
  const columns = [
    { title: "Cost", style: "number", order: ({ cost }) => cost, cell: ({ cost, unit }) => formatQuantity(cost, unit) },
    {
      title: "Share",
      hint: "Of the case, once a function is chosen; until then, of the suite",
      style: "number",
      order: (row) => row.cost / row.whole,
      cell: (row) => shareBar(row.cost, row.whole),
    },
    {
      title: "Case",
      style: "wide",
      order: ({ item }) => item.name,
      cell: ({ item, href }) => [hasSuites && el("small", {}, `${item.suite} `), el("a", { href, title: item.name }, item.name)],
    },
  ];
  const table = new Table("cases", columns, { style: "compact", isOneStop: true });
  const title = el("h3");
  /** @type {Shown} */
  let latest;
  /** @type {(tree: Shown["tree"], selected?: Fn, matches?: Set<Fn>) => CaseCost[]} */
  const rowsOf = remembered((tree, selected, matches) => {
    const isWanted = selected ? (/** @type {Fn} */ fn) => fn === selected : matches && ((/** @type {Fn} */ fn) => matches.has(fn));
    const opened = { tab: profiler, from: profiler, fn: selected?.name };
    return costsByCase({ ...latest, tree }, isWanted).map(([owner, sum]) => ({
      cost: sum.cost,
      whole: isWanted ? sum.whole : tree.root.total.size,
      item: cases[owner],
      unit: latest.unit,
      get href() {
        return linkKeeping([...LIST_KEYS, "search", "metric", "fold"], { case: cases[owner].folder, ...opened });
      },
    }));
  });
  return {
    element: el("section", { class: "runners", "data-key": "h" }, title, table.element),
    show(shown) {
      const { tree, selected, matches } = (latest = shown);
      const rows = rowsOf(tree, selected, matches);
      const count = counted(rows.length, "case");
      if (selected) fill(title, [`${count} seen running `, functionName(selected.name)]);
      else fill(title, [matches ? `${count} seen running a match` : `${count}. Choose or search a function to see which run it`]);
      table.show(rows);
    },
  };
}

/**
 * @param {Case[]} all
 * @param {Case[]} cases Those with this profile.
 * @param {string} profiler
 * @param {SuiteSum} sum
 */
function remarksOn(all, cases, profiler, { failures, isByThread }) {
  const isDoubtful = (/** @type {Case} */ { profiles }) =>
    profiles.some((each) => each.profiler === profiler && (each.warnings || (each.sampling && damageOf(each.sampling).length > 0)));
  const doubtful = cases.filter(isDoubtful).length;
  const without = all.filter(({ status }) => status !== "skipped").length - cases.filter(({ status }) => status !== "skipped").length;
  const earlier = cases.filter((item) => item.earlier).length;
  const warnings = [
    failures.length > 0 && `Left out: ${counted(failures.length, "case")} that could not be read. ${failures[0]}`,
    without > 0 && `Left out: ${counted(without, "case")} without a ${profiler} profile.`,
    doubtful > 0 && `Included: ${counted(doubtful, "profile")} with warnings, lost samples or truncated stacks. See the list of cases.`,
    earlier > 0 && `Included: ${counted(earlier, "case")} from before this run.`,
  ];
  const notes = [
    `The sum of ${counted(cases.length - failures.length, "case")}${isByThread ? ", each by its main thread" : ""}.`,
    cases.some(({ benchmark }) => benchmark) && "A benchmark weighs as much as it was run, however fast one iteration is.",
  ];
  return { warnings: warnings.filter((text) => text !== false), notes: notes.filter((text) => text !== false) };
}

/** @type {Map<string, Promise<SuiteSum>>} */
const sums = new Map();

/**
 * @param {Case[]} all
 * @param {string} profiler
 */
export function suiteView(all, profiler) {
  const cases = all.filter(({ profiles }) => profiles.some((each) => each.profiler === profiler && each.hasStacks));
  return eventually(async (progress) => {
    const onProgress = (/** @type {number} */ done) => fill(progress, [`Reading profiles: ${formatCount(done)} of ${formatCount(cases.length)}…`]);
    const loading = sums.get(profiler) ?? new SuiteSum().load(cases, profiler, onProgress);
    sums.set(profiler, loading);
    const sum = await loading;
    const { profile, failures } = sum;
    if (failures.length === cases.length) throw new Error(failures[0]);
    const { warnings, notes } = remarksOn(all, cases, profiler, sum);
    profile.notes = notes;
    /** @type {Map<string, Set<number>>} */
    const suites = new Map();
    cases.forEach(({ suite }, owner) => suites.set(suite, (suites.get(suite) ?? new Set()).add(owner)));
    const scopes = suites.size > 1 ? Array.from(suites, ([title, owners]) => ({ key: `suite:${title}`, title, owners })) : [];
    return profileView(profile, casesPanel(cases, profiler), { warnings, scopes: [{ key: "all", title: "All suites" }, ...scopes] });
  });
}
