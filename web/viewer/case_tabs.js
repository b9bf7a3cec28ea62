// The content of each tab of a case.
import { counted, formatBytes, formatQuantity } from "../common/quantity.js";
import { damageOf, rerunLine } from "./case_facts.js";
import { el, lines, paragraphs } from "./dom.js";
import { unpacked } from "../common/packed.js";
import { readProfile } from "./profile.js";
import { profileView } from "./profile_view.js";
import { sourcePanel } from "./source_panel.js";
import { go } from "./state.js";
import { fixedTable } from "./table.js";
import { threadScopes } from "./threads.js";
import { emptyNote, functionName, stacked } from "./widgets.js";
/** @import { Column } from "./table.js" */
/** @import { BenchmarkRow, Case, CaseDetail, Findings, IterationCost } from "./types.js" */
/** @import { ProfileDetail, ProfileSummary, SourceFile, StoredFunction } from "./types.js" */

/**
 * @template Row
 * @param {string} title
 * @param {string} unit
 * @param {(row: Row) => number | null | undefined} of
 * @returns {Column<Row>}
 */
function numberColumn(title, unit, of) {
  return { title, style: "number", order: (row) => of(row) ?? -1, cell: (row) => formatQuantity(of(row) ?? null, unit) };
}

/**
 * @param {Findings} findings
 * @param {number} number
 */
function findingsTable({ title, columns, rows, roots }, number) {
  /** @type {Column<Findings["rows"][number]>[]} */
  const shown = columns.map(({ title: heading, unit, metric }, index) => ({
    title: heading,
    style: unit ? "number" : "text",
    order: (row) => (unit ? Number(row[index]) || 0 : String(row[index] ?? "")),
    cell(row) {
      const value = row[index];
      const text = typeof value === "string" || value === undefined ? value : formatQuantity(value, unit);
      if (!metric) return text;
      const button = el("button", { class: "plain link", title: "Show its stacks" }, text);
      button.onclick = () => go({ metric, of: `root:${roots[rows.indexOf(row)]}`, zoom: "", fn: "" });
      return button;
    },
  }));
  return stacked(title && el("h3", {}, title), fixedTable(`rank${number}`, shown, rows));
}

/**
 * @param {string | undefined} base64
 * @returns {Promise<SourceFile[]>}
 */
async function readSource(base64) {
  if (!base64) return [];
  const { files } = await unpacked(base64);
  return files.filter((/** @type {SourceFile} */ file) => file.lines);
}

/**
 * @param {ProfileSummary} summary
 * @param {ProfileDetail} detail
 * @param {StoredFunction[]} functions
 */
export async function profileTab({ profiler, hasStacks, headline, sampling, warnings = [], iterations }, detail, functions) {
  const tables = (detail.tables ?? []).map(findingsTable);
  const damage = sampling ? damageOf(sampling) : [];
  const all = [...warnings];
  if (sampling && damage.length > 0) all.unshift(`Of ${counted(sampling.samples, "sample")}: ${damage.join(", ")}.`);
  if (!hasStacks) {
    const remarks = el("div", { class: "remarks" }, ...paragraphs("warning", all), ...paragraphs("note", headline ? [headline] : []));
    return stacked(remarks, ...tables, tables.length === 0 && emptyNote(`The ${profiler} profiler has nothing to show here.`));
  }
  const profile = await readProfile(detail, functions);
  const sources = await readSource(detail.source).catch(() => {
    all.push(`Cannot read the source lines in ${profiler}.source.json.`);
    return [];
  });
  const roots = (detail.tables ?? []).flatMap((table) => table.roots);
  const scopes = [...threadScopes(profile), ...roots.map((root) => ({ key: `root:${root}`, title: root, root }))];
  const graph = profileView(profile, sourcePanel(sources), { warnings: all, iterations, scopes });
  // A table that leads into the graph comes before it.
  return roots.length > 0 ? stacked(...tables, graph) : stacked(graph, ...tables);
}

/** @param {CaseDetail} detail */
export function benchmarkTab({ benchmark, profiles }) {
  const counters = new Map(benchmark.flatMap((row) => row.counters.map(({ name, unit }) => [name, unit])));
  /** @type {Column<BenchmarkRow>[]} */
  const columns = [
    { title: "Row", cell: ({ aggregate }) => aggregate || "measured" },
    numberColumn("Per iteration", "nanoseconds", ({ real }) => real),
    numberColumn("CPU", "nanoseconds", ({ cpu }) => cpu),
    { title: "Iterations", style: "number", cell: (row) => !row.aggregate && formatQuantity(row.iterations, "count") },
    ...Array.from(counters, ([name, unit]) => ({
      title: name,
      style: "number",
      cell: (/** @type {BenchmarkRow} */ row) => formatQuantity(row.counters.find((each) => each.name === name)?.value ?? null, unit),
    })),
    { title: "Label", cell: ({ label }) => label },
  ];
  /** @type {Column<IterationCost>[]} */
  const costColumns = [
    numberColumn("Self", "nanoseconds", ({ self }) => self),
    numberColumn("Total", "nanoseconds", ({ inclusive }) => inclusive),
    { title: "Function", cell: (row) => functionName(row.function, 90) },
  ];
  const costs = profiles.flatMap(({ perIteration }) => perIteration ?? []);
  return stacked(
    el("h3", {}, "As the benchmark reported"),
    fixedTable("rank0", columns, benchmark),
    ...(costs.length > 0 ? [el("h3", {}, "Per iteration of the timed loop"), fixedTable("rank1", costColumns, costs)] : []),
  );
}

/**
 * @param {Case} item
 * @param {CaseDetail} detail
 */
export function outputTab({ folder }, { output }) {
  if (!output?.head) return stacked(emptyNote(output ? "The case printed nothing." : "No output was recorded."));
  // eslint-disable-next-line no-control-regex -- a terminal's colours are dropped
  const block = (/** @type {string} */ text) => el("pre", {}, lines(text.replace(/\x1b\[[\d;]*m|\r(?=\n)/g, "")));
  const whole = el("a", { href: `${folder}/output.log` }, "output.log");
  return output.omitted === 0
    ? stacked(block(output.head), el("p", { class: "note" }, whole))
    : stacked(block(output.head), el("p", { class: "warning" }, `${formatBytes(output.omitted)} left out. All of it is in `, whole), block(output.tail));
}

/** @param {CaseDetail} detail */
export function filesTab({ files, rerun }) {
  const links = files.map(({ name, url }) => el("li", {}, el("a", { class: "file", href: url }, name)));
  return stacked(el("ul", { class: "files" }, ...links), rerun && rerunLine(rerun));
}
