# A thin front for the presets in CMakePresets.json. Each target installs the packages it lacks.

PYTHON ?= python3
JOBS ?= $(shell nproc)
PRESET = release
PORT = 8000

VENV := .venv/bin
# Some tests start MPI with no launcher.
CTEST := tools/on-loopback ctest --parallel $(JOBS) --output-on-failure --no-tests=error
C_FILES = $(shell find include src modules platform cli compiler python web tests examples bench -type f \
                       -regex '.*\.\(c\|h\|inc\|cpp\|cu\|hpp\)')
# Every source, and of each kernel template a real and a complex instance.
TIDY_FILES := '^(?!.*/build/.*instances/)' '/instances/.*_(d_portable|c_portable|d_avx2)\.c$$'

.PHONY: build demo venv test test-c test-sanitize test-install test-python test-gpu-bench lint \
        format clean test-packages test-build test-venv web serve sandhu test-web wheel bench \
        test-threads
.NOTPARALLEL:

build:
	@tools/install-packages build
	cmake --preset $(PRESET) --log-level=NOTICE
	cmake --build build --parallel $(JOBS)

demo: build
	build/bin/sprax solve examples/heated_plate.mtx --explain
	build/bin/sprax solve gallery:poisson27:100 --explain

# The environment points into build/, so it always has the sprax that was built last.
venv: build $(VENV)/python
	$(VENV)/python -m pip install --quiet --disable-pip-version-check scipy
	echo "$(CURDIR)/build/python" > "$$(echo .venv/lib/python3*/site-packages)/sprax.pth"
	ln -sf ../../build/bin/sprax $(VENV)/sprax
	$(VENV)/python -c 'import sprax; print("sprax", sprax.__version__, "is in .venv")'

# An sdist, and a wheel that needs no system package.
wheel: test-venv
	$(VENV)/python tools/wheel.py build/dist

$(VENV)/python:
	@tools/install-packages venv
	$(PYTHON) -m venv .venv

web:
	@tools/install-packages web
	emcmake cmake --preset web --log-level=NOTICE
	cmake --build build/wasm --parallel $(JOBS)

serve: web
	$(PYTHON) web/serve.py --port $(PORT)

sandhu: build web
	emcmake cmake --preset web-scalar --log-level=NOTICE
	cmake --build build/wasm-scalar --parallel $(JOBS)
	$(PYTHON) bench/sandhu.py $(MATRICES)

# The figures of docs/benchmarks.md, and their chart. PARTS names some; REAL is a folder of matrices.
bench: venv
	$(VENV)/python -m pip install --quiet --disable-pip-version-check -r bench/requirements.txt
	$(VENV)/python bench/reproduce.py $(PARTS) $(if $(REAL),--real $(REAL))

test: test-c test-python test-install test-gpu-bench test-web test-sanitize test-threads lint

test-packages:
	@tools/install-packages build venv test

test-build: test-packages
	$(MAKE) --no-print-directory build PRESET=test

test-venv: test-packages $(VENV)/python
	$(VENV)/python -m pip install --quiet --disable-pip-version-check -r tools/requirements.txt

test-c: test-build
	$(CTEST) --test-dir build

test-python: test-build test-venv
	tools/on-loopback $(VENV)/python -m pytest --quiet

# Each way of installing, and the builds for other machines.
test-install: test-venv
	@tools/install-packages install
	$(VENV)/python -m pytest --quiet --numprocesses $(JOBS) -m rebuilds tests/install

# The GPU benchmark has a build of its own, for machines without CMake.
test-gpu-bench: test-build
	if [ -x build/bin/gpu-compare ]; then \
	    $(MAKE) -C bench/gpu build OUT=$(CURDIR)/build/gpu-bench-check CFLAGS=-O0 \
	        NVCCFLAGS='-arch=compute_75 -code=compute_75'; \
	fi

# A Node that is not Debian's brings its own npm, and does not look for Debian's modules.
# ESLint's usual format needs a package that Debian only recommends.
test-web: export NODE_PATH = /usr/share/nodejs
test-web: web test-venv
	@command -v npm >/dev/null || tools/install-packages npm
	tsc --project web
	eslint --format unix --ext .mjs web bench tests/web
	node --test tests/web/module.test.mjs
	$(VENV)/python -m pytest --quiet tests/web

# Python never frees all its memory, so its part runs without the leak check.
test-sanitize: test-venv
	cmake --preset sanitize --log-level=NOTICE
	cmake --build build/sanitize --parallel $(JOBS)
	$(CTEST) --test-dir build/sanitize
	LD_PRELOAD="$$(gcc -print-file-name=libasan.so) libstdc++.so.6" ASAN_OPTIONS=detect_leaks=0 \
	    $(VENV)/python -m pytest --quiet --capture=sys -o pythonpath=build/sanitize/python \
	    tests/python/test_inputs.py tests/python/test_matrix.py tests/python/test_solve.py

test-threads: test-packages
	cmake --preset threads --log-level=NOTICE
	cmake --build build/threads --parallel $(JOBS) --target test_stress_threads
	ctest --test-dir build/threads --tests-regex stress/threads --output-on-failure --no-tests=error

lint: test-build test-venv
	@echo clang-format; clang-format --dry-run --Werror $(C_FILES)
	$(VENV)/ruff format --check --quiet
	$(VENV)/ruff check --quiet
	$(VENV)/mypy
	$(VENV)/python tools/check_layers.py . --library build/lib/libsprax.so
	run-clang-tidy -p build -j $(JOBS) -quiet $(TIDY_FILES) > build/clang-tidy.log 2>&1 \
	    || { grep -A3 'error:' build/clang-tidy.log; exit 1; }

format: test-venv
	@clang-format -i $(C_FILES)
	$(VENV)/ruff check --quiet --fix-only
	$(VENV)/ruff format --quiet

clean:
	rm -rf build .venv
