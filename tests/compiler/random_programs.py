"""Seeded random programs over global arrays. Each has one meaning for a given number of ranks, and
many break a check: they write what they read, change indices, alias, and exit early."""

import random

PRELUDE = """
#include "case.h"

typedef struct { double a, b; int k, spare; } item;

static inline double weigh(reals from, const int *list, int at)
{
    if (at % 5 == 0) return 0.25;
    return SPRAX_GET(from, list[at]) / 2;
}

static inline void nudge(int *list, int at, int by) { list[at] = (list[at] + by) % N; }
"""

PARAMETERS = "reals x, reals y, reals z, integers p, SPRAX_GLOBAL(item) s, int *b, int *c, int m"


class Loop:
    """The text of one parallel loop. `risk` is the chance of each construct that may be refused."""

    def __init__(self, chance: random.Random):
        self.chance = chance
        self.risk = chance.choice([0, 0, 0.05, 0.15])
        self.update = chance.choice(["ADD", "ADD", "PUT", "KEEP_MIN", "KEEP_MAX"])
        self.names = 0

    def pick(self, safe, risky=()):
        return self.chance.choice(risky if risky and self.chance.random() < self.risk else safe)()

    def name(self):
        self.names += 1
        return f"v{self.names}"

    def index(self, scope, depth=2):
        """From 0 to N - 1."""
        if depth == 0:
            return self.chance.choice(scope)

        def inner():
            return self.index(scope, self.chance.randrange(depth))

        return self.pick(
            [
                lambda: f"b[{inner()}]",
                lambda: f"c[{inner()}]",
                lambda: f"SPRAX_GET(p, {inner()})",
                lambda: f"SPRAX_GET(s, {inner()}).k",
                lambda: f"(3 * {inner()} + m) % N",
                lambda: f"({inner()} + {inner()}) / 2",
                lambda: f"({inner()} % 3 ? {inner()} : {inner()})",
                lambda: "SPRAX_AT(p, i)",
            ],
            [lambda: "turn", lambda: "(int)fmod(fabs(SPRAX_AT(y, i)) * 1000, N)"],
        )

    def condition(self, scope):
        return self.pick(
            [
                lambda: f"{self.index(scope)} % {self.chance.randint(2, 4)} == 0",
                lambda: f"{self.index(scope)} > 90 && {self.index(scope)} % 2",
                lambda: f"{self.index(scope)} < 90 || {self.index(scope)} % 3",
                lambda: f"SPRAX_GET(x, {self.index(scope)}) > 0.01",
            ],
            [lambda: "SPRAX_AT(y, i) > 0.01", lambda: "total > 1"],
        )

    def value(self, scope):
        return self.pick(
            [
                lambda: f"SPRAX_GET(x, {self.index(scope)})",
                lambda: f"SPRAX_GET(x, {self.index(scope)}) - SPRAX_GET(z, {self.index(scope)})",
                lambda: f"SPRAX_GET(s, {self.index(scope)}).a",
                lambda: f"({self.condition(scope)} ? SPRAX_GET(z, {self.index(scope)}) : 0.125)",
                lambda: f"weigh(x, c, (int)({self.index(scope, 1)}))",
                lambda: "SPRAX_GET(x, i)",
            ],
            [lambda: f"SPRAX_GET(y, {self.index(scope)})"],
        )

    def declaration(self, scope, depth):
        name = self.name()
        change = f"if ({self.condition(scope)}) {name} = (int)({self.index([*scope, name])});"
        return (
            f"{{ int {name} = (int)({self.index(scope)}); {self.chance.choice(['', change])}"
            f"(void){name}; {self.block([*scope, name], depth - 1)} }}"
        )

    def inner_loop(self, scope, depth):
        name, bound = self.name(), self.index(scope, 1)
        jump = self.chance.choice(["", "", "break;", "continue;"])
        jump = jump and f"if ({self.condition([*scope, name])}) {jump}"
        body = self.block([*scope, name], depth - 1)
        return f"for (int {name} = 0; {name} < ({bound}) % 4; {name}++) {{ {jump} {body} }}"

    def statement(self, scope, depth):
        simple = [
            lambda: f"SPRAX_AT(y, i) += {self.value(scope)} / 8;",
            lambda: f"SPRAX_AT(y, i) -= {self.value(scope)} / 4;",
            lambda: f"SPRAX_AT(s, i).b = {self.value(scope)};",
            lambda: f"total = total / 2 + {self.value(scope)};",
            lambda: f"SPRAX_{self.update}(z, {self.index(scope)}, {self.value(scope)} / 16);",
        ]
        compound = [
            lambda: self.declaration(scope, depth),
            lambda: self.inner_loop(scope, depth),
            lambda: (
                f"if ({self.condition(scope)}) {self.block(scope, depth - 1)}"
                f" else {self.block(scope, depth - 1)}"
            ),
            lambda: f"if ({self.condition(scope)}) continue;",
        ]
        risky = [
            lambda: f"nudge(c, (int)({self.index(scope, 1)}), 3);",
            lambda: "SPRAX_AT(s, i).a += 0.5;",
            lambda: "SPRAX_AT(p, i) = (SPRAX_AT(p, i) + 1) % N;",
            lambda: "turn = (turn + 7) % N;",
            lambda: "if (i % 97 == 96) break;",
        ]
        return self.pick(simple + compound * (depth > 0), risky)

    def block(self, scope, depth):
        lines = [self.statement(scope, depth) for _ in range(self.chance.randint(1, 2))]
        return "{\n" + "\n".join(lines) + "\n}"


BETWEEN = [
    "",
    "MIX(x, y);",
    "MIX(x, z);",
    "SPRAX_FORALL (i, d) SPRAX_AT(s, i).a += SPRAX_AT(s, i).b / 4;",
    "{ reals old = x; x = y; y = old; }",
    "if (step == 1 && RANK == 0) nudge(b, 5, 100);",
    "if (step == 2) for (int k = 0; k < N; k++) nudge(c, k, 1);",
    "if (step == 1) SPRAX_FORALL (i, d) SPRAX_PUT(p, b[i], c[i]);",
    "if (step == 1) m += RANK;",
    "if (step == 1) shift_elsewhere(b);",
    "nudge(b, step, 50);",
    "{ int *old = b; b = c; c = old; }",
]
CALLS = ["x, y, z, p, s, b, c, m"] * 4 + [
    "z, y, x, p, s, c, b, 2",
    "x, x, z, p, s, b, c, m",
    "x, y, x, p, s, b, b, step",
]


def program(seed):
    chance = random.Random(seed)
    loop = f"SPRAX_FORALL (i, d) {Loop(chance).block(['i'], 2)}"
    kernel = f"""
static double kernel_{seed}({PARAMETERS})
{{
    double total = 0;
    int turn = 0;
    (void)x, (void)y, (void)z, (void)p, (void)s, (void)b, (void)c, (void)m;
    {loop}
    return total + turn;
}}"""
    steps = [
        f"total += kernel_{seed}({chance.choice(CALLS)});" for _ in range(chance.randint(1, 2))
    ]
    steps += chance.sample(BETWEEN, 2)
    chance.shuffle(steps)
    return f"""{kernel}

int random_{seed}(void);
int random_{seed}(void)
{{
    REALS(x, 1); REALS(y, 2); REALS(z, 3); INTEGERS(p, 4); INDICES(b, 5); INDICES(c, 6);
    GLOBAL(item, s, ((item){{1.0 / (i + 1), 0, scatter(i, 7), 0}}));
    double total = 0;
    int m = 1;
    for (int round = 0; round < 2; round++) {{
        for (int step = 0; step < 3; step++) {{ {" ".join(steps)} }}
        {chance.choice(BETWEEN).replace("step", "round")}
    }}
    record(&total, sizeof total);
    FINISH(x); FINISH(y); FINISH(z); FINISH(p); FINISH(s); free(b); free(c);
    return m < 0;
}}
"""


def source(seeds):
    return PRELUDE + "".join(map(program, seeds))
