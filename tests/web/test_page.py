"""The page, used as a visitor would."""

import gzip
import io
import tarfile
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from playwright.sync_api import expect

PLATE = Path(__file__).resolve().parents[2] / "examples/heated_plate.mtx"
MARKUP = "<img src=x onerror=alert(1)>"
either_way = pytest.mark.parametrize("isolated", [True, False])


def drop(page, files, target="body"):
    transfer = page.evaluate_handle(
        """(files) => {
          const transfer = new DataTransfer();
          for (const [name, bytes] of files)
            transfer.items.add(new File([new Uint8Array(bytes)], name));
          return transfer;
        }""",
        [[name, list(content)] for name, content in files.items()],
    )
    page.dispatch_event(target, "drop", {"dataTransfer": transfer})


def market(array):
    file = io.BytesIO()
    scipy.io.mmwrite(file, array, precision=17)
    return file.getvalue()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def solution(page):
    press(page, "Solve")
    expect(page.locator("#solve .status")).to_contain_text("Converged")
    with page.expect_download() as download:
        press(page, "Download x")
    return scipy.io.mmread(io.BytesIO(Path(download.value.path()).read_bytes()))


def assert_solves(a, x, b):
    assert np.linalg.norm(b - a @ x) <= 1e-8 * np.linalg.norm(b)


@either_way
def test_a_dropped_system_is_solved(page):
    a, b = scipy.io.mmread(PLATE), np.random.default_rng(1).normal(size=(784, 2))
    drop(page, {"plate_b.mtx": market(b), "plate.mtx.gz": gzip.compress(PLATE.read_bytes())})
    expect(page.locator("#solve .status")).to_contain_text("b is plate_b.mtx")
    expect(page.locator("#shape")).to_contain_text(f"784 \u00d7 784, {a.nnz:,} entries")
    expect(page.locator("#comments")).to_contain_text("Steady heat flow")
    assert_solves(a, solution(page), b)


@either_way
def test_the_right_hand_side_may_come_at_any_time(page):
    def system(n):
        a = sp.diags_array([-1.0, 4.0, -2.0], offsets=[-1, 0, 1], shape=(n, n))
        return a, np.random.default_rng(n).normal(size=(n, 1))

    def check(a, b, name):
        expect(page.locator("#solve .status")).to_contain_text(f"b is {name}")
        assert_solves(a, solution(page), b)

    a, b = system(30)
    drop(page, {"load.txt": "".join(f"{v}\r\n" for v in b[:, 0]).encode()})
    expect(page.locator("#open .status")).to_contain_text("Drop a matrix with 30 rows")
    drop(page, {"b1_ss.mtx": market(a)})
    check(a, b, "load.txt")
    drop(page, {"later.mtx": market(2 * b)[:-100]})
    expect(page.locator("#open .problem")).to_contain_text("later.mtx")
    drop(page, {"later.mtx": market(2 * b)})
    check(a, 2 * b, "later.mtx")

    a, b = system(200)
    drop(page, {"smaller.mtx.gz": gzip.compress(market(a)), "larger.mtx": market(b)})
    check(a, b, "larger.mtx")
    drop(page, {"wrong.mtx": market(a)}, "#rhs-drop")
    expect(page.locator("#solve .problem")).to_contain_text("wrong.mtx: is a sparse matrix")


@either_way
def test_a_right_hand_side_may_interrupt_its_matrix(page):
    n = 200_000
    page.evaluate(
        """async (n) => {
          const drop = (name, text) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([text], name));
            dispatchEvent(new DragEvent("drop", { dataTransfer }));
          };
          const entries = Array.from({ length: n }, (_, i) => `${i + 1} ${i + 1} 4\\n`).join("");
          const banner = "%%MatrixMarket matrix coordinate real general";
          drop("A.mtx", `${banner}\\n${n} ${n} ${n}\\n${entries}`);
          await new Promise((resolve) => setTimeout(resolve));
          drop("load.txt", "2\\n".repeat(n));
        }""",
        n,
    )
    expect(page.locator("#solve .status")).to_contain_text("b is load.txt")
    assert abs(solution(page) - 0.5).max() < 1e-8


def test_least_squares_names_its_residual(page):
    a = np.array([[1.0, 0], [0, 1], [1, 1]])
    drop(page, {"tall.mtx": market(sp.coo_array(a)), "b.mtx": market(np.ones((3, 1)))})
    expect(page.locator("#solve .status")).to_contain_text("b is b.mtx")
    assert abs(solution(page) - 2 / 3).max() < 1e-8
    expect(page.locator("#solve .status")).to_contain_text("residual of the normal equations")


def test_a_collection_archive_brings_its_own_complex_right_hand_side(page):
    a = sp.diags_array([1.0, 4 + 1j, -2j], offsets=[-7, 0, 1], shape=(60, 60))
    b = np.exp(1j * np.arange(60.0)).reshape(-1, 1)
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in {"w/w_b.mtx": market(b), "w/w.mtx": market(a)}.items():
            member = tarfile.TarInfo(name)
            member.size, member.mtime = len(content), 0.5  # a fraction takes an extended header
            archive.addfile(member, io.BytesIO(content))
    drop(page, {"w.tar.gz": gzip.compress(packed.getvalue())})
    expect(page.locator("#name")).to_have_text("w.tar.gz")
    assert_solves(a, solution(page), b)
    for content, cause in [
        (packed.getvalue()[:3000], "truncated"),
        (packed.getvalue().replace(b"w/w.mtx", b"w/v.mtx"), "damaged"),
    ]:
        drop(page, {"w.tar": content})
        expect(page.locator("#open .problem")).to_contain_text(cause)


def test_a_million_unknowns_leave_the_page_responsive(page):
    page.evaluate("""() => {
      window.longest = 0;
      new PerformanceObserver((list) => {
        for (const task of list.getEntries()) longest = Math.max(longest, task.duration);
      }).observe({ type: "longtask" });
      window.begun = performance.now();
    }""")
    page.get_by_role("button", name="3D Poisson").click()
    expect(page.locator("#shape")).to_contain_text("1,000,000")
    expect(page.locator("#plan-format")).to_have_text("dictionary")
    x = solution(page)
    assert x.shape == (10**6, 1) and abs(x - 1).max() < 1e-4
    assert page.evaluate("longest < (performance.now() - begun) / 8")


@either_way
def test_a_solve_is_watched_and_cancelled(page):
    page.get_by_label("Generator").fill("poisson5:300")
    press(page, "Generate")
    expect(page.locator("#name")).to_have_text("poisson5:300")
    page.locator("#method").select_option("richardson")
    page.locator("#preconditioner").select_option("jacobi")
    press(page, "Solve")
    expect(page.locator("#progress")).to_contain_text("of richardson")
    expect(page.locator("#convergence .curve")).to_be_attached()
    press(page, "Cancel")
    expect(page.locator("#solve .status")).to_have_text("Cancelled.")
    expect(page.locator("#download")).to_be_disabled()
    page.locator("#method").select_option("auto")
    page.locator("#preconditioner").select_option("auto")
    assert abs(solution(page) - 1).max() < 1e-3


@either_way
def test_the_formats_race(page):
    """Without isolation the clock is coarser than a product is long."""
    press(page, "Race")
    expect(page.locator("#race .status")).to_contain_text("wins")
    rows = [row.split() for row in page.locator("#timings tbody tr").all_inner_texts()]
    speeds = {row[0]: float(row[1]) for row in rows}
    assert {"coo", "csr", "dia", "ell", "sell"} <= set(speeds) and max(speeds.values()) < 1000
    expect(page.locator("#refused")).not_to_contain_text("wrong")


def test_faults_show_their_line_and_all_stays_text(page):
    head = f"%%MatrixMarket matrix coordinate real general\n% {MARKUP}\n2 2 2\n1 1 1\n"
    drop(page, {f"{MARKUP}.mtx": f"{head}2 2 {MARKUP}\n".encode()})
    expect(page.locator("#open .problem p")).to_contain_text(f"{MARKUP}.mtx:5: ")
    expect(page.locator("#open .problem pre")).to_contain_text(f"2 2 {MARKUP}")
    expect(page.locator("#workspace")).to_be_hidden()
    assert page.locator("main img").count() == 0

    drop(page, {f"{MARKUP}.mtx": f"{head}2 1 1\n".encode()})
    expect(page.locator("#name")).to_have_text(f"{MARKUP}.mtx")
    expect(page.locator("#comments pre")).to_have_text(f"% {MARKUP}")
    drop(page, {MARKUP: market(np.ones((3, 1)))}, "#rhs-drop")
    expect(page.locator("#solve .problem")).to_contain_text(f"{MARKUP}: has 3 rows, not 2")
    drop(page, {MARKUP: market(np.array([[1.0], [2.0]]))}, "#rhs-drop")
    expect(page.locator("#rhs")).to_contain_text(MARKUP)
    press(page, "Solve")
    expect(page.locator("#solve .status")).to_contain_text("Not converged")
    page.get_by_label("Tolerance").fill("1e999")
    press(page, "Solve")
    expect(page.locator("#solve .problem")).to_contain_text("rtol")
    assert page.locator("main img").count() == 0


def test_it_works_by_keyboard_on_a_narrow_screen(page):
    def tab_to(selector):
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate("(s) => document.activeElement.matches(s)", selector):
                return
        pytest.fail(f"the keyboard cannot reach {selector}")

    page.set_viewport_size({"width": 320, "height": 640})
    page.on("filechooser", lambda chooser: chooser.set_files(PLATE))
    tab_to("#matrix-file")
    page.keyboard.press("Space")
    expect(page.locator("#name")).to_have_text(PLATE.name)
    for section, outcome in [("#solve", "Converged"), ("#race", "wins")]:
        tab_to(f"{section} .start")
        page.keyboard.press("Enter")
        expect(page.locator(f"{section} .status")).to_contain_text(outcome)
        expect(page.locator(f"{section} .start")).to_be_focused()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    expect(page.locator("#race .status")).to_have_text("Cancelled.")
