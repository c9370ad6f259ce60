//! The time that renders see. It can be fixed, so that two renders can be compared.

use std::cell::Cell;

use jiff::Timestamp;

thread_local! {
    static FIXED: Cell<Option<Timestamp>> = const { Cell::new(None) };
    static HAS_VARIED: Cell<bool> = const { Cell::new(false) };
}

pub fn now() -> Timestamp {
    FIXED.get().unwrap_or_else(Timestamp::now)
}

/// Records that the render used the time or randomness, so that the next one may differ.
pub(super) fn note_variation() {
    HAS_VARIED.set(true);
}

/// The result of `work`, and whether a render in it used the time or randomness.
pub fn with_variation<T>(work: impl FnOnce() -> T) -> (T, bool) {
    HAS_VARIED.set(false);
    (work(), HAS_VARIED.get())
}

/// Random bits, which stay the same while the clock is fixed.
pub(super) fn random_bits() -> Result<u64, getrandom::Error> {
    note_variation();
    FIXED.get().map_or_else(getrandom::u64, |_| Ok(0))
}

/// Runs `work` with this thread's clock stopped at `time`.
pub fn fixed<T>(time: Timestamp, work: impl FnOnce() -> T) -> T {
    /// Restarts the clock even after a panic, since the thread may belong to a pool.
    struct Restore(Option<Timestamp>);

    impl Drop for Restore {
        fn drop(&mut self) {
            FIXED.set(self.0);
        }
    }

    let _restore = Restore(FIXED.replace(Some(time)));
    work()
}
