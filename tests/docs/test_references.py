"""What the pages name in passing exists: links, files, commands, flags, targets and functions."""

import functools
import re
import subprocess
from urllib.parse import unquote, urlsplit

import pytest
from pages import PAGES, ROOT

import sprax

pytestmark = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

FOLDERS = "bench|cli|cmake|compiler|docs|examples|include|modules|python|src|tests|tools|web"
PLACEHOLDERS = {"COMMAND", "ACTION", "sprax_noun_verb"}


@functools.cache
def output_of(*words):
    return subprocess.check_output(words, cwd=ROOT, text=True)


@functools.cache
def names_in_sources():
    files = [*ROOT.glob("include/sprax/*"), *ROOT.glob("cmake/*"), ROOT / "CMakeLists.txt"]
    return set(re.findall(r"\w+", " ".join(file.read_text() for file in files)))


def test_links(page):
    anchors = {other.path: other.anchors for other in PAGES}
    for link in map(urlsplit, page.links):
        if link.scheme:
            continue
        target = (page.path.parent / unquote(link.path)).resolve() if link.path else page.path
        assert target.exists(), link.geturl()
        assert not link.fragment or link.fragment in anchors[target], link.geturl()


def test_another_page_links_to_it(page):
    assert page.path.parent == ROOT or any(
        (other.path.parent / urlsplit(link).path).resolve() == page.path
        for other in PAGES
        if other is not page
        for link in other.links
    )


def test_files(page):
    for span in page.spans:
        for path in re.findall(rf"(?:^| )((?:{FOLDERS})/[\w/.*-]*)", span):
            assert next(ROOT.glob(path.rstrip("/") + "*"), None), span


def test_commands_and_flags(page):
    for span in page.spans:
        found = re.match(r"sprax ((?:lu (?=[a-z]))?[a-z]*)", span)
        if found and not PLACEHOLDERS & set(span.split()):
            text = output_of("build/bin/sprax", *found[1].split(), "--help")
            assert set(re.findall(r"--[a-z-]+", span)) <= set(re.findall(r"--[a-z-]+", text)), span
        if span.startswith("make "):
            targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
            assert set(re.findall(r" ([a-z][\w-]*)(?= |$)", span.split(" -C ")[0])) <= set(
                targets
            ), span


def test_functions(page):
    text = "\n".join(page.spans + page.code("c", "cpp"))
    for name in set(re.findall(r"\bsprax_\w+", text)) - PLACEHOLDERS:
        assert name in names_in_sources()
    for name in re.findall(r"(?<![\w/-])sprax\.([A-Za-z_]+)\(", text):
        assert hasattr(sprax, name) or page.code("js")
