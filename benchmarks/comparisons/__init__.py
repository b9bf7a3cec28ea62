"""One module per benchmark, each with `measure(bench) -> list[Ratio]`."""
