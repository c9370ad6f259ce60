//! The state that all connections to one HTTP listener share.

use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwap;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::body::Bodies;
use super::policy::Policy;
use super::rate::{Limiter, Rate};
use crate::server::shared::Server;
use crate::settings::ServerSettings;

const FAILED_CREDENTIALS: Rate = Rate {
    burst: 40,
    interval: Duration::from_millis(500),
};
const COMPLETIONS: Rate = Rate {
    burst: 120,
    interval: Duration::from_millis(40),
};

/// The limits that depend on where the server runs.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Limits {
    /// The most notification streams that may be open at once
    #[arg(long, value_name = "COUNT", default_value_t = Self::DEFAULT.max_streams, requires = "http")]
    pub max_streams: u32,
    /// How long a connection may idle or stall, and a request may take to arrive
    #[arg(long, value_name = "SECONDS", default_value_t = Self::DEFAULT.idle_timeout, requires = "http",
        value_parser = clap::value_parser!(u16).range(1..))]
    pub idle_timeout: u16,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        max_streams: 2048,
        idle_timeout: 15,
    };

    pub(super) fn timeout(self) -> Duration {
        Duration::from_secs(self.idle_timeout.into())
    }
}

/// Applies the command line's flags to the settings from the file.
pub type ApplyFlags = Box<dyn Fn(ServerSettings) -> ServerSettings + Send + Sync>;

pub struct Endpoint {
    pub server: Server,
    pub limits: Limits,
    pub closing: CancellationToken,
    pub bodies: Bodies,
    /// One permit for each notification stream that may be open.
    pub streams: Arc<Semaphore>,
    pub completions: Limiter,
    pub failed_credentials: Limiter,
    local_url: String,
    apply_flags: ApplyFlags,
    policy: ArcSwap<Policy>,
}

impl Endpoint {
    pub fn new(
        server: &Server,
        from_file: &ServerSettings,
        apply_flags: ApplyFlags,
        local_url: String,
        limits: Limits,
    ) -> Result<Self, String> {
        let settings = apply_flags(from_file.clone());
        let policy = Policy::new(from_file, settings, &local_url, &server.0.state)?;
        Ok(Self {
            server: server.clone(),
            limits,
            closing: server.0.closing.child_token(),
            bodies: Bodies::new(limits.timeout()),
            streams: Arc::new(Semaphore::new(limits.max_streams as usize)),
            completions: Limiter::new(COMPLETIONS),
            failed_credentials: Limiter::new(FAILED_CREDENTIALS),
            local_url,
            apply_flags,
            policy: ArcSwap::from_pointee(policy),
        })
    }

    /// The policy for the library's current settings. It is checked on each request, so that new
    /// prompts are never served under old settings.
    pub fn policy(&self) -> Result<Arc<Policy>, String> {
        let (snapshot, current) = (self.server.0.library.snapshot(), self.policy.load_full());
        let from_file = &snapshot.settings().server;
        if *from_file == current.from_file || snapshot.settings_error().is_some() {
            return Ok(current);
        }
        let mut settings = (self.apply_flags)(from_file.clone());
        // Only a restart turns this off, because the file may be missing for a moment during a deployment.
        settings.require_auth |= current.settings.require_auth;
        let policy = Arc::new(Policy::new(
            from_file,
            settings,
            &self.local_url,
            &self.server.0.state,
        )?);
        self.policy.store(Arc::clone(&policy));
        Ok(policy)
    }
}
