"""sprax-cc as a C compiler."""

import shutil

import pytest
from toolchain import ROOT, SPRAX_CC, launch, run

KERNEL = """#include "kernel.h"

double total(const sprax_distribution *d, SPRAX_GLOBAL(double) x, const int *b)
{
    double sum = 0;
    for (int step = 0; step < STEPS; step++)
        SPRAX_FORALL (i, d)
            sum += SPRAX_GET(x, b[i]);
    return sprax_global_reduce(d, SPRAX_SUM, sum);
}
"""

HEADER = """#include <sprax/global.h>
#define STEPS 2
double total(const sprax_distribution *d, SPRAX_GLOBAL(double) x, const int *b);
"""

MAIN = """#include "kernel.h"

int main(int count, char **words)
{
    sprax_comm *world;
    sprax_distribution *d;
    SPRAX_GLOBAL(double) x;
    const int b[] = {3, 3, 0, count > 1 ? atoi(words[1]) : 1};
    SPRAX_CHECK(sprax_comm_world(NULL, &world));
    SPRAX_CHECK(sprax_distribution_block(world, 4, &d));
    SPRAX_CREATE(&x, d);
    SPRAX_FORALL (i, d) SPRAX_AT(x, i) = 10 * i;
    const double sum = total(d, x, b);
    if (sprax_comm_rank(world) == 0) printf("%g\\n", sum);
}
"""


@pytest.fixture
def folder(tmp_path):
    project = tmp_path / 'a "folder" with $(spaces)'
    project.mkdir()
    (project / "kernel.c").write_text(KERNEL)
    (project / "kernel.h").write_text(HEADER)
    (project / "main.c").write_text(MAIN)
    return project


def test_several_files_make_one_program(folder, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    done = run(SPRAX_CC, folder / "main.c", folder / "kernel.c", cwd=folder, TMPDIR=str(scratch))
    assert done.stderr.startswith(f"{folder}/kernel.c:7: remark: optimised: replicates x")
    assert launch(2, folder / "a.out").stdout == "140\n"
    assert run(folder / "a.out").stdout == "140\n"
    assert not list(scratch.iterdir())
    message = run(folder / "a.out", 4, status=2).stderr
    assert "kernel.c:7: the index 4 is outside a global array of 4 elements" in message


def test_objects_libraries_and_dependencies(folder):
    run(SPRAX_CC, "-O2", "-g3", "-c", "-MMD", "-MP", "kernel.c", "main.c", cwd=folder)
    rule = (folder / "kernel.d").read_text()
    assert rule.startswith("kernel.o: kernel.c kernel.h")
    assert "\nkernel.h:" in rule
    assert "sprax_run_begin" in run("nm", folder / "kernel.o").stdout
    run("ar", "rcs", "libkernel.a", "kernel.o", cwd=folder)
    (folder / "flags").write_text("-L. -l kernel\r\n-o 'the program'")
    run(SPRAX_CC, "main.o", "@flags", cwd=folder)
    assert run(folder / "the program").stdout == "140\n"


def test_other_outputs(folder):
    assert "step < 2" in run(SPRAX_CC, "-E", "kernel.c", cwd=folder).stdout
    assert run(SPRAX_CC, "-MM", "kernel.c", cwd=folder).stdout.startswith("kernel.o: kernel.c")
    run(SPRAX_CC, "-S", "-MD", "-MT", "goal", "-MF", "rule", "-oout.s", "kernel.c", cwd=folder)
    assert "sprax_run_begin" in (folder / "out.s").read_text()
    assert (folder / "rule").read_text().startswith("goal:")
    assert "-lsprax" in run(SPRAX_CC, "--show").stdout
    assert "--emit-c" in run(SPRAX_CC, "--help").stdout


def test_emitted_c_is_short_and_compiles(folder):
    code = run(SPRAX_CC, "--emit-c", "--no-remarks", "kernel.c", cwd=folder).stdout
    assert "#include <sprax/global.h>" in code
    assert '#line 8 "kernel.c"' in code
    assert "sum += sprax_x_0[sprax_take_slot(&sprax_slots0, " in code
    assert len(code.splitlines()) < 100
    (folder / "emitted.c").write_text(code)
    run(SPRAX_CC, "--no-optimise", "emitted.c", "main.c", cwd=folder)
    assert launch(2, folder / "a.out").stdout == "140\n"


@pytest.mark.parametrize("fault", ["sum +== 1;", "sum += missing;", "sum += x[i];", "#error stop"])
def test_invalid_c_gets_the_compilers_own_error(folder, fault):
    (folder / "kernel.c").write_text(KERNEL.replace("sum += SPRAX_GET(x, b[i]);", fault))
    plain = run(SPRAX_CC, "--no-optimise", "-c", "kernel.c", cwd=folder, status=1)
    said = run(SPRAX_CC, "-c", "kernel.c", cwd=folder, status=1).stderr
    assert "kernel.c:8:" in said
    assert plain.stderr.endswith(said)
    assert not (folder / "kernel.o").exists()


def test_a_warning_comes_once(folder):
    (folder / "kernel.c").write_text(KERNEL.replace("sum += SPRAX_GET(x, b[i]);", "{ int idle; }"))
    said = run(SPRAX_CC, "-Wall", "-c", "kernel.c", cwd=folder).stderr
    assert said.count("unused variable") == 1
    assert "kernel.c:8:" in said


def test_what_only_gcc_reads_is_compiled_as_written(folder):
    nested = "double sum = 0; int one(void) { return 1; } sum = one() - 1;"
    (folder / "kernel.c").write_text(KERNEL.replace("double sum = 0;", nested))
    done = run(SPRAX_CC, "main.c", "kernel.c", cwd=folder, SPRAX_CC="gcc")
    assert "kernel.c:5: remark: no loop is optimised" in done.stderr
    assert launch(2, folder / "a.out").stdout == "140\n"


def test_types_tell_pointers_apart_only_under_strict_aliasing(folder):
    source = KERNEL.replace("*b)", "*b, float *out)").replace("sum +=", "out[i] =")
    (folder / "kernel.c").write_text(source.replace("total", "other"))
    assert "replicates x" in run(SPRAX_CC, "-c", "kernel.c", cwd=folder).stderr
    assert "V4 fails" in run(SPRAX_CC, "-fno-strict-aliasing", "-c", "kernel.c", cwd=folder).stderr


def test_an_inspector_must_round_as_the_executor_does(folder):
    (folder / "kernel.c").write_text(KERNEL.replace("b[i]", "(int)(0.1 * b[i] + 0.7)"))
    assert "replicates x" in run(SPRAX_CC, "-ffp-contract=off", "-c", "kernel.c", cwd=folder).stderr
    assert "V3 fails" in run(SPRAX_CC, "-ffast-math", "-c", "kernel.c", cwd=folder).stderr


def test_an_unknown_call_reaches_only_what_has_escaped(folder):
    loop = "for (int k = 0; k < 2; k++) { SPRAX_FORALL (i, d) SPRAX_ADD(x, b[i], 1); tell(%s); }"
    for argument, remark in (("0", "inspects once"), ("own", "P2 fails")):
        body = "int own[4] = {0}, *b = own; void tell(int *); " + loop % argument
        source = MAIN.replace("const int b[]", "const int c[]").replace("x, b)", "x, c)")
        (folder / "main.c").write_text(source.replace("const double sum", body + " double sum"))
        assert remark in run(SPRAX_CC, "-c", "main.c", cwd=folder).stderr


@pytest.mark.parametrize(
    ("index", "cause"),
    [("b[i]" + " + 0" * 1001, "too deep"), ("+ " * 20000 + "b[i]", "crashed")],
    ids=["sum", "signs"],
)
def test_deep_expressions_are_compiled_as_written(folder, index, cause):
    (folder / "kernel.c").write_text(KERNEL.replace("b[i]", index))
    done = run(SPRAX_CC, "main.c", "kernel.c", cwd=folder)
    assert "kernel.c: remark: no loop is optimised" in done.stderr
    assert cause in done.stderr
    assert run(folder / "a.out").stdout == "140\n"


def test_the_optimiser_gives_up_past_its_budget(folder):
    link = "static int *f{}(int *p) {{ return *p ? malloc(4) : f{}(p); }}\n"
    chain = "int *f0(int *);\n" + "".join(link.format(k + 1, k) for k in range(3000))
    (folder / "kernel.c").write_text(KERNEL + chain)
    done = run(SPRAX_CC, "--emit-c", "kernel.c", cwd=folder)
    assert "too large" in done.stderr
    assert "SPRAX_GET(x, b[i])" in done.stdout


def test_definitions_that_multiply_are_not_all_followed(folder):
    sums = "".join(f"int j{k + 1} = {' + '.join([f'j{k}'] * 6)};" for k in range(11))
    source = KERNEL.replace("step++)", "step++) { int j0 = 0;" + sums).replace("b[i]);", "j11); }")
    (folder / "kernel.c").write_text(source)
    assert "prefetches x" in run(SPRAX_CC, "-c", "kernel.c", cwd=folder).stderr


def test_a_missing_compiler_is_named(folder):
    done = run(SPRAX_CC, "main.c", cwd=folder, status=3, SPRAX_CC="no-such-compiler")
    assert "cannot run no-such-compiler" in done.stderr


def test_an_installed_tree_that_has_moved(folder, tmp_path):
    run("cmake", "--install", ROOT / "build", "--prefix", tmp_path / "before")
    prefix = shutil.move(tmp_path / "before", tmp_path / "after")
    run(f"{prefix}/bin/sprax-cc", "main.c", "kernel.c", cwd=folder)
    assert f"{prefix}/lib" in run("ldd", folder / "a.out").stdout
    assert launch(2, folder / "a.out").stdout == "140\n"
