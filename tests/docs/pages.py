"""The manual's pages, taken apart as a Markdown reader sees them."""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Block:
    language: str  # an indented block is "sh"
    text: str

    def commands(self):
        lines = (" ".join(line.split()) for line in self.text.replace("\\\n", " ").splitlines())
        return [line for line in lines if line and not line.startswith("#")]


class Page:
    def __init__(self, path):
        self.path = path
        self.name = str(path.relative_to(ROOT))
        tokens = MarkdownIt().enable("table").parse(path.read_text())
        inline = [child for token in tokens for child in token.children or []]
        self.blocks = [
            Block(token.info if token.type == "fence" else "sh", token.content)
            for token in tokens
            if token.type in ("fence", "code_block")
        ]
        self.spans = [token.content for token in inline if token.type == "code_inline"]
        self.links = [
            token.attrs["href" if token.type == "link_open" else "src"]
            for token in inline
            if token.type in ("link_open", "image")
        ]
        self.anchors = {
            re.sub(r"[^\w -]", "", tokens[i + 1].content.lower()).replace(" ", "-")  # as on GitHub
            for i, token in enumerate(tokens)
            if token.type == "heading_open"
        }

    def code(self, *languages):
        return [block.text for block in self.blocks if block.language in languages]


PAGES = [Page(path) for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])]
