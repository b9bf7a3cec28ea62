"""What valgrind's own reader makes of a callgrind file."""

import re
import subprocess


def annotate(path, event, inclusive=False):
    """Function name to cost."""
    result = subprocess.run(
        ["callgrind_annotate", "--auto=no", "--threshold=100", "--show-percs=no", f"--show={event}",
         f"--inclusive={'yes' if inclusive else 'no'}", path], capture_output=True, text=True, check=True)
    assert not result.stderr
    table = result.stdout.partition("file:function")[2]
    rows = re.findall(r"^ *([\d,]+|\.) +[^:\n]*:(.*?)(?: \[[^]\n]*\])?$", table, re.MULTILINE)
    return {name: int(cost.replace(",", "").replace(".", "0")) for cost, name in rows}
