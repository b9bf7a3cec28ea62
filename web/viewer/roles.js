// Tells the program's own functions from those of its test framework, its start-up and the system.
import { bareName } from "./names.js";
/** @import { Fn } from "./profile.js" */

/**
 * A `runner` is where a framework takes over from `main`. `glue` is start-up only where it follows start-up.
 * A `marker` is a frame like [truncated], which is no function.
 * @typedef {"own" | "main" | "runner" | "framework" | "start" | "glue" | "library" | "kernel" | "marker"} Role
 */

/** @type {[Role, RegExp][]} */
const ROLES_BY_NAME = [
  ["main", /^main$/],
  ["runner", /^(testing::UnitTest::Run|benchmark::RunSpecifiedBenchmarks|Catch::Session::run|doctest::Context::run)$/],
  ["framework", /^(testing|benchmark|Catch|doctest)::|^RUN_ALL_TESTS$/],
  ["start", /^(_start|__libc_start_\w+|_*(GI_+)?clone3?|start_thread|execute_native_thread_routine)$/],
  ["glue", /^std::(thread::_|__invoke)|^(\[nameless code in )?lib(c|stdc\+\+|caseprof)\.so/],
  ["marker", /^\[(?!nameless )/],
  ["library", /^(std|__gnu_cxx)::|^operator (new|delete)|@plt$/],
];
const FRAMEWORK_MODULE = /(^|[/ ])lib(gtest|gmock|benchmark|Catch2)[\w-]*\.so/;
const SYSTEM_MODULE =
  /(^|\/)(\[vdso]|ld-(linux|musl)|lib(c|m|mvec|pthread|dl|rt|gcc_s|stdc\+\+|c\+\+|c\+\+abi|unwind|caseprof)\.so)/;

/** @type {WeakMap<Fn, Role>} */
const known = new WeakMap();

/**
 * @param {Fn} fn
 * @returns {Role}
 */
function classify(fn) {
  if (fn.module === "[kernel]") return "kernel";
  const name = bareName(fn.name);
  const named = ROLES_BY_NAME.find(([, pattern]) => pattern.test(name));
  if (named) return named[0];
  if (FRAMEWORK_MODULE.test(fn.module || fn.name)) return "framework";
  return SYSTEM_MODULE.test(fn.module) || fn.file.includes("/include/c++/") ? "library" : "own";
}

/** @param {Fn} fn */
export function roleOf(fn) {
  let role = known.get(fn);
  if (!role) known.set(fn, (role = classify(fn)));
  return role;
}

/** @param {Fn} fn */
export function isSystem(fn) {
  const role = roleOf(fn);
  return role === "library" || role === "glue" || role === "kernel";
}

/** @param {Fn} fn */
export function isFramework(fn) {
  const role = roleOf(fn);
  return role === "framework" || role === "runner";
}
