//! Where fine-tuning runs.

use burn::tensor::Device;
use hereabouts_core::{Device as Wanted, TeachError};

pub fn open(wanted: Wanted) -> Result<Device, TeachError> {
    match wanted {
        Wanted::Cpu => Ok(Device::flex()),
        Wanted::Auto => Ok(gpu(false).unwrap_or_else(|_| Device::flex())),
        Wanted::Vulkan => gpu(true).map_err(|cause| TeachError::Gpu(cause.into())),
        Wanted::Cuda => Err(TeachError::Gpu("convolutional networks train with vulkan, not cuda".into())),
    }
}

#[cfg(not(feature = "vulkan"))]
fn gpu(_: bool) -> Result<Device, &'static str> {
    Err("this build has no Vulkan; build it with `--features vulkan`")
}

/// Mesa offers the processor as a Vulkan device too, which is far slower than using it directly.
#[cfg(feature = "vulkan")]
fn gpu(or_emulated: bool) -> Result<Device, &'static str> {
    use burn::tensor::{DeviceKind, DeviceType};
    let suits = |device: &Device| or_emulated || *device != Device::vulkan(DeviceKind::Cpu);
    Device::enumerate(DeviceType::Vulkan).into_iter().find(suits).ok_or("no Vulkan device was found")
}
