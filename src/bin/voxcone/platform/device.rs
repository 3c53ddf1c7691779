//! A device that lasts for one piece of work.

use voxcone::gpu::{Gpu, GpuError};

/// Dropping it destroys the device, for its clones too. A browser would keep all the device's memory until it
/// next collects garbage. Only [`Gpu::check`] tells of the loss, and by then the work has ended.
pub struct OwnDevice {
    pub gpu: Gpu,
}

impl OwnDevice {
    pub async fn open() -> Result<Self, GpuError> {
        Ok(Self { gpu: Gpu::headless_async().await? })
    }
}

impl Drop for OwnDevice {
    fn drop(&mut self) {
        self.gpu.device.destroy();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dropping_it_destroys_its_device_and_no_other() {
        let [own, other] = [(); 2].map(|()| pollster::block_on(OwnDevice::open()).unwrap());
        let gpu = own.gpu.clone();
        drop(own);
        assert!(matches!(gpu.wait(), Err(GpuError::Lost(_))));
        other.gpu.wait().unwrap();
    }
}
