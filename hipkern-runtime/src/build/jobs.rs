//! Keeps compiles within cargo's limit on parallel jobs.

use std::sync::Mutex;

use crate::error::Result;
use crate::settings::{Settings, variable};
use crate::sync::lock;

pub(super) struct Jobs {
    pub most: usize,
    server: Option<jobserver::Client>,
    /// The token that the build script itself runs on.
    own: Mutex<()>,
}

impl Jobs {
    pub fn new(settings: &mut Settings) -> Result<Self> {
        let most = variable("NUM_JOBS", "a number", |text| text.parse().ok())?.unwrap_or(1);
        settings.workers = settings.workers.min(most);
        // SAFETY: cargo passes the job server's descriptors to a build script, and nothing closes them.
        let server = unsafe { jobserver::Client::from_env() };
        Ok(Self { most: settings.workers.max(1), server, own: Mutex::new(()) })
    }

    pub fn run<R>(&self, job: impl FnOnce() -> R) -> R {
        let Some(server) = &self.server else { return job() };
        // Waiting on the server alone could last for ever, with our own token lying unused.
        loop {
            if let Ok(_own) = self.own.try_lock() {
                return job();
            }
            match server.try_acquire() {
                Ok(Some(_token)) => return job(),
                Ok(None) => std::thread::sleep(std::time::Duration::from_millis(5)),
                Err(_) => {
                    let _own = lock(&self.own);
                    return job();
                }
            }
        }
    }
}
