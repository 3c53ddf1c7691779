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
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    failure: Arc<OnceLock<GpuError>>,
}

impl Gpu {
    /// An instance that obeys wgpu's environment variables, such as `WGPU_BACKEND`.
    pub fn instance() -> wgpu::Instance {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        // It adds a dispatch to each indirect one, to check arguments that our own shaders keep within the limits.
        descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
        wgpu::Instance::new(descriptor.with_env())
    }

    pub fn headless() -> Result<Self, GpuError> {
        pollster::block_on(Self::headless_async())
    }

    pub async fn headless_async() -> Result<Self, GpuError> {
        Self::new(&Self::instance(), None).await
    }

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
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        Self::on(adapter, &descriptor).await
    }

    pub async fn on(
        adapter: wgpu::Adapter,
        descriptor: &wgpu::DeviceDescriptor<'_>,
    ) -> Result<Self, GpuError> {
        let (device, queue) = adapter.request_device(descriptor).await.map_err(|cause| {
            GpuError::Refused { adapter: adapter.get_info().name, cause: cause.to_string() }
        })?;
        // Later errors only follow from the first.
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => GpuError::OutOfMemory,
                other => GpuError::Failed(other.to_string()),
            });
        }));
        device.set_device_lost_callback(move |_, message| _ = on_loss.set(GpuError::Lost(message)));
        Ok(Self { adapter, device, queue, failure })
    }

    pub fn name(&self) -> String {
        // Browsers keep it to themselves.
        Some(self.adapter.get_info().name).filter(|name| !name.is_empty()).unwrap_or("WebGPU".into())
    }

    #[cfg(feature = "app")]
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// The first failure so far. A device that has failed stays failed.
    pub fn check(&self) -> Result<(), GpuError> {
        self.failure.get().cloned().map_or(Ok(()), Err)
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

    pub fn poll(&self, until: wgpu::PollType) -> Result<(), GpuError> {
        let polled = self.guard(|| self.device.poll(until))?;
        self.check()?;
        polled.map(drop).map_err(|error| GpuError::Failed(error.to_string()))
    }

    /// Runs `work`. If it panics and the device has failed, gives that failure. Other panics go on.
    pub fn guard<T>(&self, work: impl FnOnce() -> T) -> Result<T, GpuError> {
        let (outcome, report) = catch(work);
        outcome.or_else(|panic| {
            // A loss may be told only once the queue is empty.
            _ = catch(|| self.device.poll(wgpu::PollType::wait_indefinitely()));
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
}
