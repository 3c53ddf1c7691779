//! Work in the background, with progress and a way to stop it.

use std::{
    error::Error,
    ops::ControlFlow,
    sync::{
        Arc, Weak,
        atomic::{AtomicU32, Ordering::Relaxed},
        mpsc,
    },
};

use crate::platform;

pub type Failure = Box<dyn Error + Send + Sync>;

/// Dropping a job cancels it.
#[derive(Debug)]
pub struct Job<T> {
    pub title: String,
    /// The bits of the share done.
    share: Arc<AtomicU32>,
    outcome: mpsc::Receiver<Result<T, Failure>>,
}

/// The worker's side of a job.
pub struct Progress {
    title: String,
    share: Weak<AtomicU32>,
}

impl Progress {
    /// Tells the share done, and learns whether to go on.
    pub fn report(&self, share: f32) -> ControlFlow<()> {
        let Some(shared) = self.share.upgrade() else { return ControlFlow::Break(()) };
        shared.store(share.to_bits(), Relaxed);
        platform::show_progress(&self.title, share);
        ControlFlow::Continue(())
    }

    /// Runs `load`, which reads files, unless the job has been stopped. See [`platform::with_files`].
    pub async fn read<T, E: Into<Failure>>(&self, load: impl Fn() -> Result<T, E>) -> Result<T, Failure> {
        platform::with_files(|| {
            self.report(0.0).continue_value().ok_or("it was stopped")?;
            load().map_err(Into::into)
        })
        .await
    }
}

impl<T: Send + 'static> Job<T> {
    /// Wakes `context` when `work` is done.
    pub fn start(
        context: &egui::Context,
        title: impl Into<String>,
        work: impl FnOnce(&Progress) -> Result<T, Failure> + Send + 'static,
    ) -> Self {
        Self::start_async(context, title, async move |progress| work(progress))
    }

    /// The same, for work that waits for the GPU or for downloads.
    pub fn start_async(
        context: &egui::Context,
        title: impl Into<String>,
        work: impl AsyncFnOnce(&Progress) -> Result<T, Failure> + Send + 'static,
    ) -> Self {
        let (job, deliver) = Self::new(context, title.into());
        let progress = Progress { title: job.title.clone(), share: Arc::downgrade(&job.share) };
        platform::spawn(async move || {
            if progress.report(0.0).is_continue() {
                deliver(work(&progress).await);
            }
        });
        job
    }

    /// Work that shows no progress, and that goes on even if the job is dropped.
    pub fn unseen(
        context: &egui::Context,
        title: &str,
        work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
    ) -> Self {
        let (job, deliver) = Self::new(context, title.into());
        platform::spawn(async move || deliver(work()));
        job
    }

    /// Work that is too short for a thread, and has to begin before the next frame.
    pub fn brief(
        context: &egui::Context,
        title: &str,
        work: impl Future<Output = Result<T, Failure>> + 'static,
    ) -> Self {
        let (job, deliver) = Self::new(context, title.into());
        platform::run_soon(async move { deliver(work.await) });
        job
    }

    /// A job, and what ends it.
    fn new(
        context: &egui::Context,
        title: String,
    ) -> (Self, impl FnOnce(Result<T, Failure>) + Send + use<T>) {
        let ((sender, outcome), context) = (mpsc::channel(), context.clone());
        let deliver = move |outcome| {
            _ = sender.send(outcome);
            context.request_repaint();
        };
        (Self { title, share: Arc::default(), outcome }, deliver)
    }

    /// The share done, once the work can tell.
    pub fn share(&self) -> Option<f32> {
        Some(f32::from_bits(self.share.load(Relaxed))).filter(|&share| share > 0.0)
    }

    /// The outcome, if the job in `slot` has ended. The slot is then empty.
    pub fn finish(slot: &mut Option<Self>) -> Option<Result<T, Failure>> {
        let job = slot.as_ref()?;
        let outcome = match job.outcome.try_recv() {
            Ok(outcome) => outcome,
            Err(mpsc::TryRecvError::Empty) => return None,
            Err(mpsc::TryRecvError::Disconnected) => {
                Err(format!("{} stopped unexpectedly", job.title).into())
            }
        };
        *slot = None;
        Some(outcome)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dropping_a_job_stops_its_work() {
        let (sender, steps) = mpsc::sync_channel(0);
        let job = Job::start(&egui::Context::default(), "Counting", move |progress| {
            while progress.report(0.5).is_continue() {
                sender.send(())?;
            }
            Ok(())
        });
        steps.recv().unwrap();
        assert_eq!(job.share(), Some(0.5));
        drop(job);
        assert!(steps.iter().take(3).count() < 3);
    }
}
