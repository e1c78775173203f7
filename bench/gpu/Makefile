# `make -C bench/gpu` builds the core, the CUDA module and the benchmark, and runs it. It needs gcc,
# make and CUDA 13, and nothing else. ARGS go to the program: ARGS='products poisson27:100'.

ROOT := $(abspath ../..)
OUT ?= $(ROOT)/build/gpu-bench
NVCC ?= $(or $(shell command -v nvcc),/usr/local/cuda/bin/nvcc)
CUDA ?= $(abspath $(dir $(realpath $(NVCC)))..)
CFLAGS ?= -O2
NVCCFLAGS ?= -O3 -gencode=arch=compute_75,code=compute_75 -gencode=arch=compute_90,code=sm_90

INCLUDES := -I$(ROOT)/include -I$(ROOT)/src
COMPILE := gcc -std=c17 $(CFLAGS) -D_GNU_SOURCE -fPIC -fvisibility=hidden -Wno-psabi $(INCLUDES)
CUDA_LIBRARIES := -L$(CUDA)/lib64 -Wl,-rpath,$(CUDA)/lib64
MODULE := $(ROOT)/modules/gpu
OBJECTS := $(patsubst $(ROOT)/%.c,$(OUT)/%.o,$(shell find $(ROOT)/src -name '*.c')) \
           $(patsubst %.c,%.o,$(wildcard $(OUT)/instances/*.c))

.PHONY: run build programs
.SILENT:

run: build
	$(OUT)/compare $(ARGS)

# The second make sees the instances that the first has written.
build: $(OUT)/instances/written
	$(MAKE) --no-print-directory -j$(shell nproc) programs

programs: $(OUT)/libsprax-cuda.so $(OUT)/compare
	echo "Built $(OUT)/compare"

$(OUT)/instances/written: instances $(ROOT)/src/templates.cmake
	rm -rf $(@D) && ./instances $(@D) && touch $@

$(OUT)/%.o: $(ROOT)/%.c
	mkdir -p $(@D)
	$(COMPILE) -MMD -fopenmp -DSPX_HAVE_OPENMP -DSPX_BUILT_WITH='"OpenMP"' -c $< -o $@

$(OUT)/instances/%.o: $(OUT)/instances/%.c
	$(COMPILE) -MMD -c $< -o $@

$(OUT)/libsprax.so: $(OBJECTS)
	gcc -shared -fopenmp -Wl,--no-undefined $^ -o $@ -lm -ldl

$(OUT)/cuda_kernels.o: $(MODULE)/cuda_kernels.cu
	$(NVCC) -std=c++17 $(NVCCFLAGS) $(INCLUDES) -MMD -Xcompiler=-fPIC -c $< -o $@

$(OUT)/libsprax-cuda.so: $(MODULE)/cuda.c $(OUT)/cuda_kernels.o
	$(COMPILE) -isystem $(CUDA)/include -shared -Wl,--no-undefined $^ -o $@ $(CUDA_LIBRARIES) \
	    -lcudart -lstdc++

$(OUT)/compare: compare.c rival.c rival.h $(OUT)/libsprax.so
	$(COMPILE) -isystem $(CUDA)/include compare.c rival.c -o $@ -L$(OUT) -Wl,-rpath,'$$ORIGIN' \
	    $(CUDA_LIBRARIES) -lsprax -lcusparse -lcublas -lcudart -lm

-include $(OBJECTS:.o=.d) $(OUT)/cuda_kernels.d
