"""Typeset the TeX in a text as MathML, which browsers draw without scripts or a network."""

import html
import re
from itertools import pairwise
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

FORMULA = re.compile(r"\$\$(.+?)\$\$|\$(.+?)\$([.,;:)]*)", re.DOTALL)
# Layout alone: \href and \style would let a results file put links or CSS into the page.
ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness"),
    *("lspace", "mathvariant", "maxsize", "minsize", "rspace", "stretchy", "width"),
}
UNSPACED = set("‖|/⊤∞∘*")
ACCENTS = {"^": "ˆ", "~": "˜", "―": "¯"}
NAMED = re.compile("[a-z]{2,}")  # log, max, sign


def typeset(text: str) -> Markup:
    """HTML for a text with ``$inline$`` and ``$$displayed$$`` formulas; the rest is escaped."""
    parts, end = [], 0
    for match in FORMULA.finditer(text):
        displayed, inline, punctuation = match.groups("")
        # The span keeps the punctuation on the line of its formula.
        formula = Markup('<span class="{}">{}{}</span>').format(
            "formula" if displayed else "inline",
            _mathml(displayed or inline, "block" if displayed else "inline"),
            punctuation,
        )
        parts += [escape(text[end : match.start()]), formula]
        end = match.end()
    return Markup("").join([*parts, escape(text[end:])])


def _mathml(tex: str, display: str) -> Markup:
    root = convert_to_element(" ".join(tex.split()), display=display)
    for element in root.iter():
        # The converter leaves character references in its tree, and does not escape \text.
        element.text = html.unescape(element.text or "")
        element.attrib = {key: value for key, value in element.items() if key in ATTRIBUTES}
    for element in list(root.iter()):
        _adjust(element)
    return Markup(ElementTree.tostring(root, encoding="unicode", short_empty_elements=False))


def _adjust(element: Element) -> None:
    """Restore TeX's spacing and shapes where MathML Core's defaults differ."""
    text = element.text or ""
    if element.tag == "mo" and text in UNSPACED:
        element.attrib |= {"lspace": "0", "rspace": "0"}
    elif element.tag == "mi" and text in set("±∓"):
        element.tag = "mo"
    elif element.tag == "mi" and "Α" <= text <= "Ω":
        element.set("mathvariant", "normal")
    elif element.tag in ("mi", "mo") and NAMED.fullmatch(text):
        element.tag = "mo"
        element.attrib |= {"lspace": "0.17em", "rspace": "0.17em"}
    elif element.tag == "mover":
        mark = element[-1]
        element.set("accent", "true")
        mark.set("stretchy", "false")  # a stretched bar can shrink to nothing
        mark.text = ACCENTS.get(mark.text or "", mark.text)
    elif element.tag in ("msub", "msup", "msubsup") and element[0].text in ("‖", "|", ")"):
        element[0].tag = "mtext"  # scripts hang far from an operator, and close to plain text
    elif element.tag == "mrow":
        _mark_signs(element)


def _mark_signs(row: Element) -> None:
    """A sign that follows a relation or an opening bracket is a prefix, not a binary operator."""
    for before, sign in pairwise(row):
        if (sign.text or "") in set("±∓−") and (before.text or "") in set("=<>≤≥≠(,["):
            sign.set("form", "prefix")
