//! A device of our own, for programs that do not bring one.

use std::sync::{Arc, OnceLock};

use futures_channel::oneshot;

use super::loss::catch;

/// Why the graphics device could not do what was asked.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// There is no driver.
    #[error(
        "found no graphics adapter; install your GPU's Vulkan driver, or for software rendering on Debian \
         and Ubuntu: apt-get install mesa-vulkan-drivers libvulkan1"
    )]
    NoAdapter,
    /// The adapter gave no device.
    #[error("cannot use {adapter}: {cause}")]
    Refused {
        /// The adapter's name.
        adapter: String,
        /// wgpu's reason.
        cause: String,
    },
    /// An allocation failed.
    #[error("the graphics device is out of memory; lower the resolution or the image's size")]
    OutOfMemory,
    /// The device was reset or removed. Everything made on it has to be made again.
    #[error("the graphics device was lost: {0}")]
    Lost(String),
    /// The driver or wgpu rejected a command.
    #[error("the graphics device failed: {0}")]
    Failed(String),
}

/// A device with the adapter's full limits, whose failures are kept instead of panicking.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// What the device was opened on.
    pub adapter: wgpu::Adapter,
    /// Its errors go to [`Self::check`].
    pub device: wgpu::Device,
    /// The device's.
    pub queue: wgpu::Queue,
    /// The first error. Later ones only follow from it.
    failure: Arc<OnceLock<GpuError>>,
    /// Why the device was lost, if it was. Calls that meet a lost device fail in many ways before this is told.
    loss: Arc<OnceLock<String>>,
}

/// What is used where an adapter has it.
const OPTIONAL_FEATURES: wgpu::Features = wgpu::Features::TIMESTAMP_QUERY
    .union(wgpu::Features::CLIP_DISTANCES)
    .union(wgpu::Features::TEXTURE_COMPRESSION_BC);

impl Gpu {
    /// An instance that obeys wgpu's environment variables, such as `WGPU_BACKEND`.
    pub fn instance() -> wgpu::Instance {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        // It adds a dispatch to each indirect one, to check arguments that our own shaders keep within the limits.
        descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
        wgpu::Instance::new(descriptor.with_env())
    }

    /// Opens the best adapter, with no window.
    pub fn headless() -> Result<Self, GpuError> {
        pollster::block_on(Self::headless_async())
    }

    /// The same, without blocking in a browser.
    pub async fn headless_async() -> Result<Self, GpuError> {
        Self::new(&Self::instance(), None).await
    }

    /// Opens the best adapter that can draw on `surface`.
    pub async fn new(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Self, GpuError> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await.map_err(|_| GpuError::NoAdapter)?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & OPTIONAL_FEATURES,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        Self::on(adapter, &descriptor).await
    }

    /// Opens a device with features and limits of your choice.
    pub async fn on(
        adapter: wgpu::Adapter,
        descriptor: &wgpu::DeviceDescriptor<'_>,
    ) -> Result<Self, GpuError> {
        let (device, queue) = adapter.request_device(descriptor).await.map_err(|cause| {
            GpuError::Refused { adapter: adapter.get_info().name, cause: cause.to_string() }
        })?;
        let (failure, loss) = (Arc::new(OnceLock::new()), Arc::new(OnceLock::new()));
        let (on_error, on_loss) = (failure.clone(), loss.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => GpuError::OutOfMemory,
                other => GpuError::Failed(other.to_string()),
            });
        }));
        device.set_device_lost_callback(move |_, message| _ = on_loss.set(message));
        Ok(Self { adapter, device, queue, failure, loss })
    }

    /// The adapter's.
    pub fn name(&self) -> String {
        // Browsers keep it to themselves.
        Some(self.adapter.get_info().name).filter(|name| !name.is_empty()).unwrap_or("WebGPU".into())
    }

    /// Whether the adapter runs on the CPU.
    #[cfg(feature = "io")]
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// The loss of the device, or else its first failure so far. A device that has failed stays failed.
    pub fn check(&self) -> Result<(), GpuError> {
        if self.failure.get().is_some() {
            self.drain();
        }
        let loss = self.loss.get().cloned().map(GpuError::Lost);
        loss.or_else(|| self.failure.get().cloned()).map_or(Ok(()), Err)
    }

    /// Waits for the queue to empty, since wgpu may not report a lost device before that.
    fn drain(&self) {
        _ = catch(|| self.device.poll(wgpu::PollType::wait_indefinitely()));
    }

    /// Ends when all that has been submitted is done. A browser can wait in no other way.
    pub fn finished(&self) -> impl Future<Output = Result<(), GpuError>> + use<> {
        let ((sender, done), gpu) = (oneshot::channel(), self.clone());
        self.queue.on_submitted_work_done(move || _ = sender.send(()));
        async move {
            gpu.wait()?;
            _ = done.await;
            gpu.check()
        }
    }

    /// Waits for everything that was submitted. In a browser it returns at once.
    pub fn wait(&self) -> Result<(), GpuError> {
        self.poll(wgpu::PollType::wait_indefinitely())
    }

    /// Polls the device, and then [checks](Self::check) it.
    pub fn poll(&self, until: wgpu::PollType) -> Result<(), GpuError> {
        let polled = self.guard(|| self.device.poll(until))?;
        self.check()?;
        polled.map(drop).map_err(|error| GpuError::Failed(error.to_string()))
    }

    /// Runs `work`. If it panics and the device has failed, gives that failure. Other panics go on.
    pub fn guard<T>(&self, work: impl FnOnce() -> T) -> Result<T, GpuError> {
        let (outcome, report) = catch(work);
        outcome.or_else(|panic| {
            self.drain();
            self.check()?;
            eprintln!("{report}");
            std::panic::resume_unwind(panic)
        })
    }
}

#[cfg(test)]
mod tests {
    use wgpu::util::{BufferInitDescriptor, DeviceExt};

    use super::*;

    #[test]
    fn only_the_panics_of_a_lost_device_become_errors() {
        let gpu = Gpu::headless().unwrap();
        let usage = wgpu::BufferUsages::VERTEX;
        let upload = || {
            drop(gpu.device.create_buffer_init(&BufferInitDescriptor {
                label: None,
                contents: &[1; 4],
                usage,
            }))
        };
        gpu.guard(upload).unwrap();
        assert!(catch(|| gpu.guard(|| panic!("a fault of ours"))).0.is_err());
        gpu.device.destroy();
        assert!(matches!(gpu.guard(upload), Err(GpuError::Lost(_))));
    }

    #[test]
    fn a_loss_is_reported_even_if_an_error_was_told_first() {
        let gpu = Gpu::headless().unwrap();
        crate::gpu::resources::storage(&gpu.device, "too large", 1 << 62);
        assert!(matches!(gpu.check(), Err(GpuError::Failed(_))));
        gpu.device.destroy();
        assert!(matches!(gpu.check(), Err(GpuError::Lost(_))));
    }
}
