/**
 * For a Node process that starts thousands of others. Each start copies the page tables of all that malloc holds, and
 * these make glibc give freed memory back, which nearly halves the cost of a start.
 */
export const LEAN_MALLOC = { MALLOC_ARENA_MAX: "1", MALLOC_MMAP_THRESHOLD_: "65536" };
