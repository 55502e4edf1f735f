"""A laid-out flow diagram as SVG, whose text can still be edited, or as PNG for print."""

from io import BytesIO
from math import dist

from lxml import etree
from PIL import Image, ImageDraw

from medsift.topics.reports.flow_diagram_layout import Figure, Point, font
from medsift.topics.store.user_text import printable

PNG_SCALE = 3
_INK = "#111111"
_RADIUS = 8
_SVG = "http://www.w3.org/2000/svg"


def as_svg(figure: Figure) -> bytes:
    size = {"width": f"{figure.width:g}", "height": f"{figure.height:g}"}
    frame = {
        "viewBox": f"0 0 {size['width']} {size['height']}",
        "font-family": "Arial, Helvetica, sans-serif",
    }
    root = etree.Element(f"{{{_SVG}}}svg", size | frame, nsmap={None: _SVG})

    def add(tag: str, text: str = "", **attributes: object) -> None:
        named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
        etree.SubElement(root, f"{{{_SVG}}}{tag}", named).text = printable(text) or None

    def listed(points: list[Point]) -> str:
        return " ".join(f"{x:g},{y:g}" for x, y in points)

    add("title", figure.title)
    add("rect", **size, fill="white")
    for x, y, width, height, fill in figure.rectangles:
        look = {"fill": fill, "rx": _RADIUS} if fill else {"fill": "white", "stroke": _INK}
        add("rect", x=x, y=y, width=width, height=height, **look)
    for points in figure.arrows:
        add("polyline", points=listed(points), fill="none", stroke=_INK)
        add("polygon", points=listed(_arrowhead(points)), fill=_INK)
    for label in figure.labels:
        style = {"font_weight": "bold", "text_anchor": "middle"} if label.is_title else {}
        if not label.is_upright:
            style["transform"] = f"rotate(-90 {label.x:g} {label.y:g})"
        add("text", label.text, x=label.x, y=label.y, font_size=label.size, fill=_INK, **style)
    return etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)


def as_png(figure: Figure) -> bytes:
    def scaled(*points: Point) -> list[Point]:
        return [(round(x * PNG_SCALE), round(y * PNG_SCALE)) for x, y in points]

    image = Image.new("RGB", (round(figure.width * PNG_SCALE), round(figure.height * PNG_SCALE)), "white")
    draw = ImageDraw.Draw(image)
    for x, y, width, height, fill in figure.rectangles:
        corners = scaled((x, y), (x + width, y + height))
        if fill:
            draw.rounded_rectangle(corners, _RADIUS * PNG_SCALE, fill)
        else:
            draw.rectangle(corners, outline=_INK, width=PNG_SCALE)
    for points in figure.arrows:
        draw.line(scaled(*points), _INK, PNG_SCALE)
        draw.polygon(scaled(*_arrowhead(points)), _INK)
    for label in figure.labels:
        face, ((x, y),) = font(label.size * PNG_SCALE, label.is_title), scaled((label.x, label.y))
        if label.is_upright:
            draw.text((x, y), label.text, _INK, face, "ms" if label.is_title else "ls")
        else:
            half = round(face.getlength(label.text))
            mask = Image.new("L", (2 * half, 2 * half))
            ImageDraw.Draw(mask).text((half, half), label.text, 255, face, "ms")
            image.paste(_INK, (int(x) - half, int(y) - half), mask.rotate(90))
    file = BytesIO()
    image.save(file, "PNG", dpi=(300, 300))
    return file.getvalue()


def _arrowhead(points: list[Point]) -> list[Point]:
    (from_x, from_y), (x, y) = points[-2:]
    length = dist(*points[-2:])
    along_x, along_y = 4 * (x - from_x) / length, 4 * (y - from_y) / length
    base_x, base_y = x - 2 * along_x, y - 2 * along_y
    return [(x, y), (base_x + along_y, base_y - along_x), (base_x - along_y, base_y + along_x)]
