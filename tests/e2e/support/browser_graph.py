"""The viewer's canvas, read as a user reads it: by pointing at it, and by its colours."""

import re

ROW_HEIGHT = 19


class Graph:
    def __init__(self, page, name="Flame graph"):
        self.page = page
        self.selector = f".flame[aria-label^='{name}']"

    def position(self, row, fraction):
        width = self.page.on(f"{self.selector} canvas", "boundingBox")["width"]
        return {"position": {"x": fraction * width, "y": (row + 0.5) * ROW_HEIGHT}}

    @property
    def tip(self):
        return "".join(self.page.texts(f"{self.selector} .tip:visible"))

    @property
    def pointed(self):
        return self.tip.partition("\n")[0]

    @property
    def pointed_width(self):
        """As a fraction of the graph's."""
        box, whole = (self.page.on(f"{self.selector} {part}", "boundingBox")
                      for part in (".outline", "canvas"))
        return box["width"] / whole["width"]

    def name_at(self, row, fraction):
        self.page.on(f"{self.selector} canvas", "hover", self.position(row, fraction))
        return self.pointed

    def click(self, row, fraction):
        self.page.on(f"{self.selector} canvas", "click", self.position(row, fraction))

    def find(self, name, row):
        """Points at a box, and returns where it is."""
        for step in range(1, 20, 2):
            if self.name_at(row, step / 20) == name:
                return row, step / 20
        raise AssertionError(f"no {name} in row {row}")

    def colour_at(self, row, fraction):
        """The commonest red, green and blue about there."""
        pixels = self.page.call("evaluate", f"""(() => {{
            const canvas = document.querySelector("{self.selector} canvas");
            const copy = new OffscreenCanvas(5, 1).getContext("2d");
            copy.drawImage(canvas, 2 - Math.round({fraction} * canvas.width), -{row * ROW_HEIGHT + 2});
            return [...copy.getImageData(0, 0, 5, 1).data];
        }})()""")
        colours = [tuple(pixels[start:start + 3]) for start in range(0, len(pixels), 4)]
        return max(colours, key=colours.count)


def percent_in(text):
    return float(re.search(r"([\d.]+)%", text)[1])
