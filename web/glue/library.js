// What the C code imports from JavaScript. `Module.host` is the engine's: see lib/core.mjs.
mergeInto(LibraryManager.library, {
  web_is_cancelled: function () {
    return Module.host.isCancelled();
  },
  web_on_progress: function (column, iteration, residual, target, seconds, method, preconditioner) {
    Module.host.onProgress({
      column, iteration, residual, target, seconds,
      method: UTF8ToString(method),
      preconditioner: UTF8ToString(preconditioner),
    });
  },
  web_on_result: function (converged, reason, message, iterations, residual, projected, factorised,
                           seconds, method, preconditioner, format) {
    Module.host.onResult({
      converged: Boolean(converged),
      reason: UTF8ToString(reason),
      message: UTF8ToString(message),
      iterations, residual, projected, seconds,
      factorised: Boolean(factorised),
      method: UTF8ToString(method),
      preconditioner: UTF8ToString(preconditioner),
      format: UTF8ToString(format),
    });
  },

  // sysconf answers from these two, so the library sees the limits that load() was given.
  emscripten_num_logical_cores__proxy: "sync",
  emscripten_num_logical_cores: function () {
    return Module.threads;
  },
  // Other threads ask from within malloc, where they must not wait for this one. The memory's own
  // maximum holds them to the limit.
  emscripten_get_heap_max: function () {
    return Module.memoryLimit || 2 ** 32 - 2 ** 16;
  },
});
