//! Rate limits: a burst at once, and then a steady pace.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::server::requester::LimitKey;
use crate::server::threads::lock;

/// The most sources that one limit remembers.
const SOURCES: usize = 16_384;

#[derive(Clone, Copy)]
pub struct Rate {
    pub burst: u32,
    pub interval: Duration,
}

impl Rate {
    /// Takes one turn from an allowance that will be whole again at `refilled`, or says how long to wait.
    pub fn acquire(self, refilled: &mut Instant, now: Instant) -> Result<(), Duration> {
        let debt = refilled.saturating_duration_since(now) + self.interval;
        match debt.saturating_sub(self.interval * self.burst) {
            Duration::ZERO => {
                *refilled = now + debt;
                Ok(())
            }
            wait => Err(wait),
        }
    }
}

/// One allowance for each source.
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

    pub fn acquire(&self, source: LimitKey) -> Result<(), Duration> {
        let (mut sources, now) = (lock(&self.refilled), Instant::now());
        if sources.len() >= SOURCES {
            sources.clear();
        }
        self.rate.acquire(sources.entry(source).or_insert(now), now)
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
