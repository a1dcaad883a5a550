//! How much of the heap a piece of work needs.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    // Per thread, because atomics would slow the allocations that are being timed.
    static HELD: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

/// The system's allocator, counting. [`peak_bytes`] needs it to be the `#[global_allocator]`.
pub struct Counting;

fn count(bytes: isize) {
    HELD.set(HELD.get() + bytes);
    PEAK.set(PEAK.get().max(HELD.get()));
}

// SAFETY: every call goes unchanged to `System`, and counting neither allocates nor unwinds.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count(new_size as isize - layout.size() as isize);
        unsafe { System.realloc(block, layout, new_size) }
    }
}

/// The most that this thread held at once during `work`, beyond what it held before.
pub fn peak_bytes<T>(work: impl FnOnce() -> T) -> usize {
    let before = HELD.get();
    PEAK.set(before);
    std::hint::black_box(work());
    (PEAK.get() - before) as usize
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    #[global_allocator]
    static HEAP: Counting = Counting;

    #[test]
    fn the_peak_counts_growth_and_not_what_was_freed_or_held_before() {
        let _earlier = black_box(vec![1u8; 50_000]);
        let peak = peak_bytes(|| {
            drop(black_box(vec![1u8; 2000]));
            black_box(vec![1u8; 1000]).reserve_exact(2000);
        });
        assert_eq!(peak, 3000);
    }
}
