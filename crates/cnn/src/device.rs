//! Where fine-tuning runs.

use burn::tensor::Device;
use hereabouts_core::{Device as Wanted, TeachError};

pub fn open(wanted: Wanted) -> Result<Device, TeachError> {
    match wanted {
        Wanted::Cpu => Ok(Device::flex()),
        Wanted::Auto => Ok(gpu().unwrap_or_else(|_| Device::flex())),
        Wanted::Vulkan => gpu().map_err(|cause| TeachError::Gpu(cause.into())),
        Wanted::Cuda => Err(TeachError::Gpu("convolutional networks train with vulkan, not cuda".into())),
    }
}

#[cfg(not(feature = "vulkan"))]
fn gpu() -> Result<Device, &'static str> {
    Err("this build has no Vulkan; build it with `--features vulkan`")
}

#[cfg(feature = "vulkan")]
fn gpu() -> Result<Device, &'static str> {
    Device::enumerate(burn::tensor::DeviceType::Vulkan).into_iter().next().ok_or("no Vulkan device was found")
}
