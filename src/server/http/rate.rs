//! Rate limits: a burst of requests is allowed, and then a steady rate.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::mutex::lock;
use crate::server::requester::LimitKey;

/// With this many callers, a limiter clears its table, so that its memory stays bounded.
const MAX_CALLERS: usize = 16_384;

#[derive(Clone, Copy)]
pub struct Rate {
    pub burst: u32,
    pub interval: Duration,
}

impl Rate {
    /// Counts one request, or returns how long to wait. `refilled` is when a full burst is allowed again.
    pub fn acquire(self, refilled: &mut Instant, now: Instant) -> Result<(), Duration> {
        let until_refilled = refilled.saturating_duration_since(now) + self.interval;
        match until_refilled.saturating_sub(self.interval * self.burst) {
            Duration::ZERO => {
                *refilled = now + until_refilled;
                Ok(())
            }
            wait => Err(wait),
        }
    }
}

/// Applies a rate to each caller separately.
pub struct Limiter {
    rate: Rate,
    refilled: Mutex<HashMap<LimitKey, Instant>>,
}

impl Limiter {
    pub fn new(rate: Rate) -> Self {
        Self {
            rate,
            refilled: Mutex::default(),
        }
    }

    pub fn acquire(&self, key: LimitKey) -> Result<(), Duration> {
        let (mut refilled, now) = (lock(&self.refilled), Instant::now());
        if refilled.len() >= MAX_CALLERS {
            refilled.clear();
        }
        self.rate.acquire(refilled.entry(key).or_insert(now), now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_and_then_one_for_each_interval() {
        let interval = Duration::from_secs(2);
        let (rate, start) = (Rate { burst: 3, interval }, Instant::now());
        let mut refilled = start;
        let mut passes = |now| {
            (0..10)
                .filter(|_| rate.acquire(&mut refilled, now).is_ok())
                .count()
        };
        assert_eq!(passes(start), 3);
        assert_eq!(passes(start + interval), 1);
        assert_eq!(passes(start + 100 * interval), 3);
        assert_eq!(
            rate.acquire(&mut refilled, start + 100 * interval),
            Err(interval)
        );
    }
}
