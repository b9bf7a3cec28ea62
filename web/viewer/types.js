// The data that src/report writes into a page. This module has no code, so it is not embedded.

/**
 * @typedef {"own" | "main" | "start" | "runner" | "framework" | "runtime" | "interpreter" | "library" | "kernel" | "caseprof" | "wait" | "marker"} Role
 *   As in src/analysis/roles.hpp.
 * @typedef {[name: string, bare: number, ...shorter: string[]]} StoredName `bare` counts the spellings from the name.
 * @typedef {[name: StoredName, role: Role, file: string, module: string]} StoredFunction
 * @typedef {{name: string, unit: string, title: string, addsUp: boolean, countsCalls: boolean}} Metric
 * @typedef {{pid: number, tid: number, process: string, name: string, group: number}} Thread
 *
 * @typedef {object} StoredStacks Each list is the numbers of its entries, one after the other.
 * @property {number[]} frames A place in the part's functions, a line, and 1 if it is inlined.
 * @property {number[]} stacks From stack 1: how many stacks earlier its caller is, and its frame.
 * @property {number[]} samples A stack, a thread, and a value for each metric.
 *
 * @typedef {object} ProfileDescription
 * @property {Metric[]} metrics
 * @property {number} defaultMetric
 * @property {string[]} notes
 * @property {Thread[]} threads In the order of their first samples.
 * @property {string[]} threadGroups
 * @property {boolean} isByThread
 *
 * @typedef {{description: ProfileDescription, whole: StoredStacks, own: StoredStacks}} StoredProfile
 *
 * @typedef {object} Sampling
 * @property {number} samples
 * @property {number} lost
 * @property {number} truncated
 *
 * @typedef {object} ProfileSummary
 * @property {string} profiler
 * @property {boolean} hasStacks
 * @property {string} [headline]
 * @property {Sampling} [sampling]
 * @property {{sampled: number, unsampled: number}} [weights] Of its values, in a sum of cases.
 * @property {number[]} [sharedWarnings] Places in the report's texts.
 * @property {string[]} [warnings] Those texts, once the page has looked them up.
 * @property {number} [iterations] Of a benchmark's timed loop, that the profile stands for.
 *
 * @typedef {object} BenchmarkRow
 * @property {string} aggregate
 * @property {string} label
 * @property {number} iterations
 * @property {number | null} real
 * @property {number | null} cpu
 * @property {{name: string, unit: string, value: number | null}[]} counters
 *
 * @typedef {{started: string, command: string}} Run Both are empty if it is not known.
 *
 * @typedef {object} Case
 * @property {string} folder A URL, relative to the page.
 * @property {string} suite
 * @property {string} name
 * @property {string} status
 * @property {string} [reason]
 * @property {string} [rerun] Only for a failure.
 * @property {string} [earlier] When it finished, if that was before the run began.
 * @property {number} [run] Its place in the report's runs; none for a section.
 * @property {Run} [madeBy] That run, once the page has looked it up, if there are several.
 * @property {string} [whichRun] Of a section that kept one of several runs.
 * @property {number} runs
 * @property {number} wall Of all its runs, like `cpu`.
 * @property {number} cpu
 * @property {number} memory
 * @property {{name: string, share: number, profiler: string}} [hottest]
 * @property {BenchmarkRow} [benchmark] The row that stands for it.
 * @property {ProfileSummary[]} profiles
 * @property {string[]} [warnings] Its own, without those of its profiles.
 * @property {string[]} [hints] Likewise.
 * @property {Case[]} [sections]
 * @property {{count: number, part: number}} [rounds] The part is a RoundList.
 * @property {number} part Of its CaseDetail.
 *
 * @typedef {{name: string, url: string}} FileLink
 * @typedef {{title: string, columns: {title: string, unit: string, metric: string}[], rows: (number | string | null)[][], roots: string[]}} Findings
 *   With roots, a cell stands for the stacks of its column's metric that start with its row's root.
 * @typedef {{cases: Case[], texts: string[]}} RoundList
 * @typedef {{function: string, self: number, inclusive: number}} IterationCost
 *
 * @typedef {object} ProfileDetail
 * @property {string} [stacks] A StoredProfile, gzipped and in base64.
 * @property {string} [source] Likewise, PROFILER.source.json.
 * @property {string} [problem] Why there are no stacks.
 * @property {Findings[]} [tables]
 * @property {IterationCost[]} [perIteration]
 *
 * @typedef {object} CaseDetail
 * @property {ProfileDetail[]} profiles In the order of the case's summaries.
 * @property {BenchmarkRow[]} benchmark
 * @property {{head: string, omitted: number, tail: string}} [output]
 * @property {string[]} problems
 * @property {FileLink[]} files
 * @property {string} rerun
 * @property {StoredFunction[]} storedFunctions
 *
 * @typedef {{path: string, newer_than_program: boolean, lines: Record<string, string>}} SourceFile
 *
 * @typedef {object} Overview
 * @property {number} wall
 * @property {number} cpu
 * @property {{name: string, folder: string, wall: number}[]} slowest
 * @property {{name: string, time: number, isWaiting: boolean, cases: number}[]} costs
 * @property {string} [advice]
 *
 * @typedef {object} Results
 * @property {"results"} kind
 * @property {string} command
 * @property {string} context
 * @property {string[]} problems
 * @property {string[]} hints Each once, for all cases.
 * @property {string[]} texts
 * @property {Run[]} runs
 * @property {FileLink[]} others Results in the folder that have pages of their own.
 * @property {Overview | null} overview
 * @property {Case[]} cases
 *
 * @typedef {object} CostChange
 * @property {number} before
 * @property {number} after
 * @property {number | null} change A fraction of the case's old cost; null if that was zero.
 * @property {[number | null, number | null]} [interval]
 *
 * @typedef {object} MetricChange
 * @property {string} name
 * @property {string} title
 * @property {string} unit
 * @property {string} verdict
 * @property {string} doubt
 * @property {boolean} isExact
 * @property {CostChange} cost
 * @property {{name: string, file?: string, line?: number, change: number | null}} [cause]
 * @property {MetricChange["cause"]} [likeliest] In its place, if that is not proven.
 * @property {boolean} isSuspect
 * @property {boolean} isWitness The time or the count, which decide the case together.
 * @property {number} [part] Of its MetricDetail, if it has stacks.
 *
 * @typedef {{name: string, fate: string, self: CostChange, inclusive: CostChange}} FunctionChange
 *
 * @typedef {object} MetricDetail
 * @property {FunctionChange[]} functions Own code, with what it spends in libraries.
 * @property {FunctionChange[]} allFunctions Every frame.
 * @property {string[]} warnings
 * @property {string} [stacks] As in a ProfileDetail.
 * @property {string} [problem]
 * @property {number} resolution
 * @property {StoredFunction[]} storedFunctions
 *
 * @typedef {{status: string, reason: string, rounds: number, url?: string}} Side
 *
 * @typedef {object} CaseChange
 * @property {string} key
 * @property {string} suite
 * @property {string} name
 * @property {string} verdict
 * @property {string} doubt
 * @property {string} basis What decided it.
 * @property {string} per
 * @property {Side} [before]
 * @property {Side} [after]
 * @property {MetricChange[]} metrics
 * @property {string[]} warnings
 *
 * @typedef {object} Comparison
 * @property {"comparison"} kind
 * @property {string} before
 * @property {string} after
 * @property {number} threshold
 * @property {boolean} hasSuites
 * @property {string} tally
 * @property {string} method
 * @property {string[]} warnings
 * @property {CaseChange[]} cases
 *
 * @typedef {{kind: "profile", title: string, iterations: number, part: number}} SingleProfile
 */

/**
 * Something on the page that follows the URL.
 * @typedef {{element: HTMLElement, update: () => void}} View
 */

export {};
