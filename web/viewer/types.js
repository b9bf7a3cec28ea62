// The data that src/report writes into a page. This module has no code, so it is not embedded.

/**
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
 * @property {Record<string, number | null>} counters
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
 * @property {number} wall
 * @property {number} cpu
 * @property {number} memory
 * @property {{name: string, share: number, profiler: string}} [hottest]
 * @property {BenchmarkRow} [benchmark] The row that stands for it.
 * @property {ProfileSummary[]} profiles
 * @property {string[]} [warnings] Its own, without those of its profiles.
 * @property {Case[]} [sections]
 * @property {number} part Of its CaseDetail.
 *
 * @typedef {{name: string, url: string}} FileLink
 * @typedef {{title: string, columns: {title: string, unit: string}[], rows: (number | string | null)[][]}} Findings
 * @typedef {{name: string, status: string, wall: number, cpu: number, iteration?: number, files: FileLink[]}} Round
 * @typedef {{function: string, self: number, inclusive: number}} IterationCost
 *
 * @typedef {object} ProfileDetail
 * @property {string} [pprof] In base64.
 * @property {string} [source] Likewise.
 * @property {string} [problem] Why there is no pprof.
 * @property {Findings[]} [tables]
 * @property {IterationCost[]} [perIteration]
 *
 * @typedef {object} CaseDetail
 * @property {ProfileDetail[]} profiles In the order of the case's summaries.
 * @property {BenchmarkRow[]} benchmark
 * @property {{head: string, omitted: number, tail: string}} [output]
 * @property {Round[]} rounds
 * @property {string[]} problems
 * @property {FileLink[]} files
 * @property {string} rerun
 *
 * @typedef {{path: string, newer_than_program: boolean, lines: Record<string, string>}} SourceFile
 *
 * @typedef {object} Results
 * @property {"results"} kind
 * @property {string} command
 * @property {string} context
 * @property {string[]} problems
 * @property {string[]} texts
 * @property {Run[]} runs
 * @property {FileLink[]} others Results in the folder that have pages of their own.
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
 * @property {string} unit
 * @property {string} verdict
 * @property {string} doubt
 * @property {boolean} isExact
 * @property {CostChange} cost
 * @property {string} [culprit]
 * @property {number} [part] Of its MetricDetail, if it has stacks.
 *
 * @typedef {{name: string, fate: string, self: CostChange, inclusive: CostChange}} FunctionChange
 * @typedef {{functions: FunctionChange[], warnings: string[], pprof?: string, problem?: string, resolution: number}} MetricDetail
 * @typedef {{status: string, reason: string, rounds: number, url?: string}} Side
 *
 * @typedef {object} CaseChange
 * @property {string} key
 * @property {string} suite
 * @property {string} name
 * @property {string} verdict
 * @property {string} doubt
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
