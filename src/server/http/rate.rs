//! Rate limits: a burst at once, and then a steady pace.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::server::call::Source;
use crate::server::lock;

/// The most sources that one limit remembers.
const SOURCES: usize = 16_384;

#[derive(Clone, Copy)]
pub struct Rate {
    pub burst: u32,
    pub every: Duration,
}

impl Rate {
    /// Takes one turn from an allowance that will be whole again at `refilled`, or says how long to wait.
    pub fn take(self, refilled: &mut Instant, now: Instant) -> Result<(), Duration> {
        let debt = refilled.saturating_duration_since(now) + self.every;
        match debt.saturating_sub(self.every * self.burst) {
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
    refilled: Mutex<HashMap<Source, Instant>>,
}

impl Limiter {
    pub fn new(rate: Rate) -> Self {
        Self {
            rate,
            refilled: Mutex::default(),
        }
    }

    pub fn take(&self, source: Source) -> Result<(), Duration> {
        let (mut sources, now) = (lock(&self.refilled), Instant::now());
        if sources.len() >= SOURCES {
            sources.clear();
        }
        self.rate.take(sources.entry(source).or_insert(now), now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_and_then_one_for_each_interval() {
        let every = Duration::from_secs(2);
        let (rate, start) = (Rate { burst: 3, every }, Instant::now());
        let mut refilled = start;
        let mut passes = |now| {
            (0..10)
                .filter(|_| rate.take(&mut refilled, now).is_ok())
                .count()
        };
        assert_eq!(passes(start), 3);
        assert_eq!(passes(start + every), 1);
        assert_eq!(passes(start + 100 * every), 3);
        assert_eq!(rate.take(&mut refilled, start + 100 * every), Err(every));
    }
}
