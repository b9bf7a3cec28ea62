"""The pages spell a quantity as the terminal does."""

import json
import random
import subprocess

from support.build import SOURCE_ROOT

UNITS = ["nanoseconds", "microseconds", "milliseconds", "seconds", "bytes", "count", "thousandths",
         "millionths", "cycles"]
EDGES = [0, 1, 9.995, 99.95, 999.5, 1000, 1023.5, 1024, 1023.95 * 1024, 999_500, 2**40, 2**45, 999.96, 3e-5]
TIES = [0.125, 0.375, 2.5, 3.5, 12.25, 100.5, 1000.5, 1001.5, 1125, 1280, 1.0625, 100.25]
SCRIPT = """
import {{ readFileSync }} from "node:fs";
import {{ formatQuantity, formatShare }} from "{}";
for (const [value, unit, whole] of JSON.parse(readFileSync(0))) {{
  console.log(`${{formatQuantity(value, unit)}}|${{formatShare(value, whole)}}`);
}}"""


def lines_from(command, text):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, encoding="utf-8",
                          check=True).stdout.splitlines()


def test_javascript_and_cpp_agree(build):
    chance = random.Random(1)
    values = EDGES + TIES + [10 ** chance.uniform(-3, 11) for _ in range(200)]
    values += [round(value) for value in values]
    values += [-value for value in values if value >= 1]
    questions = [(value, unit, chance.choice([value, value * 1.0001, value * 16, value * 3e3, 1000, 0]))
                 for value in values for unit in UNITS]
    in_cpp = lines_from([build.program("page/quantities")],
                        "".join(f"{value!r} {unit} {whole!r}\n" for value, unit, whole in questions))
    script = SCRIPT.format((SOURCE_ROOT / "web/common/quantity.js").as_uri())
    in_javascript = lines_from(["node", "--input-type=module", "-e", script], json.dumps(questions))
    assert len(in_cpp) == len(in_javascript) == len(questions)
    assert [each for each in zip(questions, in_cpp, in_javascript) if each[1] != each[2]] == []
